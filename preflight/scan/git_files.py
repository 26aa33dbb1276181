"""The files of one chart at one commit, with what its links and its `file://` dependencies lead to."""

from __future__ import annotations

import contextlib
import os
import posixpath
from collections.abc import Iterator

from preflight.argocd.repo_server.source_types import is_outside
from preflight.fetch.git.store import LINK_MODE, GitFailed, Store, TreeEntry
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.errors import GapReason, Unchecked
from preflight.render.helm.dependencies import repositories_in
from preflight.system import cache

_DESCRIPTIONS = ("Chart.yaml", "requirements.yaml")


class CommittedChart:
    def __init__(self, store: Store, commit: str, folder: str) -> None:
        self._store, self._commit, self._folder = store, commit, folder
        self._entries: dict[str, dict[str, TreeEntry]] = {}
        wanted = [folder]
        for path in wanted:
            self._entries[path] = store.entries(commit, path)
            for name, entry in self._entries[path].items():
                if entry.mode == LINK_MODE or posixpath.basename(name) in _DESCRIPTIONS:
                    wanted += [one for one in self._leads(name, entry) if one not in wanted and not is_outside(one)]

    @property
    def digest(self) -> str:
        return cache.key(repr(self._entries))

    @contextlib.contextmanager
    def open(self) -> Iterator[tuple[Tree, str]]:
        with cache.scratch() as top:
            try:
                self._store.export_part(self._commit, [path for path, found in self._entries.items() if found], top)
            except GitFailed:
                message = f"the files of {self._folder or 'the chart'} at {self._commit[:12]} are not all in this clone"
                raise Unchecked(message, GapReason.NOT_CHECKED_OUT) from None
            yield Tree(top), self._folder

    def _leads(self, name: str, entry: TreeEntry) -> list[str]:
        data = self._store.read(entry.id, name)
        local = (url.removeprefix("file://") for url in repositories_in(data) if url.startswith("file://"))
        targets = [os.fsdecode(data)] if entry.mode == LINK_MODE else local
        return [joined(posixpath.dirname(name), one) for one in targets if not one.startswith("/") and "\0" not in one]
