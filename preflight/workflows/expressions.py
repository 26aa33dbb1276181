"""Enough of the expr language to tell a hyphenated name from a subtraction."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    SPACE = "space"
    STRING = "string"
    TAG = "tag"
    WORD = "word"
    SIGN = "sign"


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Member(NamedTuple):
    """`.name` or `['name']`. `name` is None for an index that is computed."""

    name: str | None
    start: int
    end: int
    is_hyphenated: bool = False
    """Whether it is written after a dot with hyphens in it, which expr takes for subtractions."""


class Reference(NamedTuple):
    """A variable and the members after it, as the author meant them."""

    members: tuple[Member, ...]
    first: int
    stop: int
    """Its tokens are `tokens[first:stop]`."""

    @property
    def path(self) -> tuple[str | None, ...]:
        return tuple(member.name for member in self.members)


Declared = Callable[[tuple[str | None, ...]], Collection[str]]
"""The names that are known to exist below a path such as `("inputs", "parameters")`."""

_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\n]*|/\*.*?(?:\*/|\Z))
      | (?P<string>"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|`[^`]*`?)
      | (?P<tag>\{\{.*?(?:\}\}|\Z))
      | (?P<word>[\w$]+)
      | (?P<sign>\?\.|\.\.|\|\||.)""",
    re.VERBOSE | re.DOTALL,
)
_END = Token(Kind.SIGN, "", -1)
_DOTS = (".", "?.")
# Variables that hold a number or a text, and so can be subtracted as they stand.
_PLAIN_VARIABLES = frozenset({"item", "retries", "duration", "exitCode", "true", "false", "nil"})
_LONGEST_NAME = 128


def tokenise(text: str) -> list[Token]:
    """Every character is in exactly one token. An unfinished string, comment or tag runs to the end."""
    return [Token(Kind(match.lastgroup), match[0], match.start()) for match in _TOKEN.finditer(text)]


def tags(text: str) -> Iterator[tuple[int, int]]:
    """The inside of each `{{ }}`. Argo ends a tag at the first `}}`, whatever quotes it holds."""
    position = 0
    while (start := text.find("{{", position)) >= 0 and (end := text.find("}}", start + 2)) >= 0:
        yield start + 2, end
        position = end + 2


def mask_tags(text: str, filler: str) -> str:
    """The text with each tag overwritten, so that offsets and lines stay."""
    pieces, position = [], 0
    for start, end in tags(text):
        pieces += [text[position : start - 2], re.sub(r"[^\n]", filler, text[start - 2 : end + 2])]
        position = end + 2
    return "".join(pieces) + text[position:]


class Reader:
    """Finds the references of one expression."""

    def __init__(self, text: str, roots: Collection[str], declared: Declared) -> None:
        self.tokens = [token for token in tokenise(text) if token.kind is not Kind.SPACE]
        self._source, self._roots, self._declared = text, roots, declared
        self._locals = {self.token(i + 1).text for i, token in enumerate(self.tokens) if token.text == "let"}
        self._closing = _closing_brackets(self.tokens)

    def token(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else _END

    def references(self) -> Iterator[Reference]:
        joined: set[int] = set()
        for index, token in enumerate(self.tokens):
            is_variable = token.text in self._roots and token.text not in self._locals
            if is_variable and index not in joined and self.token(index - 1).text not in _DOTS:
                yield self._reference(index, joined)

    def _reference(self, first: int, joined: set[int]) -> Reference:
        root = self.tokens[first]
        members, index = [Member(root.text, root.start, root.end)], first + 1
        while True:
            token, following = self.token(index), self.token(index + 1)
            if token.text in _DOTS and following.kind is Kind.WORD:
                # No path with declared names is longer than this, and a long chain must not take quadratic time.
                last = self._end_of_name(index + 1, tuple(member.name for member in members[:6]))
                joined.update(range(index + 1, last + 1))
                members.append(
                    Member(self._text(index + 1, last), token.start, self.tokens[last].end, last > index + 1)
                )
            elif token.text == "?." and following.text == "[":
                last = index
            elif token.text == "[" and index in self._closing:
                last = self._closing[index]
                name = following.text[1:-1] if following.kind is Kind.STRING and last == index + 2 else None
                members.append(Member(name, token.start, self.tokens[last].end))
            else:
                return Reference(tuple(members), first, index)
            index = last + 1

    def _end_of_name(self, first: int, path: tuple[str | None, ...]) -> int:
        """The last token of the name that starts at `first`; `first` itself unless hyphens belong to the name."""
        words = self._words_joined_by_hyphens(first)
        if not words:
            return first
        declared = self._declared(path)
        # A loop's items keep their types, so `item.n-1` works if there is an `n`.
        if path == ("item",) and self.tokens[first].text in declared and self._is_operand(words[0]):
            return first
        known = [last for last in words if self._text(first, last) in declared and not self._is_call(last)]
        if known:
            return known[-1]
        last = first
        for word in words:
            # Digits are part of a name once a bare word has shown that there is one, or shows it later.
            if not self._is_operand(word) or (last > first and self.tokens[word].text[0].isdigit()):
                last = word
            elif not self.tokens[word].text[0].isdigit():
                break
        return last

    def _words_joined_by_hyphens(self, first: int) -> list[int]:
        words, index = [], first + 1
        while self.token(index).start == self.token(index - 1).end and index < first + _LONGEST_NAME:
            if self.tokens[index].kind is Kind.WORD:
                words.append(index)
            elif self.tokens[index].text != "-":
                break
            index += 1
        return words

    def _is_operand(self, index: int) -> bool:
        """Whether the word after a `-` is something that can be subtracted."""
        word = self.tokens[index].text
        has_members = self.token(index + 1).text in (*_DOTS, "[")
        return (
            word[0].isdigit()
            or word in self._locals
            or word in _PLAIN_VARIABLES
            or self._is_call(index)
            or (has_members and (word in self._roots or word in ("sprig", "$env")))
        )

    def _is_call(self, index: int) -> bool:
        return self.token(index + 1).text == "("

    def _text(self, first: int, last: int) -> str:
        return self._source[self.tokens[first].start : self.tokens[last].end]


def _closing_brackets(tokens: list[Token]) -> dict[int, int]:
    closing, opened = {}, []
    for index, token in enumerate(tokens):
        if token.text == "[":
            opened.append(index)
        elif token.text == "]" and opened:
            closing[opened.pop()] = index
    return closing
