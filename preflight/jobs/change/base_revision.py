"""A target as it was before a change. Only the files that differ are written out."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Iterator
from functools import cache as memoized
from itertools import chain
from pathlib import Path

from preflight.fetch.git.changes import added_lines, changes_since, export_base, find_base, within
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.files.overlay import Overlay
from preflight.files.touched import Touched
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import Location, SourceFile
from preflight.settings.target import Target
from preflight.system import cache


class BaseRevision:
    """Paths are relative to the target's root unless they are shown."""

    def __init__(self, head: Target, copy: WorkingCopy, commit: str, folder: Path) -> None:
        self.commit, self.now = commit, head.files
        prefix = self.prefix = self.now.root.relative_to(copy.root)
        changes = changes_since(copy.root, commit).below(prefix.as_posix())
        self.changed, self.old_names = changes.paths, changes.old_names
        export_base(copy.root, commit, folder, [(prefix / path).as_posix() for path in self.changed])
        if not (folder / prefix).resolve().is_relative_to(folder.resolve()) or (folder / prefix).is_file():
            raise PreflightError(f"--since: {prefix} is not a folder in the base")
        (folder / prefix).mkdir(parents=True, exist_ok=True)
        self.then = Overlay(self.now, Tree(folder / prefix), self.changed)
        self._shown = {self.now.shown(path): path for path in self.changed}
        self._shown |= {file.path: path for file in head.named if (path := self.path_of(file))}
        self._added = memoized(self._added_lines)
        named = tuple(filter(None, map(self._named_then, head.named)))
        self.target = head._replace(files=self.then, named=named, old_names=self.old_names)

    @classmethod
    @contextlib.contextmanager
    def of(cls, head: Target, ref: str) -> Iterator[BaseRevision]:
        copy = None if head.is_fetched else head.working_copy or WorkingCopy.find(head.files.root)
        if copy is None:
            raise PreflightError("--since compares a git checkout with one of its commits, and the target is in none")
        with cache.scratch() as folder:
            yield cls(head, copy, find_base(copy, ref), folder)

    def touched(self, more: Iterable[str] = ()) -> Touched:
        is_reshaped = any(self.now.kind(path) is not self.then.kind(path) for path in self.changed)
        return Touched([*self.changed, *more], [self.now, self.then], is_reshaped=is_reshaped)

    @property
    def new_names(self) -> dict[str, str]:
        """The shown paths of renamed files, by the old one."""
        return {self.now.shown(old): self.now.shown(new) for new, old in self.old_names.items()}

    def path_of(self, file: SourceFile) -> str | None:
        """Where a file of either side lies, if it is the user's."""
        place = file.local and (file.local if file.local.is_absolute() else file.local.resolve())
        return place.relative_to(self.now.root).as_posix() if place and place.is_relative_to(self.now.root) else None

    def is_in_question(self, shown: str) -> bool:
        """Whether a file was changed or named."""
        return shown in self._shown

    def is_added(self, location: Location) -> bool:
        path = self._shown.get(location.path)
        return path is not None and location.line in self._added(path)

    def added_lines(self, path: str) -> Collection[int]:
        return self._added(path)

    def only_change_in(self, inputs: Collection[str]) -> Location | None:
        """Where the change begins, if it touches just one of these files and folders."""
        touched = within(self.changed, inputs)
        if len(touched) != 1 or not (new := self.now.read_if_possible(touched[0])):
            return None
        old = self.then.read_if_possible(touched[0]) or SourceFile(new.path, b"")
        lines = range(1, new.line_count + 1)
        differing = (line for line in lines if new.line_text(line) != old.line_text(line))
        added = (line for line in sorted(self._added(touched[0])) if new.line_text(line).partition("#")[0].strip())
        return new.at(next(chain(added, differing), max(lines, default=1)), "the change starts here")

    def _added_lines(self, path: str) -> Collection[int]:
        new, old = self.now.read_if_possible(path), self.then.read_if_possible(self.old_names.get(path, path))
        if new is None:
            return ()
        return added_lines(old, new) if old else range(1, new.line_count + 1)

    def _named_then(self, file: SourceFile) -> SourceFile | None:
        path = self.path_of(file)
        old = self.then.read_if_possible(self.old_names.get(path, path)) if path else None
        return old and SourceFile(file.path, old.data, local=file.local)
