"""A tree in which some paths are taken from another folder, so that a second revision costs only what differs."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection
from typing import TypeVar

from preflight.files.paths import folders_above
from preflight.files.tree import Kind, Tree, in_byte_order
from preflight.model.files import SourceFile

T = TypeVar("T")


class Overlay(Tree):
    """`below`, but each of `replaced` is as `above` has it, or absent. Files are shown and placed as in `below`."""

    def __init__(self, below: Tree, above: Tree, replaced: Collection[str]) -> None:
        self._below, self._above = below, above
        self._replaced = frozenset((*replaced, *above.files))
        self._holding = {folder for path in self._replaced for folder in folders_above(path)}
        hidden = below.hidden - self._replaced - self._holding
        super().__init__(below.root, scope=below.scope, shown_as=below.shown_as, writable=below.writable, hidden=hidden)
        self.unlistable = below.unlistable

    @property
    def description(self) -> tuple[str, list[str]]:
        """What another process needs, beside `root`, to make the same overlay."""
        return str(self._above.root), sorted(self._replaced)

    def on_disk(self, path: str) -> str:
        return (self._above if path in self._replaced else self._below).on_disk(path)

    def read(self, path: str) -> SourceFile:
        return self._below.read(path) if self._is_shared(path) else super().read(path)

    def glance(self, path: str, judge: Callable[[bytes], T]) -> T | None:
        return self._below.glance(path, judge) if self._is_shared(path) else super().glance(path, judge)

    def _is_shared(self, path: str) -> bool:
        return path not in self._replaced and self.kind(path) is Kind.FILE

    def _scan(self, folder: str) -> dict[str, Kind]:
        if folder not in self._holding:
            return self._below.listing(folder)
        kept = {name: kind for name, kind in self._below.listing(folder).items() if self._stays(folder, name, kind)}
        return in_byte_order(kept | self._above.listing(folder))

    def _stays(self, folder: str, name: str, kind: Kind) -> bool:
        """Git keeps no folder that holds no file."""
        path = posixpath.join(folder, name)
        if kind is not Kind.FOLDER:
            return path not in self._replaced
        return path not in self._holding or bool(self._scan(path))
