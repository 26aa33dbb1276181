"""The paths that a change, or a folder that the user named, concerns."""

from __future__ import annotations

from collections.abc import Iterable

from preflight.files.paths import folders_above
from preflight.files.tree import Tree


class Touched:
    """A link is touched if it leads to, or through, something that is, in any of the trees."""

    def __init__(self, paths: Iterable[str], trees: Iterable[Tree], *, is_reshaped: bool = False) -> None:
        self.paths: set[str] = set()
        self.is_reshaped = is_reshaped
        """Whether a file came or went."""
        self._holding: set[str] = set()
        self._add(paths)
        trails = [
            (link, [step for step in tree.trail(link) if step is not None]) for tree in trees for link in tree.links
        ]
        while reached := {link for link, trail in trails if link not in self.paths and self.meets(trail)}:
            self._add(reached)

    def covers(self, path: str) -> bool:
        """Whether a file or folder is touched, holds something that is, or lies in something that is."""
        return path in self._holding or not self.paths.isdisjoint(folders_above(path))

    def meets(self, inputs: Iterable[str]) -> bool:
        return any(map(self.covers, inputs))

    def _add(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.paths.add(path)
            self._holding.update((path, *folders_above(path)))
