"""A field that an Application does not have."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.subject import Subject
from preflight.documents.nodes import dotted
from preflight.model.findings import Finding, Severity


def check(rendered: Subject) -> Iterator[Finding]:
    if rendered.application.generated_by:
        return  # Its ApplicationSet has lost such fields already.
    may_be_new = rendered.environment.release.is_newer_than_known
    effect = ", unless this release has added it" if may_be_new else ": kubectl refuses it, and a sync drops it"
    for problem in rendered.admission:
        if not problem.refused:
            yield Finding(
                Severity.NOTE if may_be_new else Severity.WARNING,
                problem.location,
                f"{problem.not_a_field}{effect}",
                fix=problem.suggestion,
                subject=dotted(problem.path),
            )
