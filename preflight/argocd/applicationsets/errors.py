"""How generating fails."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from preflight.documents.nodes import Node
from preflight.model.files import Location

_OPENING = re.compile(r"\{\{")


class GenerationError(Exception):
    """The controller gives up on the ApplicationSet. The message is its own, less the text that it quotes."""

    def __init__(self, message: str, at: Node | Location, origin: Node | None = None) -> None:
        """`origin` is where the parameters came from, if the fault depends on them."""
        super().__init__(message)
        self.location = at.location() if isinstance(at, Node) else at
        self.origin = origin


@contextmanager
def wrapped(prefix: str) -> Iterator[None]:
    """Go's `fmt.Errorf("prefix: %w", err)`."""
    try:
        yield
    except GenerationError as error:
        raise GenerationError(f"{prefix}: {error}", error.location, error.origin) from None


def locate(node: Node, offset: int) -> Location:
    """The place of the braces at `offset` in a string that may span lines, or else that of the string."""
    in_text, in_source = _braces(node)
    if (number := bisect_left(in_text, offset)) >= len(in_source):
        return node.location()
    closing = node.file.text.find("}}", in_source[number], node.end)
    return node.file.span(in_source[number], closing + 2 if closing >= 0 else node.end)


@lru_cache(maxsize=16)
def _braces(node: Node) -> tuple[list[int], list[int]]:
    """Quotes, escapes and indentation move the braces, but keep their order."""
    in_source = _OPENING.finditer(node.file.text, node.start, node.end)
    return [match.start() for match in _OPENING.finditer(node.string_at())], [match.start() for match in in_source]
