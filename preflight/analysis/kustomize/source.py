"""A Kustomize source with its kustomizations read, for the rules that judge them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from preflight.analysis.helm_source import is_written_once
from preflight.analysis.kustomize.kustomizations import Kustomization, kustomization_in
from preflight.analysis.subject import Subject
from preflight.analysis.trials import with_source
from preflight.documents.nodes import Node, node_from
from preflight.snapshot.applications import RenderedSource, SourceType


@dataclass
class KustomizeSource:
    rendered: Subject
    source: RenderedSource

    @cached_property
    def top(self) -> Kustomization | None:
        return kustomization_in(self.source.tree, self.source.folder) if self.source.tree else None

    @cached_property
    def own(self) -> list[Kustomization]:
        """Those that the user can edit, from the outside in."""
        return self.top.family() if self.top and self.source.is_local else []

    @property
    def options(self) -> Node:
        return self.source.spec.get("kustomize") or node_from({}, self.source.spec)

    def is_shared(self, node: Node) -> bool:
        """Whether it is part of a template from which other Applications are made too."""
        application = self.rendered.application
        return node.file.path == application.node.file.path and not is_written_once(application)

    def built(
        self, *, options: dict[str, Any] | None, edits: Mapping[str, bytes] | None = None, folder: str | None = None
    ) -> RenderedSource:
        """The source built again, with these options and files, and from another folder if one is given."""
        spec = self.source.spec.plain() | {"kustomize": options} | ({} if folder is None else {"path": folder or "."})
        emptied = {override.file.path: b"{}" for override in self.source.overrides}
        return with_source(self.rendered, self.source, spec, {**(edits or {}), **emptied})


def kustomize_sources(rendered: Subject) -> Iterator[KustomizeSource]:
    return (KustomizeSource(rendered, source) for source in rendered.sources if source.type is SourceType.KUSTOMIZE)
