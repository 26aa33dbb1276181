"""An ordinary object that its own controller deletes once it has run."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.bodies import value_at
from preflight.argocd.controller.hooks import ARGOCD_HOOK
from preflight.argocd.controller.tasks import GroupKind
from preflight.documents.nodes import KeyPath
from preflight.model.findings import Finding, Severity

_TIMES_TO_LIVE: dict[GroupKind, list[KeyPath]] = {
    ("batch", "Job"): [("spec", "ttlSecondsAfterFinished")],
    ("argoproj.io", "Workflow"): [
        ("spec", "ttlStrategy", name) for name in ("secondsAfterCompletion", "secondsAfterSuccess")
    ],
}


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan = subject.plan
    for target in (one for one in plan.applied if one.key[:2] in _TIMES_TO_LIVE and not one.is_hook):
        body, kind = target.resource.body, target.key.kind
        path = next((one for one in _TIMES_TO_LIVE[target.key[:2]] if value_at(body, *one) is not None), None)
        if path is None or value_at(body, "spec", "suspend") is True:
            continue
        again = "self-heal runs it again each time" if plan.policy.self_heals else "the next sync runs it again"
        finding = subject.finding(
            Severity.WARNING,
            f"{target.key.title} is deleted some time after it ends. The Application is then OutOfSync, and {again}",
            fix=f"leave {path[-1]} out, or make the {kind} a hook with the annotation  {ARGOCD_HOOK}: Sync",
            about=target.key.title,
        )
        yield subject.at_field(finding, target, path)
