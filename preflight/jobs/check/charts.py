"""What findings mean where a chart was rendered with no Application."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.analysis.chart_upgrade import ChartUpgrade, ci_file
from preflight.argocd.failures import Cause, Failure
from preflight.compare.applications import AppChange
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedApplication


def is_unreadable_values(failure: Failure) -> bool:
    """The rules on values files report that, once for all the sets that it fails."""
    return failure.cause in (Cause.VALUES_SYNTAX, Cause.OWN_VALUE_FILE_SYNTAX)


def for_a_chart(findings: Iterable[Finding], rendered: RenderedApplication) -> Iterator[Finding]:
    """Nobody wrote the Application, and nobody deploys the values in ci/."""
    failure, made_up = rendered.failure, rendered.application.node.location()
    values = ci_file(rendered)
    for finding in findings:
        if finding.rule == "render-fails" and failure and is_unreadable_values(failure):
            continue
        related = tuple(place for place in finding.related if place[:2] != made_up[:2])
        is_in_fixture = values is not None and finding.path == values.path
        if (
            values
            and finding.severity is Severity.ERROR
            and all(p.path != values.path for p in (finding.location, *related))
        ):
            related += (values.at(1, "with these values"),)
        is_lowered = is_in_fixture and finding.severity is Severity.WARNING
        yield finding._replace(related=related, severity=Severity.NOTE if is_lowered else finding.severity)


def as_upgrades(findings: Iterable[Finding], changes: Iterable[AppChange]) -> Iterator[Finding]:
    """A field that cannot change stops only those who have the earlier chart, and its author may mean that."""
    upgrades = {change.key: upgrade for change in changes if (upgrade := ChartUpgrade.of(change))}
    for finding in findings:
        if finding.rule == "field-immutable" and finding.app in upgrades:
            yield from filter(None, [upgrades[finding.app].rated(finding)])
        else:
            yield finding
