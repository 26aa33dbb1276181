"""Which cluster Secrets an ApplicationSet sees.

A named environment is one Argo CD, so all its Secrets count. Without environments a repository may hold several
instances side by side, and the Secrets of one must not make Applications from the sets of another.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from preflight.argocd.controller.cluster_secrets import is_cluster_secret
from preflight.discover import search
from preflight.discover.kustomize_graph import KustomizeGraph
from preflight.documents.nodes import Node
from preflight.documents.stream import objects_in
from preflight.files.tree import Tree


class Family(NamedTuple):
    """All that descends from one committed file, or from one topmost kustomization."""

    path: str
    is_overlay: bool = False


def reads_clusters(application_set: Node) -> bool:
    return any(path[-1:] == ("clusters",) for path, _ in application_set.walk())


class ClusterSecrets:
    """With `is_one`, all that are added belong to one Argo CD."""

    def __init__(self, tree: Tree, excluded: search.Excluded, *, is_one: bool = False) -> None:
        self._tree, self._excluded, self._is_one = tree, excluded, is_one
        self._rendered: defaultdict[Family, list[Node]] = defaultdict(list)
        self._built_from: set[str] = set()

    def add(self, family: Family, objects: Iterable[Node], built_from: Iterable[str] = ()) -> None:
        """The Secrets in the files `built_from` now count only as they were rendered, and for this family."""
        if secrets := list(filter(is_cluster_secret, objects)):
            self._rendered[family] += secrets
            self._built_from.update(built_from)

    def seen_by(self, family: Family, with_sets: Collection[Family]) -> list[Node]:
        if self._is_one:
            return [secret for secrets in self._rendered.values() for secret in secrets]
        homes = [home for home in self._rendered if self._belongs(home, family, with_sets)]
        committed = [secret for path, secret in self._committed if self._is_for(path, family, with_sets)]
        return [*committed, *(secret for home in homes for secret in self._rendered[home])]

    def _belongs(self, home: Family, family: Family, with_sets: Collection[Family]) -> bool:
        if home == family:
            return True
        if home not in with_sets:
            return not (home.is_overlay and family.is_overlay)
        return family not in self._rendered and not home.is_overlay and not family.is_overlay

    def _is_for(self, path: str, family: Family, with_sets: Collection[Family]) -> bool:
        if path in self._built_from or self._graph.is_fragment(path):
            return False
        tops = set(self._graph.tops(path))
        return not tops.isdisjoint(self._tops(family)) or all(tops.isdisjoint(self._tops(one)) for one in with_sets)

    def _tops(self, family: Family) -> Iterable[str]:
        return [family.path] if family.is_overlay else self._graph.tops(family.path)

    @cached_property
    def _graph(self) -> KustomizeGraph:
        return KustomizeGraph.of(self._tree)

    @cached_property
    def _committed(self) -> list[tuple[str, Node]]:
        paths = search.files_with(self._tree, search.Sign.CLUSTER_SECRET, self._excluded)
        files = ((path, self._tree.read_if_possible(path)) for path in paths)
        return [(path, item) for path, file in files if file for item in objects_in(file) if is_cluster_secret(item)]
