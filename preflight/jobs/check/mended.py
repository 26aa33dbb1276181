"""Tells a finding that a change fixes from one that it only hides or deletes."""

from __future__ import annotations

from functools import cached_property

from preflight.analysis.values_file import Use
from preflight.jobs.change.base_revision import BaseRevision
from preflight.jobs.change.sides import Sides
from preflight.jobs.check.inspection import Inspection
from preflight.jobs.check.values import values_files
from preflight.model.findings import Finding
from preflight.model.keys import AppKey
from preflight.model.results import Status
from preflight.rules.registry import all_rules
from preflight.settings.resolved import Settings


class Mended:
    """Asked of each finding of the base that the head lacks."""

    def __init__(
        self, before: Inspection, after: Inspection, revision: BaseRevision, sides: Sides | None, settings: Settings
    ) -> None:
        self._revision, self._sides, self._settings = revision, sides, settings
        self._examined = {file.path for file in after.examined}
        self._rejected = {one.path for one in after.files if not one.helm.ok}
        self._rejected -= {one.path for one in before.files if not one.helm.ok}

    def __call__(self, finding: Finding) -> bool:
        path = self._revision.path_of(finding.location.file)
        shown = self._revision.new_names.get(finding.path, finding.path)
        if (path is not None and self._settings.is_excluded(path)) or shown in self._rejected:
            return False
        # A clash between Applications is mended by renaming or removing one.
        if finding.app and all_rules()[finding.rule].group != "repository":
            return any(map(self._gets_as_far, finding.apps))
        use = self._uses.get(path or "", Use())
        users = [one.key for one in (*use.given_to_helm, *(reach.rendered for reach in use.reaches))]
        return shown in self._examined and (not users or any(map(self._gets_as_far, users)))

    def _gets_as_far(self, key: AppKey) -> bool:
        assert self._sides
        before, after = self._sides.before, self._sides.after
        if (later := self._sides.later_keys.get(key)) is None:
            return False
        old = before.applications.get(key) or before.sets.get(key)
        new = after.applications.get(later) or after.sets.get(later)
        if not old or not new or new.status is Status.OK:
            return True
        if old.failure and new.failure:
            # An earlier step that now fails hides the old failure.
            return new.failure.stage.rank >= old.failure.stage.rank
        return new.status is old.status

    @cached_property
    def _uses(self) -> dict[str, Use]:
        return values_files(self._sides.before) if self._sides else {}
