"""How generating fails."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from preflight.documents.nodes import Node
from preflight.model.files import Location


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
    text, source = node.string_at(), node.file.text
    position = node.start - 2
    for _ in range(text.count("{{", 0, offset) + 1):
        if (position := source.find("{{", position + 2, node.end)) < 0:
            return node.location()
    closing = source.find("}}", position, node.end)
    return node.file.span(position, closing + 2 if closing >= 0 else node.end)
