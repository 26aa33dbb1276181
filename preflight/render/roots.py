"""Which committed Applications the walk starts from, so that one that another renders is met there, and once."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from preflight.argocd.application import Application, is_argocd_kind
from preflight.argocd.source_types import SourceType, joined
from preflight.documents.nodes import Mapping, Node
from preflight.documents.stream import readable_documents
from preflight.model.files import SourceFile
from preflight.render.kustomize_graph import KustomizeGraph
from preflight.render.results import RenderedApplication
from preflight.sources.tree import Tree


class Candidate(NamedTuple):
    path: str
    node: Mapping


def argocd_objects(objects: Iterable[Node]) -> Iterator[Mapping]:
    for item in objects:
        if isinstance(item, Mapping) and (is_argocd_kind(item, "Application") or is_application_set(item)):
            yield item


def is_application_set(node: Node) -> bool:
    return is_argocd_kind(node, "ApplicationSet")


def objects_in(file: SourceFile) -> list[Node]:
    return [item for document in readable_documents(file) for item in document.items_at("items") or [document]]


class Start(NamedTuple):
    """Objects as they are committed. With a `kustomization`, it is what that folder makes of them that counts."""

    nodes: list[Mapping]
    kustomization: str | None = None


class Roots:
    def __init__(self, tree: Tree, candidates: list[Candidate]) -> None:
        self.tree = tree
        self.waiting = [candidate for candidate in candidates if not self._graph.is_fragment(candidate.path)]

    @cached_property
    def _graph(self) -> KustomizeGraph:
        return KustomizeGraph(self.tree)

    def take(self) -> list[Start]:
        """Those in no folder that another waiting one renders. Of a cycle, those that lead anywhere."""
        readers: dict[str, set[str]] = {}
        for candidate in self.waiting:
            for source in Application(candidate.node).sources:
                if source.string_at("path"):
                    readers.setdefault(joined("", source.string_at("path")), set()).add(candidate.path)

        def is_read_by_another(path: str) -> bool:
            folders = (*folders_above(path), *self._graph.above(path))
            return any(reader != path for folder in folders for reader in readers.get(folder, ()))

        free = [candidate for candidate in self.waiting if not is_read_by_another(candidate.path)]
        reading = {path for paths in readers.values() for path in paths}
        taken = free or [candidate for candidate in self.waiting if candidate.path in reading]
        self._drop({candidate.path for candidate in taken})
        starts: dict[str | None, list[Mapping]] = {}
        for path, node in taken:
            is_changed = not self._graph.changing.isdisjoint(self._graph.above(path))
            tops: list[str | None] = list(self._graph.tops(path)) if is_changed else []
            for top in tops or [None]:
                starts.setdefault(top, []).append(node)
        return [Start(nodes, top) for top, nodes in starts.items()]

    def met_in(self, results: Iterable[RenderedApplication]) -> None:
        """Forget the files from which these made their objects."""
        shown, paths = set(), set()
        for result in results:
            for source in (source for source in result.sources if source.is_local and source.objects):
                shown |= {item.file.path for item in source.directory_files}
                paths |= result.inputs if source.type is SourceType.KUSTOMIZE else set()
        self._drop(paths | {path for path, _ in self.waiting if self.tree.shown(path) in shown})

    def _drop(self, paths: set[str]) -> None:
        self.waiting = [candidate for candidate in self.waiting if candidate.path not in paths]


def folders_above(path: str) -> Iterator[str]:
    while path:
        path = posixpath.dirname(path)
        yield path
