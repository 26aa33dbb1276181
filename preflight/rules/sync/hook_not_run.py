"""A hook that an automated Application does not run, because nothing makes it OutOfSync."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.hooks import ARGOCD_HOOK, HELM_HOOK
from preflight.argocd.controller.tasks import phases
from preflight.kubernetes.bodies import differing
from preflight.model.findings import Finding, Severity
from preflight.model.keys import ObjectKey
from preflight.sync.plans import Plan, Target

_FIX = "have an ordinary object change along with the hook, such as a ConfigMap that holds its version; or sync by hand"


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan = subject.plan
    hooks = [one for one in plan.applied if one.is_hook and phases(one.annotations) != ["SyncFail"]]
    if not (hooks and plan.is_rendered and plan.policy.is_automated) or plan.policy.manages_namespace:
        return
    if plan.rendered.generators_not_run:
        return
    before = subject.earlier.plans.get(plan.key) if subject.earlier else None
    if not _compared(plan):
        message = (
            "This Application has only hooks, which Argo CD does not compare. It is always Synced, so they never run"
        )
        finding = subject.finding(Severity.WARNING, message, fix=_FIX, about=hooks[0].key.title)
        annotation = ARGOCD_HOOK if ARGOCD_HOOK in hooks[0].annotations else HELM_HOOK
        yield subject.at_field(finding, hooks[0], ("metadata", "annotations", annotation), key=True)
    elif before and before.is_rendered and before.policy.is_automated and _compared(before) == _compared(plan):
        yield from _first_change(subject, before, hooks)


def _compared(plan: Plan) -> dict[ObjectKey, str]:
    return {one.key: one.resource.json for one in plan.applied if not one.is_hook}


def _first_change(subject: SyncSubject, before: Plan, hooks: list[Target]) -> Iterator[Finding]:
    """A hook that changes only in its metadata would do nothing new."""
    for hook in hooks:
        old = before.targets.get(hook.key)
        paths = differing(old.resource.body, hook.resource.body) if old else [("kind",)]
        if path := next((path for path in paths if "metadata" not in path), None):
            message = f"Only hooks change, so no sync starts, and {hook.key.title} waits for some later change"
            finding = subject.finding(Severity.WARNING, message, fix=_FIX, about=f"{hook.key.title} changes")
            yield subject.at_field(finding, hook, path)
            return
