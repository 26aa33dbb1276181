"""A file of values, with all that is known of who reads it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from preflight.argocd.releases import Release, Tracking
from preflight.argocd.verdicts import LoneFile, read_alone
from preflight.documents.nodes import KeyPath, Mapping, Node, Scalar, dotted
from preflight.helm.values import Reading, read_values
from preflight.model.files import SourceFile
from preflight.model.findings import Severity
from preflight.rules.applications.resemblance import resembles_manifest

if TYPE_CHECKING:
    from preflight.render.results import RenderedApplication, RenderedSource


class Reach(NamedTuple):
    """A directory source in whose folder a file lies."""

    rendered: RenderedApplication
    source: RenderedSource
    path: str
    """Relative to the source's folder."""
    is_read: bool


class Use(NamedTuple):
    is_named: bool = False
    reaches: tuple[Reach, ...] = ()
    given_to_helm: tuple[RenderedApplication, ...] = ()
    may_be_used: bool = False
    """Something that was not rendered, or no Application at all, may hand it to Helm."""
    is_chart_default: bool = False
    in_gitops_repository: bool = False
    """Applications deploy from this repository, so what they do not reach is not deployed."""
    is_inline: bool = False

    @property
    def readers(self) -> list[Reach]:
        return [reach for reach in self.reaches if reach.is_read]


class ValuesFile:
    def __init__(
        self, file: SourceFile, release: Release, tracking: Tracking, use: Use, reading: Reading | None = None
    ) -> None:
        self.file, self.release, self.tracking, self.use = file, release, tracking, use
        self.reading = reading or read_values(file, release.helm_major, use.is_chart_default)

    @cached_property
    def alone(self) -> LoneFile:
        return read_alone(self.file, self.release, self.tracking)

    @cached_property
    def is_manifest(self) -> bool:
        """Whether it is meant as a manifest, whatever its name."""
        is_values = self.use.given_to_helm or self.use.is_chart_default or self.use.is_inline
        root = self.reading.values
        has_fields = root is not None and {"apiVersion", "kind"} <= root.entries.keys()
        return not is_values and (has_fields or resembles_manifest(self.file))

    @property
    def exposure(self) -> Severity | None:
        """How much it matters what Argo CD makes of the file as a manifest; None if it does not."""
        if self.use.is_inline:
            return None
        if self.use.readers or (self.use.is_named and not self.use.given_to_helm):
            return Severity.ERROR
        if self.use.given_to_helm or self.use.reaches:
            return None
        return Severity.NOTE if self.use.in_gitops_repository else Severity.WARNING

    @property
    def helm(self) -> str:
        return f"Helm {self.release.helm_major}"

    @cached_property
    def mappings(self) -> list[tuple[KeyPath, Mapping]]:
        return [(path, node) for path, node in self._nodes if isinstance(node, Mapping)]

    @cached_property
    def scalars(self) -> list[tuple[KeyPath, Scalar]]:
        return [(path, node) for path, node in self._nodes if isinstance(node, Scalar)]

    @cached_property
    def _nodes(self) -> list[tuple[KeyPath, Node]]:
        return [] if self.is_manifest else list(_each_once(self.reading.documents))


def named(path: KeyPath) -> str:
    return dotted(path[-8:])[-120:] or "the top level"


def _each_once(documents: tuple[Mapping, ...]) -> Iterator[tuple[KeyPath, Node]]:
    """An anchored node counts where it is written, and not again at its aliases."""
    seen: set[int] = set()
    pending: list[tuple[KeyPath, Node]] = [((), document) for document in reversed(documents)]
    while pending:
        path, node = pending.pop()
        if id(node) not in seen:
            seen.add(id(node))
            yield path, node
            if not isinstance(node, Scalar):
                pending += reversed([((*path[-15:], step), child) for step, child in node.children()])
