"""What findings mean where a chart was rendered with no Application."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.analysis.chart_upgrade import ChartUpgrade, ci_file
from preflight.argocd.failures import Cause, Failure
from preflight.compare.applications import AppChange
from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedApplication


def is_unreadable_values(failure: Failure) -> bool:
    """The rules on values files report that, once for all the sets that it fails."""
    return failure.cause in (Cause.VALUES_SYNTAX, Cause.OWN_VALUE_FILE_SYNTAX)


def for_a_chart(findings: Iterable[Finding], rendered: RenderedApplication) -> Iterator[Finding]:
    """Nobody wrote the Application, and nobody deploys the values in ci/."""
    failure, values = rendered.failure, ci_file(rendered)
    for finding in findings:
        if finding.rule == "render-fails" and failure and is_unreadable_values(failure):
            continue
        placed = _in_the_chart(finding, rendered.application.node.location())
        paths = [place.path for place in (placed.location, *placed.related)]
        if values and placed.severity is Severity.ERROR and values.path not in paths:
            yield placed._replace(related=(*placed.related, values.at(1, "with these values")))
        elif values and placed.severity is Severity.WARNING and placed.path == values.path:
            yield placed._replace(severity=Severity.NOTE)
        else:
            yield placed


def _in_the_chart(finding: Finding, made_up: Location) -> Finding:
    """What would be placed on the Application goes to the next best line, unless that is in a packaged subchart."""
    related = [place for place in finding.related if place[:2] != made_up[:2]]
    own = (place for place in related if ".tgz/" not in place.path)
    at = next(own, finding.location) if finding.location[:2] == made_up[:2] else finding.location
    return finding._replace(location=at, related=tuple(place for place in related if place is not at))


def as_upgrades(findings: Iterable[Finding], changes: Iterable[AppChange]) -> Iterator[Finding]:
    """A field that cannot change stops only those who have the earlier chart, and its author may mean that."""
    upgrades = {change.key: upgrade for change in changes if (upgrade := ChartUpgrade.of(change))}
    for finding in findings:
        if finding.rule == "field-immutable" and finding.app in upgrades:
            yield from filter(None, [upgrades[finding.app].rated(finding)])
        else:
            yield finding
