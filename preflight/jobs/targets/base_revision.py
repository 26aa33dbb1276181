"""A target as it was before a change."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from preflight.fetch.git.changes import added_lines, changes_since, export_base, within
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.files.tree import Tree
from preflight.jobs.targets.opening import Target
from preflight.model.errors import PreflightError
from preflight.model.files import Location, SourceFile
from preflight.model.findings import Finding
from preflight.settings.options import Options


class BaseRevision:
    """`folder` is an empty one for the base's files. Paths are relative to the target's root unless they are shown."""

    def __init__(self, head: Target, copy: WorkingCopy, commit: str, folder: Path) -> None:
        self._head, self._copy, self._commit = head, copy, commit
        self._top = folder.resolve()
        self._now = head.tree or Tree(head.root)
        self._prefix = self._now.root.relative_to(copy.root)
        self._then = self._now
        changes = changes_since(copy.root, commit).below(self._prefix.as_posix())
        self.changed, self._old_names = changes.paths, changes.old_names
        self._shown = {self._now.shown(path): path for path in self.changed}
        self._shown |= {file.path: path for file in head.named if (path := self.path_of(file))}
        self._added = cache(self._added_lines)

    def export(self, only: Collection[str] | None = None) -> Target:
        """Write the base's files, or those in the folders `only`, where they are shown as the head's are."""
        now, root = self._now, self._top / self._prefix
        wanted = None if only is None else [(self._prefix / path).as_posix() for path in only]
        export_base(self._copy.root, self._commit, self._top, wanted)
        if not root.resolve().is_relative_to(self._top) or root.is_file():
            raise PreflightError(f"--since: {self._prefix} is not a folder in the base")
        root.mkdir(parents=True, exist_ok=True)
        # Rules tell the user's files from fetched ones by their being writable.
        self._then = Tree(root, scope=now.scope, shown_as=now.shown_as, writable=True)
        named = tuple(filter(None, map(self._named_then, self._head.named)))
        return self._head._replace(root=root, tree=self._head.tree and self._then, named=named)

    def options(self, options: Options) -> Options:
        """The same, but naming the base's copy of each file of the repository."""
        return options._replace(
            config=self._file_then(options.config),
            cluster_secrets=self._file_then(options.cluster_secrets),
            apps=tuple(filter(None, map(self._file_then, options.apps))),
        )

    @property
    def new_names(self) -> dict[str, str]:
        """The shown paths of renamed files, by the old one."""
        return {self._now.shown(old): self._now.shown(new) for new, old in self._old_names.items()}

    def both_versions(self, paths: Iterable[str]) -> Iterator[SourceFile]:
        """Those of these files that can be read, before and after."""
        return filter(None, (tree.read_if_possible(path) for path in paths for tree in (self._now, self._then)))

    def path_of(self, file: SourceFile) -> str | None:
        """Where a file of either side lies, if it is the user's."""
        place = file.local and file.local.resolve()
        roots = (self._top / self._prefix, self._now.root)
        return next(
            (place.relative_to(root).as_posix() for root in roots if place and place.is_relative_to(root)), None
        )

    def is_in_question(self, shown: str) -> bool:
        """Whether a file was changed or named."""
        return shown in self._shown

    def is_added(self, location: Location) -> bool:
        path = self._shown.get(location.path)
        return path is not None and location.line in self._added(path)

    def only_change_in(self, inputs: Collection[str]) -> Location | None:
        """Where the change begins, if it touches just one of these files and folders."""
        touched = within(self.changed, inputs)
        if len(touched) != 1 or not (new := self._now.read_if_possible(touched[0])):
            return None
        old = self._then.read_if_possible(touched[0]) or SourceFile(new.path, b"")
        lines = range(1, new.line_count + 1)
        differing = (line for line in lines if new.line_text(line) != old.line_text(line))
        added = (line for line in sorted(self._added(touched[0])) if new.line_text(line).partition("#")[0].strip())
        return new.at(next(chain(added, differing), max(lines, default=1)), "the change starts here")

    def moved_to_head(self, finding: Finding) -> Finding:
        """A finding of the base that no longer points into the exported files."""

        def moved(location: Location) -> Location:
            file, path = location.file, self.path_of(location.file)
            return location._replace(
                file=SourceFile(file.path, file.data, local=self._now.root / path if path else None)
            )

        return finding._replace(location=moved(finding.location), related=tuple(map(moved, finding.related)), edits=())

    def _added_lines(self, path: str) -> Collection[int]:
        new, old = self._now.read_if_possible(path), self._then.read_if_possible(self._old_names.get(path, path))
        if new is None:
            return ()
        return added_lines(old, new) if old else range(1, new.line_count + 1)

    def _named_then(self, file: SourceFile) -> SourceFile | None:
        path = self.path_of(file)
        old = self._then.read_if_possible(self._old_names.get(path, path)) if path else None
        return old and SourceFile(file.path, old.data, local=old.local)

    def _file_then(self, name: str | None) -> str | None:
        if name is None:
            return None
        place = Path(name) if os.path.lexists(name) else self._now.root / self._now.scope / name
        place = place.parent.resolve() / place.name
        if not place.is_relative_to(self._now.root):
            return name
        path = place.relative_to(self._now.root).as_posix()
        old = self._old_names.get(path, path)
        if self._then.is_file(old):
            return str(self._then.root / old)
        # One that git ignores is in no commit, and so is no part of the change.
        return None if path in self.changed else name
