"""An Application that the API server refuses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.provenance import traced
from preflight.argocd.api.schema import admit
from preflight.documents.nodes import dotted
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedApplication


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    application = rendered.application
    for problem in admit(application.node, rendered.settings.release) if rendered.refusal else ():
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
