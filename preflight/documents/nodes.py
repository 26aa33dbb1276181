"""Values that know where they were written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from preflight.model.files import Location, SourceFile

KeyPath = tuple[str | int, ...]
ScalarValue = None | bool | int | float | str


class Node:
    """`start` and `end` are offsets into `file.text`. An alias is the very node that its anchor names."""

    __slots__ = ("end", "file", "start")

    file: SourceFile
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.file.line_of(self.start)

    def location(self, label: str = "") -> Location:
        return self.file.span(self.start, self.end, label)

    def plain(self) -> Any:
        """A fresh copy made of dicts, lists and scalars."""
        raise NotImplementedError

    def children(self) -> Iterator[tuple[str | int, Node]]:
        return iter(())

    def get(self, *path: str | int) -> Node | None:
        node: Node = self
        for step in path:
            if isinstance(node, Mapping) and isinstance(step, str) and step in node.entries:
                node = node.entries[step].value
            elif isinstance(node, Sequence) and isinstance(step, int) and step < len(node.items):
                node = node.items[step]
            else:
                return None
        return node

    def key_at(self, *path: str | int) -> Node | None:
        """The key that leads to `get(*path)`; for an item of a list, the item."""
        parent, last = self.get(*path[:-1]), path[-1]
        if isinstance(parent, Mapping) and isinstance(last, str):
            return parent.entries[last].key if last in parent.entries else None
        return self.get(*path)

    def string_at(self, *path: str | int) -> str:
        """The string there, or "" for anything else."""
        node = self.get(*path)
        return node.value if isinstance(node, Scalar) and isinstance(node.value, str) else ""

    def is_true(self, *path: str | int) -> bool:
        node = self.get(*path)
        return isinstance(node, Scalar) and node.value is True

    def items_at(self, *path: str | int) -> list[Node]:
        node = self.get(*path)
        return node.items if isinstance(node, Sequence) else []

    def entries_at(self, *path: str | int) -> dict[str, Entry]:
        node = self.get(*path)
        return node.entries if isinstance(node, Mapping) else {}

    def walk(self) -> Iterator[tuple[KeyPath, Node]]:
        """This node and all below it, in document order."""
        yield (), self
        path: list[str | int] = []
        unfinished = [self.children()]
        while unfinished:
            for step, node in unfinished[-1]:
                yield (*path, step), node
                if not isinstance(node, Scalar):
                    path.append(step)
                    unfinished.append(node.children())
                    break
            else:
                unfinished.pop()
                del path[-1:]


class Scalar(Node):
    """`text` is the content as typed, less quotes and escapes. `style` is "" for plain, or one of ' " | >."""

    __slots__ = ("style", "tag", "text", "value")

    def __init__(
        self, file: SourceFile, start: int, end: int, value: ScalarValue, text: str, style: str = "", tag: str = ""
    ) -> None:
        self.file, self.start, self.end = file, start, end
        self.value, self.text, self.style, self.tag = value, text, style, tag

    def plain(self) -> ScalarValue:
        return self.value


class Sequence(Node):
    __slots__ = ("flow", "items")

    def __init__(self, file: SourceFile, start: int, end: int, items: list[Node], flow: bool = False) -> None:
        self.file, self.start, self.end = file, start, end
        self.items, self.flow = items, flow

    def plain(self) -> list[Any]:
        return [item.plain() for item in self.items]

    def children(self) -> Iterator[tuple[int, Node]]:
        return enumerate(self.items)


class Entry(NamedTuple):
    key: Node
    value: Node


class Mapping(Node):
    """`entries` is what Go is left with, by JSON key. `written` is every pair as typed, duplicates and `<<` too."""

    __slots__ = ("entries", "flow", "written")

    def __init__(self, file: SourceFile, start: int, end: int, entries: dict[str, Entry], flow: bool = False) -> None:
        self.file, self.start, self.end = file, start, end
        self.entries, self.flow = entries, flow
        self.written: list[Entry] = list(entries.values()) if entries else []

    def plain(self) -> dict[str, Any]:
        return {name: entry.value.plain() for name, entry in self.entries.items()}

    def children(self) -> Iterator[tuple[str, Node]]:
        return ((name, entry.value) for name, entry in self.entries.items())


def is_null(node: Node | None) -> bool:
    return node is None or (isinstance(node, Scalar) and node.value is None)


def node_from(value: Any, at: Node) -> Node:
    """Nodes for a computed value, all placed where `at` is."""
    if isinstance(value, dict):
        entries = {name: Entry(node_from(name, at), node_from(item, at)) for name, item in value.items()}
        return Mapping(at.file, at.start, at.end, entries)
    if isinstance(value, list):
        return Sequence(at.file, at.start, at.end, [node_from(item, at) for item in value])
    return Scalar(at.file, at.start, at.end, value, value if isinstance(value, str) else "", '"')


def dotted(path: KeyPath) -> str:
    """A key path as people write it: `ingress.hosts[0].name`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
