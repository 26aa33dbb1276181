"""The outcome of `preflight diff`. Secret values are already hidden in all of it."""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

from preflight.compare.objects import Change, Path, path_text
from preflight.model.keys import AppKey, ObjectKey


class Effect(IntEnum):
    """What a change does, the gravest first."""

    REFUSED = 0
    DELETED = 1
    RECREATED = 2
    STOPPED = 3
    IMAGE = 4
    RESTART = 5
    ACCESS = 6
    ORPHANED = 7
    UPDATED = 8
    CREATED = 9

    @property
    def label(self) -> str:
        labels = ("cannot change", "deleted", "recreated", "scaled to zero", "new image", "restarts", "more access")
        return (*labels, "left behind", "changed", "added")[self]


class Outcome(NamedTuple):
    effect: Effect
    sentence: str = ""
    """What happens under the Application's sync policy. It names no object, so that it serves for many."""


class Fold(StrEnum):
    """Why a change is only counted in the reports for people. The values are part of the JSON report."""

    VERSION = "version"
    CHECKSUM = "checksum"
    RANDOM = "random"
    IGNORED = "ignore-differences"
    CONFIG = "config"


class Cause(NamedTuple):
    path: str
    line: int
    is_removed: bool = False
    """The change removes the line, so `line` counts in the base's file."""
    text: str = ""
    """The line, if it shows no more than the change itself does."""


class FieldDiff(NamedTuple):
    steps: Path
    change: Change
    before: Any
    after: Any
    position: int | None = None
    """Where an added or moved item stands in the new list."""
    cause: Cause | None = None
    outcome: Outcome = Outcome(Effect.UPDATED)
    fold: Fold | None = None
    is_hidden: bool = False
    """Whether a Secret's value was taken out of `before` or `after`."""

    @property
    def path(self) -> str:
        return path_text(self.steps)


class ObjectDiff(NamedTuple):
    key: ObjectKey
    change: Change
    fields: tuple[FieldDiff, ...] = ()
    body: dict[str, Any] | None = None
    """This and the rest are for an object that is added or removed."""
    cause: Cause | None = None
    outcome: Outcome = Outcome(Effect.UPDATED)
    fold: Fold | None = None
    renewal: tuple[FieldDiff, ...] | None = None
    """Set on both of two objects that are one to people, since only a random or computed name tells them apart.
    On the added one it holds what else differs."""


class ApplicationDiff(NamedTuple):
    key: AppKey
    change: Change
    objects: tuple[ObjectDiff, ...] = ()
    reason: str | None = None
    """Why it is unchecked, or some of its objects are."""
    cause: Cause | None = None
    """Of its being added or removed."""
    outcome: Outcome = Outcome(Effect.UPDATED)
    """Has a sentence only where no object of a parent says what happens to the Application itself."""


class Counts(NamedTuple):
    added: int
    removed: int
    changed: int
    unchecked: int
    objects_added: int
    objects_removed: int
    objects_changed: int


class DiffResult(NamedTuple):
    base: str
    """The commit that the work tree is compared with."""
    applications: tuple[ApplicationDiff, ...] = ()
    notices: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    """What could not be read. Any of these makes the exit code 2."""
    repository_paths: Mapping[str, str] = {}
    """For the path of each cause, that from the root of the git repository."""

    @property
    def counts(self) -> Counts:
        applications = [application.change for application in self.applications]
        objects = [item.change for application in self.applications for item in application.objects]
        changes = (Change.ADDED, Change.REMOVED, Change.CHANGED)
        return Counts(*map(applications.count, (*changes, Change.UNCHECKED)), *map(objects.count, changes))
