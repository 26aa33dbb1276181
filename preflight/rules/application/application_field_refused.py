"""An Application that the API server refuses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.provenance import traced
from preflight.analysis.subject import Subject
from preflight.documents.nodes import dotted
from preflight.model.findings import Finding, Severity


def check(rendered: Subject) -> Iterator[Finding]:
    application = rendered.application
    for problem in rendered.admission:
        if problem.refused:
            origin = application.parameters_from
            finding = Finding(
                Severity.ERROR,
                problem.location,
                f"The API server refuses this Application for its {dotted(problem.path)}",
                related=(origin.location("with these parameters"),) if origin else (),
                tool_error=problem.error,
                tool="Kubernetes",
                fix=problem.suggestion,
                subject=dotted(problem.path),
            )
            yield traced(rendered, finding, problem.node)
