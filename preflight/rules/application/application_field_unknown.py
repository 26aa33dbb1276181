"""A field that an Application does not have."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd.api.schema import admit
from preflight.documents.nodes import dotted
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedApplication


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    if rendered.application.generated_by:
        return  # Its ApplicationSet has lost such fields already.
    for problem in admit(rendered.application.node, rendered.settings.release):
        if not problem.refused:
            yield Finding(
                Severity.WARNING,
                problem.location,
                f"{problem.not_a_field}: kubectl refuses it, and a sync drops it",
                fix=problem.suggestion,
                subject=dotted(problem.path),
            )
