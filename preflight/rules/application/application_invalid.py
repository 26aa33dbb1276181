"""An Application that the controller refuses before it reads a source."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import diagnose, failed
from preflight.analysis.subject import Subject
from preflight.argocd.failures import Cause
from preflight.model.findings import Finding


def check(rendered: Subject) -> Iterator[Finding]:
    if rendered.refusal and rendered.refusal.cause is not Cause.FIELD_REFUSED:
        yield failed(rendered, rendered.refusal, diagnose(rendered.refusal))
