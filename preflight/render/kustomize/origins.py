"""Leads from what Kustomize printed back to the resource or the patch that a person wrote."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from preflight.documents.nodes import Mapping, Node
from preflight.documents.stream import readable_documents
from preflight.model.files import Location, SourceFile


class KustomizeOutput:
    """Nothing is worked out until it is asked for."""

    def __init__(self, data: bytes, kustomization: Location, inputs: Sequence[SourceFile]) -> None:
        self._plain = SourceFile(kustomization.path, data)
        self._kustomization, self._inputs = kustomization, inputs
        self.file = SourceFile(kustomization.path, data, origin=self._origin)

    def as_written(self, item: Mapping) -> Mapping:
        """The object with the very nodes of a spec that Kustomize left alone, so that a fix can edit them."""
        for source in self._sources_of(item):
            written, printed = source.entries_at().get("spec"), item.get("spec")
            if written and printed and written.value.plain() == printed.plain():
                return Mapping(source.file, source.start, source.end, item.entries | {"spec": written})
        return item

    @cached_property
    def _printed(self) -> list[Node]:
        return readable_documents(self._plain)

    @cached_property
    def _written(self) -> dict[tuple[str, str], list[Node]]:
        written: dict[tuple[str, str], list[Node]] = {}
        for document in (document for file in self._inputs for document in readable_documents(file)):
            written.setdefault(_identity(document), []).append(document)
        return written

    def _sources_of(self, item: Node) -> list[Node]:
        """Its resource and patches. A prefix or a suffix may have been added to the name."""
        kind, name = _identity(item)
        if (kind, name) not in self._written:
            names = (other for other_kind, other in self._written if other_kind == kind and other and other in name)
            name = max(names, key=len, default=name)
        return self._written.get((kind, name), [])

    def _origin(self, line: int) -> Location:
        if not self._printed:
            return self._kustomization
        item = self._printed[max(0, bisect_right(self._printed, line, key=lambda document: document.line) - 1)]
        found = _same_field(item, line, self._sources_of(item))
        return found.location() if found else self._kustomization


def _identity(document: Node) -> tuple[str, str]:
    return document.string_at("kind"), document.string_at("metadata", "name")


def _same_field(item: Node, line: int, sources: Sequence[Node]) -> Node | None:
    """Of a resource and its patches, the one that has the printed value, or else the nearest thing to it."""
    on_line = [path for path, _ in item.walk() if path and (key := item.key_at(*path)) and key.line == line]
    path = on_line[-1] if on_line and line != item.line else ()
    while path:
        if having := [source for source in sources if source.get(*path)]:
            value = (item.get(*path) or item).plain()
            same = [source for source in having if (source.get(*path) or source).plain() == value]
            return (same or having)[0].key_at(*path)
        path = path[:-1]
    return sources[0] if sources else None
