"""Who reads each file of the checked tree, and as what."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from preflight.analysis.values_file import Reach, Use, is_meant_as_manifest
from preflight.argocd.application import UNKNOWN
from preflight.argocd.repo_server.manifests import decode_file
from preflight.argocd.repo_server.source_types import SourceType, joined
from preflight.documents.nodes import Node
from preflight.files.paths import folders_above
from preflight.model.errors import PreflightError
from preflight.snapshot.applications import DirectoryFile, RenderedApplication, RenderedSource


class Uses:
    """Paths are relative to the root of the tree."""

    def __init__(self, applications: Sequence[RenderedApplication]) -> None:
        self.suspects: set[str] = set()
        """Files that are values, or fail as values do, whatever their names."""
        self._given: defaultdict[str, dict[int, RenderedApplication]] = defaultdict(dict)
        self._folders: defaultdict[str, list[tuple[RenderedApplication, RenderedSource, set[str]]]] = defaultdict(list)
        self._maybe_given: set[str] = set()
        self._deploys_from_here = False
        for rendered in applications:
            for source in rendered.sources:
                self._add(rendered, source)
            if not rendered.sources or any(s.helm is None and s.written.get("helm") for s in rendered.sources):
                self._maybe_given.update(_value_file_patterns(rendered))

    def of(self, path: str, use: Use) -> Use:
        return use._replace(
            reaches=tuple(self._reaches(path)),
            given_to_helm=tuple(self._given.get(path, {}).values()),
            may_be_used=use.may_be_used or any(fnmatchcase(path, pattern) for pattern in self._maybe_given),
            in_gitops_repository=self._deploys_from_here,
        )

    def _add(self, rendered: RenderedApplication, source: RenderedSource) -> None:
        self._deploys_from_here |= source.is_local
        entries = source.helm.value_files if source.helm else []
        given = [entry.path for entry in entries if entry.file and entry.tree is rendered.tree]
        if source.is_local and source.helm and source.helm.chart.is_file("values.yaml"):
            given.append(joined(source.folder, "values.yaml"))
        for path in given:
            self._given[path][id(rendered)] = rendered
        self.suspects.update(given)
        if source.is_local and source.type is SourceType.DIRECTORY:
            self._folders[source.folder].append((rendered, source, {item.path for item in source.directory_files}))
            self.suspects.update(joined(source.folder, item.path) for item in source.directory_files if _is_odd(item))
            self.suspects.update(_excluded_values(rendered, source))

    def _reaches(self, path: str) -> Iterator[Reach]:
        for folder in folders_above(path) if self._folders else ():
            for rendered, source, read in self._folders.get(folder, ()):
                relative = path.removeprefix(f"{folder}/")
                if "/" not in relative or source.spec.is_true("directory", "recurse"):
                    yield Reach(rendered, source, relative, relative in read)


def _excluded_values(rendered: RenderedApplication, source: RenderedSource) -> Iterator[str]:
    """The files that `exclude` names outright, and that would harm the source as values do."""
    for name in source.spec.string_at("directory", "exclude").strip("{}").split(","):
        path = joined(source.folder, name)
        if name.endswith((".yaml", ".yml")) and rendered.tree.is_file(path):
            with contextlib.suppress(PreflightError):
                file = rendered.tree.read(path)
                item = DirectoryFile(name, file, decode_file(file, name, rendered.settings.release))
                yield from [path] if _is_odd(item) else []


def _is_odd(item: DirectoryFile) -> bool:
    decoding = item.decoding
    if decoding.by_markers:
        return decoding.cause is not None and decoding.cause.missing_kind
    is_bare = len(decoding.objects) == 1 and decoding.objects[0].get("apiVersion") is None
    return is_bare and not item.path.endswith(".json") and not is_meant_as_manifest(item.file)


def _value_file_patterns(rendered: RenderedApplication) -> Iterator[str]:
    """The paths that the `valueFiles` of sources that were not rendered may mean."""
    for source in rendered.application.sources:
        yield from (_pattern(source, entry.string_at()) for entry in source.items_at("helm", "valueFiles"))


def _pattern(source: Node, entry: str) -> str:
    is_from_root = entry.startswith(("$", "/"))
    path = joined("", entry.partition("/")[2]) if is_from_root else joined(source.string_at("path"), entry)
    return path.replace(UNKNOWN, "*")
