"""A directory source, with the files around those that it reads."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from preflight.analysis.helm_source import moved_to_source
from preflight.analysis.subject import Subject
from preflight.argocd.repo_server.directory import is_selected
from preflight.discover.values_files import is_meant_as_manifest
from preflight.documents.nodes import Node
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedSource, SourceType
from preflight.snapshot.resources import DirectoryFile

_ENOUGH_FILES = 50


@dataclass
class DirectorySource:
    """All paths are relative to the source's folder."""

    source: RenderedSource
    tree: Tree

    @cached_property
    def paths(self) -> list[str]:
        """Every file at any depth."""
        return _paths_below(self.tree, self.source.folder)

    @property
    def recurses(self) -> bool:
        return self.source.spec.is_true("directory", "recurse")

    @cached_property
    def reachable(self) -> list[str]:
        """The files that Argo CD comes across."""
        return self.paths if self.recurses else [path for path in self.paths if "/" not in path]

    @cached_property
    def chart_folders(self) -> list[str]:
        return [posixpath.dirname(path) for path in self.paths if posixpath.basename(path) == "Chart.yaml"]

    @cached_property
    def unreached_manifests(self) -> list[str]:
        """Those that `recurse` would add, less the files of charts."""
        charts = tuple(f"{folder}/" for folder in self.chart_folders)
        deeper = (path for path in self.paths if "/" in path and not path.startswith(charts) and self.selects(path))
        return [] if self.recurses else list(islice(filter(self.holds_manifest, deeper), _ENOUGH_FILES))

    def pattern(self, name: str) -> str:
        return self.source.spec.string_at("directory", name)

    def selects(self, path: str) -> bool:
        """For advice, so a glob that passes the limit or crashes the library selects nothing."""
        try:
            return is_selected(path, self.source.spec.get("directory"))
        except PreflightError:
            return False

    def read(self, path: str) -> SourceFile:
        """A file that cannot be read is empty: Argo CD does not read it either."""
        try:
            return self.tree.read(joined(self.source.folder, path))
        except PreflightError:
            return SourceFile(self.tree.shown(joined(self.source.folder, path)), b"")

    def holds_manifest(self, path: str) -> bool:
        return is_meant_as_manifest(self.read(path))

    def placed(self, finding: Finding) -> Finding:
        is_in_application = finding.path == self.source.written.location().path
        return finding if self.source.is_local or is_in_application else moved_to_source(finding, self.source)


def chart_under_block(source: RenderedSource) -> Node | None:
    """The key of a `directory` block that makes Argo CD read a chart, Chart.yaml and all, as plain manifests."""
    return source.spec.key_at("directory") if "Chart.yaml" in source.manifest_paths else None


def undecodable_files(source: RenderedSource) -> list[DirectoryFile]:
    """Less those that only hold the three markers, which are the matter of values-read-as-manifest."""
    failing = (read for read in source.directory_files if read.decoding.error)
    return [read for read in failing if not (read.decoding.by_markers and _lacks_kind(read))]


def _lacks_kind(read: DirectoryFile) -> bool:
    return bool(read.decoding.cause and read.decoding.cause.missing_kind)


def directory_sources(rendered: Subject) -> Iterator[DirectorySource]:
    for source in rendered.sources:
        if source.type is SourceType.DIRECTORY and source.tree and not source.gap:
            yield DirectorySource(source, source.tree)


@lru_cache(maxsize=16)
def _paths_below(tree: Tree, folder: str) -> list[str]:
    return [path.removeprefix(f"{folder}/") for path in tree.walk(folder)]
