"""What is being checked."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from preflight.files.tree import Tree, read_file
from preflight.model.files import SourceFile

if TYPE_CHECKING:
    from preflight.fetch.git.working_copy import WorkingCopy


class Target(NamedTuple):
    """A tree to search, or files that the user named, or both where named files are checked through `--app`."""

    files: Tree
    """The repository, which may hold the config."""
    is_searched: bool = False
    named: tuple[SourceFile, ...] = ()
    working_copy: WorkingCopy | None = None
    is_fetched: bool = False
    url: str | None = None
    """The git URL that the tree was fetched from, at `ref`."""
    ref: str = ""
    old_names: Mapping[str, str] | None = None
    """Set for the base of a change: what the files that the change renames were called."""

    @property
    def tree(self) -> Tree | None:
        return self.files if self.is_searched else None

    def read(self, path: Path) -> SourceFile:
        """A file that a flag names: one of the current folder or else of the tree, shown as the tree shows it."""
        inside = self.path_inside(path)
        if inside is None or not self.is_searched:
            return read_file(path, str(path), writable=self.is_searched)
        return self.files.read(inside)

    def has(self, path: Path) -> bool:
        inside = self.path_inside(path)
        return os.path.lexists(path) if inside is None else self.files.kind(inside) is not None

    def path_inside(self, path: Path) -> str | None:
        tree, place = self.files, path.absolute().parent.resolve() / path.name
        inside = place.relative_to(tree.root).as_posix() if place.is_relative_to(tree.root) else None
        below_scope = posixpath.normpath(posixpath.join(tree.scope, path))
        if self.is_searched and not os.path.lexists(path) and not path.is_absolute() and tree.is_file(below_scope):
            inside = below_scope
        elif self.old_names is None and not os.path.lexists(place):
            return None
        return inside if inside is None or tree.kind(inside) else (self.old_names or {}).get(inside, inside)
