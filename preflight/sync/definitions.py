"""CRDs that no Application of a cluster installs: those in the config's folder, and Argo CD's own."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import cached_property

from preflight.argocd.controller.tasks import GroupKind
from preflight.discover import search
from preflight.documents.stream import objects_in
from preflight.files.tree import Tree
from preflight.sync.plans import ARGO_KINDS

_ENDINGS = (".yaml", ".yml", ".json")


class SpareDefinitions:
    """Each is read on first need, as JSON."""

    def __init__(self, tree: Tree, folder: str | None) -> None:
        self._tree, self._folder = tree, folder

    def of(self, kind: GroupKind) -> str:
        return self._configured.get(kind) or (self._argos.get(kind, "") if kind in ARGO_KINDS else "")

    @cached_property
    def _configured(self) -> dict[GroupKind, str]:
        if self._folder is None:
            return {}
        return dict(self._read(path for path in self._tree.walk(self._folder) if path.endswith(_ENDINGS)))

    @cached_property
    def _argos(self) -> dict[GroupKind, str]:
        return dict(self._read(search.files_where(self._tree, _may_define_argos, lambda path: False)))

    def _read(self, paths: Iterable[str]) -> Iterator[tuple[GroupKind, str]]:
        for file in filter(None, map(self._tree.read_if_possible, paths)):
            for node in objects_in(file):
                if node.string_at("kind") == "CustomResourceDefinition" and node.items_at("spec", "versions"):
                    kind = node.string_at("spec", "group"), node.string_at("spec", "names", "kind")
                    yield kind, json.dumps(node.plain())


def _may_define_argos(data: bytes) -> bool:
    plurals = (f"{kind.lower()}s.{group}".encode() for group, kind in ARGO_KINDS)
    return b"CustomResourceDefinition" in data and b"openAPIV3Schema" in data and any(name in data for name in plurals)
