"""One object that two Applications deploy to the same cluster."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.rivals import are_rivals
from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.spec import field
from preflight.argocd.controller.tasks import CRD
from preflight.model.findings import Finding, Severity
from preflight.model.words import counted
from preflight.sync.clusters import is_known
from preflight.sync.plans import Plan, Target

_RIVALS_TRIED = 20


def check(subject: SyncSubject) -> Iterator[Finding]:
    if not is_known(subject.cluster.destination):
        return
    plan = subject.plan
    shared: dict[Plan, list[Target]] = {}
    for target in plan.applied:
        owners = subject.cluster.owners[target.key]
        # The first owner speaks only if it is the one whose sync fails.
        if len(owners) == 1 or not _is_tracked(target) or (owners[0] is plan and not plan.policy.fails_on_shared):
            continue
        rivals = (one for one in owners[:_RIVALS_TRIED] if _is_tracked(one.targets[target.key]))
        if rival := next((one for one in rivals if are_rivals(subject.instance, plan, one)), None):
            shared.setdefault(rival, []).append(target)
    for rival, targets in shared.items():
        yield subject.at_field(_finding(subject, rival, targets), targets[0], ("metadata", "name"))


def _is_tracked(target: Target) -> bool:
    """A CRD carries no mark of its Application, and a hook does not count towards being Synced."""
    return target.key[:2] != CRD and not target.is_hook and UNKNOWN not in target.key.name + target.key.namespace


def _finding(subject: SyncSubject, rival: Plan, targets: list[Target]) -> Finding:
    plan, key = subject.plan, targets[0].key
    what = key.title + (f" and {counted(len(targets) - 1, 'more object')}" if len(targets) > 1 else "")
    effect = "Each sync takes it from the other, which then stays OutOfSync"
    if plan.policy.fails_on_shared:
        effect = f"With FailOnSharedResource, the sync of {plan.key.name} fails once the other has it"
    names = (field(one.application.node, "metadata", "name") for one in (plan, rival))
    return subject.finding(
        Severity.WARNING,
        f"The Applications {rival.key.name} and {plan.key.name} both deploy {what} to one cluster. {effect}",
        error=f"{key.title} is part of applications {plan.key.namespace}/{plan.key.name} and {rival.key.name}",
        fix="deploy it from one Application, or put the release's name in the object's",
        about=f"{key.title} {' '.join(sorted((plan.key.name, rival.key.name)))}",
        stops_sync=plan.policy.fails_on_shared,
        related=tuple(name.location("this deploys it") for name in names),
    )
