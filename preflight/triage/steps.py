"""The way of every finding: shared, ignored, rated, fingerprinted, accepted by the baseline, and merged."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity, owner

_LEAVE_A_GAP = ("applicationset-in-chart", "braces-evaluated")


class Sifted(NamedTuple):
    kept: list[Finding]
    ignored: list[Finding]


def sift(
    findings: Iterable[Finding], examined: Sequence[SourceFile], levels: Mapping[str, str], *, report_unused: bool
) -> Sifted:
    """The steps that do not depend on what is already known. Each failing Application still has its own error."""
    found = _with_their_causes(_merged(findings, owner))
    kept, places = found, {place.file for finding in found for place in (finding.location, *finding.related)}
    if any(b"preflight:" in file.data or file.encoding != "utf-8" for file in chain(examined, places)):
        from preflight.triage.ignores import apply_ignores

        kept = apply_ignores(found, examined, report_unused and levels.get("unused-ignore") != "off")[0]
    staying = set(map(id, kept))
    rated = (
        one._replace(severity=Severity(levels.get(one.rule, one.severity)))
        for one in kept
        if levels.get(one.rule) != "off"
    )
    return Sifted(list(rated), [finding for finding in found if id(finding) not in staying])


def settle(
    new: Sequence[Finding], namesakes: Collection[str], baseline: Path | None, old: Sequence[Finding] = ()
) -> tuple[list[Finding], int]:
    """The findings to report, and how many the baseline accepts. `old` ones keep the fingerprints that it knows."""
    from preflight.triage.fingerprints import fingerprint

    findings, accepted = fingerprint([*old, *new], namesakes, len(old))[len(old) :], 0
    if baseline:
        from preflight.triage.baseline import apply_baseline

        findings, accepted = apply_baseline(findings, baseline)
    return _merged(findings, lambda finding: None), accepted


def _with_their_causes(findings: list[Finding]) -> list[Finding]:
    """An error about the gap that Helm left on a line is mended by mending the braces there."""
    causes = {(one.path, one.line): one for one in findings if one.rule in _LEAVE_A_GAP}
    return [
        one._replace(message=f"{cause.message}. {one.message}", fix=cause.fix, edits=cause.edits)
        if one.severity is Severity.ERROR and (cause := causes.get((one.path, one.line)))
        else one
        for one in findings
    ]


def _merged(findings: Iterable[Finding], apart: Callable[[Finding], Hashable]) -> list[Finding]:
    """One cause is one finding, however many Applications it reaches."""
    groups: dict[Hashable, list[Finding]] = {}
    for one in findings:
        cause = (one.rule, one.severity, one.path, one.line, one.location.column, one.message, apart(one))
        groups.setdefault(cause, []).append(one)
    return [_as_one(group) for group in groups.values()]


def _as_one(group: list[Finding]) -> Finding:
    first, *others = sorted(group, key=lambda finding: finding.app.order if finding.app else ())
    if not others and not first.merged:
        return first
    members = {(one.app, one.fingerprint): one for finding in (first, *others) for one in _members(finding)}
    return first._replace(merged=tuple(members.values())) if len(members) > 1 else first


def _members(finding: Finding) -> Iterable[Finding]:
    return (one._replace(fingerprint=finding.fingerprint, severity=finding.severity) for one in finding.members)
