"""The two sides of a change."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol

from preflight.compare.applications import AppChange
from preflight.files.tree import Tree
from preflight.model.files import Location
from preflight.model.keys import AppKey
from preflight.snapshot.snapshot import Prober, Snapshot


class ChangedFiles(Protocol):
    """Paths are relative to the root of the trees."""

    @property
    def now(self) -> Tree: ...

    @property
    def then(self) -> Tree: ...

    @property
    def changed(self) -> Collection[str]: ...

    def added_lines(self, path: str) -> Collection[int]: ...

    def only_change_in(self, inputs: Collection[str]) -> Location | None: ...


class Probing(Protocol):
    @property
    def prober(self) -> Prober: ...


class Change(NamedTuple):
    before: Snapshot
    after: Snapshot
    applications: list[AppChange]
    later_keys: Mapping[AppKey, AppKey]
    """The key in `after` of each Application and ApplicationSet of `before` that is still there."""
    files: ChangedFiles
    base: Probing
    head: Probing
