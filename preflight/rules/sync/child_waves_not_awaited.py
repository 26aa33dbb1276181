"""Sync waves on child Applications, whose health Argo CD does not know."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.tasks import WAVE, wave
from preflight.model.findings import Finding, Severity


def check(subject: SyncSubject) -> Iterator[Finding]:
    settings = subject.instance.settings
    if not settings.is_in_sight or settings.knows_health_of("Application"):
        return
    children = [target for target in subject.plan.applied if target.key[:2] == ("argoproj.io", "Application")]
    if len({wave(child.annotations) for child in children}) > 1:
        finding = subject.finding(
            Severity.NOTE,
            "These waves order only the creation of the child Applications. "
            "argocd-cm has no health check for the kind, so no wave waits for the children of the one before",
            fix="add resource.customizations.health.argoproj.io_Application to argocd-cm",
            about="waves",
        )
        annotated = [child for child in children if WAVE in child.annotations] or children
        last = max(annotated, key=lambda child: wave(child.annotations))
        yield subject.at_field(finding, last, ("metadata", "annotations", WAVE))
