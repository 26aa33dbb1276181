"""What the formats for code review and CI have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from preflight.model.errors import GapReason
from preflight.model.files import Location, SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.keys import CHART
from preflight.model.results import CheckResult, Status
from preflight.model.words import counted, listed

_MOST_NAMES = 20
_FEW_FINDINGS = 30
_WHOLE, _BRIEF = 3, 15


def worst_first(result: CheckResult) -> list[Finding]:
    return sorted(result.findings, key=lambda finding: (finding.severity.rank, finding.path, finding.line))


class Share(NamedTuple):
    """The findings of one rule and severity, where there are too many to show each whole."""

    whole: list[Finding]
    brief: list[Finding]
    left_out: int

    @property
    def size(self) -> int:
        return len(self.whole) + len(self.brief) + self.left_out


def shares(findings: list[Finding]) -> list[Share]:
    """Empty if they are few. The first of each message comes before the second of any."""
    by_rule: dict[tuple[int, str], list[Finding]] = {}
    for finding in findings if len(findings) > _FEW_FINDINGS else ():
        by_rule.setdefault((finding.severity.rank, finding.rule), []).append(finding)
    ordered = (_varied(group) for _, group in sorted(by_rule.items(), key=lambda pair: (pair[0][0], -len(pair[1]))))
    return [Share(group[:_WHOLE], group[_WHOLE:_BRIEF], len(group[_BRIEF:])) for group in ordered]


def _varied(findings: list[Finding]) -> list[Finding]:
    seen = Counter[str]()

    def turn(finding: Finding) -> int:
        seen[finding.message] += 1
        return seen[finding.message]

    return sorted(findings, key=turn)


def anchor(finding: Finding) -> Location:
    """Where to show a finding: a pull request displays only those that lie in its diff, and no fetched chart does."""
    own = (place for place in (finding.location, *finding.related) if place.file.local)
    return finding.introduced_at or next(own, finding.location)


def places(finding: Finding) -> list[Location]:
    """Every line that a finding points at, its own first."""
    others = (Location(finding.location.file, line) for line in finding.lines if line != finding.line)
    return [finding.location, *others, *finding.related]


def repository_path(file: SourceFile) -> str:
    """A file's path from the root of its git repository, by which a forge knows it, whatever the target was."""
    from preflight.fetch.git.working_copy import WorkingCopy

    if file.local and (copy := WorkingCopy.find(file.local)):
        return file.local.resolve().relative_to(copy.root).as_posix()
    return file.path


def place(location: Location) -> str:
    return f"{repository_path(location.file)}:{location.line}"


def reach(finding: Finding) -> tuple[str, list[str]] | None:
    """A label such as "2 Applications", and their names with their environments. A lone set's message names it."""
    keys = [key for key in finding.apps if key.kind != "ApplicationSet" or key.environment]
    if not keys:
        return None
    several = counted(len(keys), "chart render" if keys[0].is_chart else keys[0].kind)
    return several if len(keys) > 1 else keys[0].kind, [key.title for key in keys]


def names(titles: list[str]) -> str:
    """As many as a sentence of a report has room for."""
    more = f" and {len(titles) - _MOST_NAMES} more" if len(titles) > _MOST_NAMES else ""
    return ", ".join(titles[:_MOST_NAMES]) + more


def explanation(finding: Finding) -> Iterator[str]:
    """All that a finding says beyond its message, a sentence a line."""
    if finding.other_lines:
        yield f"Lines {', '.join(map(str, finding.lines))} of {repository_path(finding.location.file)} cause it."
    for location in (finding.location, *finding.related):
        if location.label or location is not anchor(finding):
            yield f"{place(location)} {location.label}".rstrip()
    if reached := reach(finding):
        yield f"{reached[0]}: {names(reached[1])}"
    if finding.tool_error:
        yield f"{finding.tool or 'The tool'} says: {finding.tool_error}"
    if finding.fix:
        yield f"Fix: {finding.fix}"
    yield from (f"Note: {note}" for note in finding.notes)


def unchecked(result: CheckResult) -> Iterator[tuple[str, str]]:
    """The name of everything that has no verdict, and why."""
    return ((name, message) for _, name, message in with_gaps(result))


def with_gaps(result: CheckResult) -> Iterator[tuple[GapReason | None, str, str]]:
    """The same, after the kind of reason. A file has none."""
    for file in result.files:
        if reasons := [verdict.error or "" for verdict in (file.helm, file.argocd) if verdict.ok is None]:
            yield None, file.path, reasons[0]
    for application in result.applications:
        if application.is_unchecked:
            part = "" if application.status is Status.UNCHECKED else "the sync of "
            yield (
                application.gap or GapReason.NOT_FOLLOWED,
                f"{part}{CHART if application.kind == CHART else 'Application'} {application.title}",
                application.reason or "",
            )


def headline(result: CheckResult) -> str:
    counts = [counted(result.total(severity), severity) for severity in Severity if result.total(severity)]
    parts = counts or ["could not finish" if result.errors else "nothing to report"]
    if result.fixed:
        parts.append(f"{len(result.fixed)} fixed")
    if result.unchecked:
        parts.append(f"{result.unchecked} unchecked")
    return f"preflight: {', '.join(parts)} (Argo CD {result.argocd})"


def sync_summary(result: CheckResult) -> str:
    """Of the Applications that render. Empty if that stage did not run."""
    judged = [one for one in result.applications if one.sync and one.status is Status.OK]
    if not judged:
        return ""
    counts = Counter(one.sync for one in judged)
    what = "chart install" if all(one.kind == CHART for one in judged) else "rendered Application"
    parts = [f"{counts[Status.OK]} of {counted(len(judged), what)} will sync"]
    parts += [f"{counts[Status.FAILS]} will not"] * bool(counts[Status.FAILS])
    parts += [f"{counts[Status.UNCHECKED]} unchecked"] * bool(counts[Status.UNCHECKED])
    servers = sorted({one.kubernetes for one in judged if one.kubernetes})
    summary = (f"On Kubernetes {listed(servers)}, " if servers else "") + ", ".join(parts) + "."
    if unseen := sum(one.not_validated for one in judged):
        summary += f" {counted(unseen, 'custom resource')} not validated, for want of a CRD."
    return summary
