"""What findings mean where a chart was rendered with no Application."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.argocd.failures import Cause, Failure
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedApplication


def is_unreadable_values(failure: Failure) -> bool:
    """The rules on values files report that, once for all the sets that it fails."""
    return failure.cause in (Cause.VALUES_SYNTAX, Cause.OWN_VALUE_FILE_SYNTAX)


def for_a_chart(findings: Iterable[Finding], rendered: RenderedApplication) -> Iterator[Finding]:
    """Nobody wrote the Application, and nobody deploys the values in ci/."""
    failure, made_up = rendered.failure, rendered.application.node.location()
    given = (one.file for source in rendered.sources if source.helm for one in source.helm.value_files)
    values = next(filter(None, given), None)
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
