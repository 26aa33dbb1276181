"""A claim that is bound only once a Pod uses it, in a sync that makes the Pod only once the claim is bound."""

from __future__ import annotations

import json
from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, by_evidence, written_at
from preflight.argocd.controller.bodies import annotations_of, text_at, value_at
from preflight.argocd.controller.tasks import WAVE, Task
from preflight.model.findings import Finding
from preflight.sync.plans import Plan, Target

_CLAIM = ("", "PersistentVolumeClaim")
_DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan = subject.plan
    if not any(target.annotations for target in plan.applied) or subject.instance.settings.knows_health_of(_CLAIM[1]):
        return
    tasks = [task for task in plan.tasks if task.phase != "SyncFail"]
    for claim in (task for task in tasks if task.target.key[:2] == _CLAIM and task.step < tasks[-1].step):
        users = [task for task in tasks if _may_use(task.target, claim.target)]
        in_time = (user for user in users if user.step <= claim.step and user.target.key.kind != "CronJob")
        if not users or any(in_time) or _is_bound_otherwise(subject, claim.target):
            continue
        classes = list(_classes(subject, claim.target))
        if all(text_at(one.resource.body, "volumeBindingMode") == "WaitForFirstConsumer" for _, one in classes):
            yield _finding(subject, claim, users[0], classes)


def _may_use(target: Target, claim: Target) -> bool:
    """An operator's resource may name the claim in any field, and a StatefulSet makes the names of its own."""
    key, name = target.key, claim.key.name
    if key.namespace != claim.key.namespace or (not key.group and key.kind != "Pod"):
        return False
    if key.kind == "StatefulSet" and f"-{key.name}-" in name:
        return True
    text = target.resource.json
    return json.dumps(name) in text and ("." in key.group or '"claimName"' in text)


def _is_bound_otherwise(subject: SyncSubject, claim: Target) -> bool:
    body = claim.resource.body
    if text_at(body, "spec", "volumeName") or value_at(body, "spec", "storageClassName") == "":
        return True
    others = (one for plan in subject.cluster.plans if plan is not subject.plan for one in plan.applied)
    volumes = (one.resource.body for one in subject.plan.applied if one.key.kind == "PersistentVolume")
    is_reserved = any(text_at(volume, "spec", "claimRef", "name") == claim.key.name for volume in volumes)
    return (
        is_reserved or (subject.is_live(claim.key) and not claim.is_hook) or any(_may_use(one, claim) for one in others)
    )


def _classes(subject: SyncSubject, claim: Target) -> Iterator[tuple[Plan, Target]]:
    """Those that the repository deploys, and that the claim may get."""
    name = text_at(claim.resource.body, "spec", "storageClassName")
    for key, (plan, *_) in subject.cluster.owners.items():
        if key[:2] == ("storage.k8s.io", "StorageClass"):
            target = plan.targets[key]
            if key.name == name or (not name and annotations_of(target.resource.body).get(_DEFAULT_CLASS) == "true"):
                yield plan, target


def _finding(
    subject: SyncSubject, claim: Task[Target], user: Task[Target], classes: list[tuple[Plan, Target]]
) -> Finding:
    title, other = claim.target.key.title, user.target.key.title
    if user.target.key.kind == "CronJob":
        outcome = f"the sync waits until {other} has run" if user.step <= claim.step else "the sync never ends"
        fix = "put the claim in the last phase and wave, or use a class with  volumeBindingMode: Immediate"
    else:
        outcome = f"the sync never gets to {other}"
        same_phase = f'give the claim the annotation {WAVE}: "{user.wave}"'
        fix = (
            same_phase if user.phase == claim.phase else f"have a Pod of the {claim.phase} phase and its wave mount it"
        )
    binds = "Its class binds it" if classes else "If its class binds it"
    related = [written_at(plan, one, ("volumeBindingMode",), "the class") for plan, one in classes[:1]]
    finding = subject.finding(
        by_evidence(bool(classes)),
        f"Argo CD waits for {title} to be bound. {binds} only once a Pod uses it, {'so ' * bool(classes)}{outcome}",
        fix=fix,
        about=title,
        stops_sync=True,
        related=(written_at(subject.plan, user.target, ("metadata", "name"), "this uses it"), *related),
    )
    path = ("metadata", "annotations", WAVE) if WAVE in claim.target.annotations else ("metadata", "name")
    return subject.at_field(finding, claim.target, path)
