"""Which findings a change brought and which it removed."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from preflight.model.files import Location
from preflight.model.findings import Finding, Severity, owner
from preflight.model.keys import AppKey

IsAdded = Callable[[Location], bool]


class Comparison(NamedTuple):
    new: list[Finding]
    old: list[Finding]
    fixed: list[Finding]


def compare_findings(
    before: Iterable[Finding],
    after: Iterable[Finding],
    new_names: Mapping[str, str],
    later_keys: Mapping[AppKey, AppKey] | None = None,
    is_added: IsAdded = lambda location: False,
) -> Comparison:
    """A finding is old if the base has it, at least as severe, and an error for the same Application."""
    earlier: defaultdict[Hashable, list[Finding]] = defaultdict(list)
    later: defaultdict[Hashable, list[Finding]] = defaultdict(list)
    for finding in before:
        earlier[new_names.get(finding.path, finding.path), finding.fault].append(finding)
    for finding in after:
        later[finding.path, finding.fault].append(finding)

    new, old, fixed = [], [], []
    for key in earlier | later:
        group = _compare_alike(earlier[key], later[key], later_keys or {}, is_added)
        new += group.new
        old += group.old
        fixed += group.fixed
    return Comparison([_point_at_change(finding, is_added) for finding in new], old, fixed)


def uncovered(finding: Finding, fixed: Iterable[Finding], is_added: IsAdded) -> Finding:
    """An old warning that an error used to hide becomes a note, so that repairing the error does not fail."""
    errors = (one for one in fixed if one.severity is Severity.ERROR)
    if finding.severity is not Severity.WARNING or is_added(finding.location):
        return finding
    if not any(
        one.path == finding.path or (one.app and one.app.title in {key.title for key in finding.apps}) for one in errors
    ):
        return finding
    note = "a full check reports this as a warning; the error that this change fixes was hiding it"
    return finding._replace(severity=Severity.NOTE, notes=(*finding.notes, note))


def _compare_alike(
    before: list[Finding], after: list[Finding], later_keys: Mapping[AppKey, AppKey], is_added: IsAdded
) -> Comparison:
    """Pair off the occurrences of one fault in one file."""
    waiting: defaultdict[AppKey | None, list[Finding]] = defaultdict(list)
    for finding in sorted(before, key=lambda finding: -finding.severity.rank):
        key = owner(finding)
        waiting[key and later_keys.get(key, key._replace(occurrence=-1) if later_keys else key)].append(finding)
    if before and len(after) > 1:
        after = sorted(after, key=lambda f: (owner(f) is None, f.severity.rank, bool(_added(f, is_added))))

    new, old = [], []
    for finding in after:
        candidates = waiting[owner(finding)]
        if owner(finding) is None and not candidates:
            candidates = next(filter(None, waiting.values()), [])
        if candidates and candidates[-1].severity.rank <= finding.severity.rank:
            candidates.pop()
            old.append(finding)
        elif _was_in_the_defaults(finding, before, later_keys):
            old.append(finding)
        else:
            new.append(finding)
    # One that got worse, or moved to another Application, has not been fixed.
    gone = [finding for findings in waiting.values() for finding in findings]
    return Comparison(new, old, gone[len(new) :])


def _was_in_the_defaults(finding: Finding, before: list[Finding], later_keys: Mapping[AppKey, AppKey]) -> bool:
    """Nobody deploys a new file in a chart's ci/, so an error that the chart had without it reaches nobody new."""
    key = owner(finding)
    if not key or not key.is_chart or key in later_keys.values():
        return False
    defaults = posixpath.join(posixpath.dirname(posixpath.dirname(key.declared_in)), "Chart.yaml")
    return any(had and had.is_chart and had.declared_in == defaults for had in map(owner, before))


def _added(finding: Finding, is_added: IsAdded) -> Location | None:
    """The first of a finding's places that the change added."""
    others = (Location(finding.location.file, line) for line in reversed(finding.lines))
    return next(filter(is_added, (finding.location, *others, *finding.related)), None)


def _point_at_change(finding: Finding, is_added: IsAdded) -> Finding:
    added = _added(finding, is_added)
    if added is None or added is finding.location:
        return finding
    if added.path != finding.path or added.line not in finding.lines:
        return finding._replace(introduced_at=added)
    return finding._replace(
        location=added._replace(label="the change adds this line"),
        other_lines=tuple(line for line in finding.lines if line != added.line),
        related=(*finding.related, finding.location) if finding.location.label else finding.related,
    )
