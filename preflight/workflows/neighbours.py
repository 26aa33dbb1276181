"""Reads further files of a check by the paths that reports show."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from preflight.documents.nodes import Node
from preflight.documents.stream import readable_documents
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile

_SCRIPT = re.compile(r"(?:^|/)(?:[^./]+|\.env[^/]*|[^/]*\.(?:sh|bash|mk|md|py|ps1|ya?ml))$")
_INSTANCE_OPTIONS = (b"--instanceid", b"ARGO_INSTANCEID")


class Neighbours:
    def __init__(self, tree: Tree | None, files: Iterable[SourceFile]) -> None:
        self.tree = tree
        self._given = {posixpath.normpath(file.path): file for file in files}
        self._read: dict[str, SourceFile | None] = dict(self._given)

    def read(self, shown: str) -> SourceFile | None:
        shown = posixpath.normpath(shown)
        if shown not in self._read:
            self._read[shown] = None
            # The check as a whole reports the files that cannot be read.
            with contextlib.suppress(PreflightError):
                if self.tree is None:
                    self._read[shown] = self._in_chart_of_given(shown)
                elif shown in self._paths:
                    self._read[shown] = self.tree.read(self._paths[shown])
        return self._read[shown]

    @property
    def files_read(self) -> tuple[SourceFile, ...]:
        return tuple(filter(None, self._read.values()))

    def document(self, shown: str) -> Node | None:
        file = self.read(shown)
        return next(iter(readable_documents(file)), None) if file else None

    def from_root(self, path: str) -> str:
        """The shown path of a path in the repository."""
        return self.tree.shown(path) if self.tree else path

    def matching(self, pattern: re.Pattern[str]) -> Iterator[SourceFile]:
        return filter(None, (self.read(shown) for shown in self._paths or self._given if pattern.search(shown)))

    @cached_property
    def submits_with_instance_id(self) -> bool:
        """Whether some script or page gives the `argo` command an instance ID."""
        return any(option in file.data for file in self.matching(_SCRIPT) for option in _INSTANCE_OPTIONS)

    def _in_chart_of_given(self, shown: str) -> SourceFile | None:
        """Files that are named have no tree, but those beside a Chart.yaml have their chart."""
        for folder in map(str, PurePosixPath(shown).parents):
            if (chart := self._charts.get(folder)) and chart.is_file(path := posixpath.relpath(shown, folder)):
                return chart.read(path)
        return None

    @cached_property
    def _charts(self) -> dict[str, Tree]:
        folders = {posixpath.dirname(shown) for shown, file in self._given.items() if file.local}
        trees = {folder or ".": Tree(Path(folder), shown_as=folder) for folder in folders}
        return {folder: tree for folder, tree in trees.items() if tree.is_file("Chart.yaml")}

    @cached_property
    def _paths(self) -> dict[str, str]:
        return {posixpath.normpath(self.tree.shown(path)): path for path in self.tree.files} if self.tree else {}
