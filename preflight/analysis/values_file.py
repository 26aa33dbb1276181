"""A file of values, with all that is known of who reads it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from preflight.argocd.releases import Release, Tracking
from preflight.argocd.repo_server.verdicts import LoneFile, read_alone
from preflight.discover.values_files import is_meant_as_manifest
from preflight.documents.nodes import KeyPath, Mapping, Node, Scalar, dotted
from preflight.helm.values import Reading, read_values
from preflight.model.files import SourceFile
from preflight.model.findings import Severity

if TYPE_CHECKING:
    from preflight.snapshot.applications import RenderedApplication, RenderedSource

_NAMED_STEPS = 8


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
    is_inline: bool = False

    @property
    def readers(self) -> list[Reach]:
        return [reach for reach in self.reaches if reach.is_read]

    def by(self, release: Release, tracking: Tracking) -> Use:
        """With only the Applications of one Argo CD."""

        def is_there(rendered: RenderedApplication) -> bool:
            return (rendered.environment.release, rendered.environment.tracking) == (release, tracking)

        reaches = tuple(reach for reach in self.reaches if is_there(reach.rendered))
        return self._replace(reaches=reaches, given_to_helm=tuple(filter(is_there, self.given_to_helm)))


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
        return not is_values and (has_fields or is_meant_as_manifest(self.file))

    @property
    def exposure(self) -> Severity | None:
        """How much it matters what Argo CD makes of the file as a manifest; None if it does not."""
        if self.use.is_inline:
            return None
        if self.use.readers or (self.use.is_named and not self.use.given_to_helm):
            return Severity.ERROR
        if self.use.given_to_helm or self.use.reaches:
            return None
        return Severity.WARNING if self.use.is_chart_default else Severity.NOTE

    @property
    def helm(self) -> str:
        return f"Helm {self.release.helm_major}"

    @cached_property
    def collections(self) -> list[tuple[KeyPath, Node]]:
        """Each map and list that is not `{}` or `[]`, where it is written and not again at its aliases."""
        found: dict[int, tuple[KeyPath, Node]] = {}
        pending: list[tuple[KeyPath, Node]] = [((), document) for document in reversed(self.reading.documents)]
        while pending and not self.is_manifest:
            path, node = pending.pop()
            if id(node) not in found:
                found[id(node)] = path, node
                inner = [
                    ((*path[-_NAMED_STEPS:], step), child)
                    for step, child in node.children()
                    if type(child) is not Scalar and child.end - child.start > len("{}")
                ]
                pending += reversed(inner)
        return list(found.values())

    @cached_property
    def mappings(self) -> list[tuple[KeyPath, Mapping]]:
        return [(path, node) for path, node in self.collections if isinstance(node, Mapping)]


def named(path: KeyPath) -> str:
    return dotted(path[-_NAMED_STEPS:])[-120:]


def is_as_written(mapping: Mapping) -> bool:
    """Whether no entry was replaced or merged in."""
    return mapping.written == list(mapping.entries.values())
