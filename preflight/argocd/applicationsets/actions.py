"""The words of a Go template's actions, and the parameters that they name. Nothing here evaluates them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from preflight.helm import templates

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|`[^`]*+`|'(?:[^'\\\n]|\\.)*+\'"""
_TRIMS = re.compile(r"(-\s)?(.*?)(\s-)?", re.DOTALL)
_WORD = re.compile(
    rf"""(?P<quoted>{_QUOTED})|(?P<number>[-+]?\.?\d[\w.+-]*)|(?P<reference>\$\w*(?:\.\w+)*|(?:\.\w+)+|\.)"""
    r"|(?P<name>\w+)|(?P<space>\s+)|(?P<mark>:=|.)",
    re.DOTALL,
)
_BLOCKS = ("if", "range", "with", "define", "block")


class Word(NamedTuple):
    kind: str
    """quoted, number, reference, name, space or mark."""
    text: str


class Action(NamedTuple):
    start: int
    end: int
    opening: str
    closing: str
    words: tuple[Word, ...]
    """A comment is one word of the kind `space`."""
    blocks: tuple[str, ...]
    """The keywords of the blocks that are open around it; its own `end` is inside a block."""

    @property
    def terms(self) -> list[Word]:
        return [word for word in self.words if word.kind != "space"]

    @property
    def keyword(self) -> str:
        return next((word.text for word in self.terms), "")

    @property
    def opens_block(self) -> bool:
        return self.keyword in _BLOCKS

    @property
    def only_field(self) -> list[str] | None:
        """The path, if the whole action is one like `{{ .a.b }}`."""
        terms = self.terms
        return field_path(terms[0]) or None if len(terms) == 1 else None

    def root_fields(self) -> Iterator[list[str]]:
        """The paths that are surely looked up in the template's own data."""
        if "define" in self.blocks or "block" in self.blocks:
            return
        dot_is_root = set(self.blocks) <= {"if"}
        for before, word in zip((Word("space", ""), *self.words), self.words, strict=False):
            if before.text != ")" and (dot_is_root or word.text.startswith("$")) and (path := field_path(word)):
                yield path


def field_path(word: Word) -> list[str] | None:
    """The fields of `.a.b` or `$.a.b`; none for `.` and `$`; None for any other word."""
    receiver, _, path = word.text.partition(".")
    if word.kind != "reference" or receiver not in ("", "$"):
        return None
    return path.split(".") if path else []


@lru_cache(maxsize=1024)
def actions(text: str) -> tuple[Action, ...]:
    """The actions, up to one that is not closed."""
    found: list[Action] = []
    blocks: tuple[str, ...] = ()
    for span in templates.actions(text):
        match = _TRIMS.fullmatch(span.text)
        assert match
        words = [Word(word.lastgroup or "", word[0]) for word in _WORD.finditer(match[2])]
        if match[2].startswith("/*"):
            words = [Word("space", match[2])]
        start, end = span.start - 2, span.start + len(span.text) + 2
        action = Action(start, end, "{{" + (match[1] or ""), (match[3] or "") + "}}", tuple(words), blocks)
        found.append(action)
        if action.opens_block:
            blocks = (*blocks, action.keyword)[-100:]
        elif action.keyword == "end":
            blocks = blocks[:-1]
    return tuple(found)


@lru_cache(maxsize=1024)
def root_names(text: str) -> frozenset[str] | None:
    """The parameters that a template may read; None if it takes them whole."""
    paths = [path for action in actions(text) for word in action.words if (path := field_path(word)) is not None]
    return frozenset(path[0] for path in paths) if all(paths) else None
