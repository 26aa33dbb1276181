"""Who reads each file of the checked tree, and as what."""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from preflight.analysis.values_file import Reach, Use
from preflight.argocd.application import UNKNOWN
from preflight.argocd.repo_server.manifests import decode_file
from preflight.argocd.repo_server.source_types import SourceType
from preflight.discover.values_files import fails_as_values_do
from preflight.documents.nodes import Node
from preflight.files.paths import folders_above, joined
from preflight.model.errors import PreflightError
from preflight.snapshot.applications import RenderedApplication, RenderedSource
from preflight.snapshot.snapshot import Snapshot


class Uses:
    """Paths are relative to the root of the tree."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.suspects: set[str] = set()
        """Files that are values, or fail as values do, whatever their names."""
        self._given: defaultdict[str, dict[int, RenderedApplication]] = defaultdict(dict)
        self._folders: defaultdict[str, list[tuple[RenderedApplication, RenderedSource, set[str]]]] = defaultdict(list)
        self._maybe_given: set[str] = set()
        for rendered in (one for key, one in snapshot.applications.items() if not key.is_chart):
            for source in rendered.sources:
                self._add(rendered, source)
            if not rendered.sources or any(s.helm is None and s.written.get("helm") for s in rendered.sources):
                self._maybe_given.update(_value_file_patterns(rendered))

    def of(self, path: str, use: Use) -> Use:
        return use._replace(
            reaches=tuple(self._reaches(path)),
            given_to_helm=tuple(self._given.get(path, {}).values()),
            may_be_used=use.may_be_used or any(fnmatchcase(path, pattern) for pattern in self._maybe_given),
        )

    def _add(self, rendered: RenderedApplication, source: RenderedSource) -> None:
        entries = source.helm.value_files if source.helm else []
        given = [entry.path for entry in entries if entry.file and entry.tree is rendered.tree]
        if source.is_local and source.helm and source.helm.chart.is_file("values.yaml"):
            given.append(joined(source.folder, "values.yaml"))
        for path in given:
            self._given[path][id(rendered)] = rendered
        self.suspects.update(given)
        if source.is_local and source.type is SourceType.DIRECTORY:
            self._folders[source.folder].append((rendered, source, set(source.manifest_paths)))
            self.suspects.update(joined(source.folder, path) for path in source.odd_files)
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
                yield from [path] * fails_as_values_do(file, decode_file(file, name, rendered.environment.release))


def _value_file_patterns(rendered: RenderedApplication) -> Iterator[str]:
    """The paths that the `valueFiles` of sources that were not rendered may mean."""
    for source in rendered.application.sources:
        yield from (_pattern(source, entry.string_at()) for entry in source.items_at("helm", "valueFiles"))


def _pattern(source: Node, entry: str) -> str:
    is_from_root = entry.startswith(("$", "/"))
    path = joined("", entry.partition("/")[2]) if is_from_root else joined(source.string_at("path"), entry)
    return path.replace(UNKNOWN, "*")
