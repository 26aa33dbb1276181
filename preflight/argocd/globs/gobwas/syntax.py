"""A pattern as a tree."""

from __future__ import annotations

import re
from typing import NamedTuple

from preflight.model.errors import GapReason, Unchecked

_DEEPEST_BRACES = 50
_MOST_TERMS = 64
_CLASS = re.compile(r"\[(!?+)(?:(.)-(.)|(?!.-)((?:\\.|[^\\\]])++))\]", re.DOTALL)
_TEXT = re.compile(r"(?:\\.?|[^\\*?\[{])++", re.DOTALL)
_TEXT_IN_BRACES = re.compile(r"(?:\\.?|[^\\*?\[{},])++", re.DOTALL)
_NOT_A_CHARACTER = re.compile("[\ufffd\ud800-\udfff]")
_WILDCARD = re.compile(r"\*\*?|\?")


class Literal(NamedTuple):
    text: str
    is_wildcard: bool = False


class Characters(NamedTuple):
    """With `is_range`, `members` are its two ends."""

    members: str
    is_range: bool
    negated: bool


class Braces(NamedTuple):
    options: tuple[Terms, ...]


Terms = tuple[Literal | Characters | Braces, ...]


def parse(pattern: str) -> Terms | None:
    """None for a pattern that does not compile, which matches nothing."""
    try:
        return None if _NOT_A_CHARACTER.search(pattern) else _terms(pattern.partition("\0")[0], 0, 0)[0]
    except ValueError:
        return None


def _terms(pattern: str, at: int, depth: int) -> tuple[Terms, int]:
    terms: list[Literal | Characters | Braces] = []
    while at < len(pattern) and not (depth and pattern[at] in ",}"):
        if depth > _DEEPEST_BRACES or len(terms) >= _MOST_TERMS:
            message = f"a glob has more than {_MOST_TERMS} parts in a row or {_DEEPEST_BRACES} levels"
            raise Unchecked(message, GapReason.LIMIT)
        if pattern[at] == "{":
            options: list[Terms] = []
            while not options or pattern.startswith(",", at):
                option, at = _terms(pattern, at + 1, depth + 1)
                options.append(option)
            terms.append(Braces(tuple(options)))
            at += 1
        elif match := _WILDCARD.match(pattern, at):
            terms.append(Literal(match[0], is_wildcard=True))
            at = match.end()
        elif match := (_TEXT_IN_BRACES if depth else _TEXT).match(pattern, at):
            terms += [Literal(_unescaped(match[0]))] if match[0] != "\\" else []
            at = match.end()
        elif (match := _CLASS.match(pattern, at)) and (match[4] or match[2] <= match[3]):
            members = _unescaped(match[4]) if match[4] else match[2] + match[3]
            terms.append(Characters(members, not match[4], bool(match[1])))
            at = match.end()
        else:
            raise ValueError
    return tuple(terms), at


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.?)", r"\1", text, flags=re.DOTALL)
