"""A workload or hook that needs an object which the sync applies only after it is healthy or has ended."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, written_at
from preflight.argocd.controller import pods
from preflight.argocd.controller.tasks import WAVE, Task
from preflight.model.findings import Finding, Severity
from preflight.sync.plans import Target


def check(subject: SyncSubject) -> Iterator[Finding]:
    if not any(target.annotations for target in subject.plan.applied):
        return
    tasks = [task for task in subject.plan.tasks if task.phase != "SyncFail"]
    first = {task.target.key: task for task in reversed(tasks)}
    for task in tasks:
        target = task.target
        secret = pods.secret_of(target.key, target.resource.body) if pods.makes_secret(target.key) else None
        if secret and secret not in subject.cluster.owners:
            first.setdefault(secret, task)
    for task in tasks:
        if task.step == tasks[-1].step or not pods.is_awaited(task.target.key):
            continue
        for need in pods.needs(task.target.key, task.target.resource.body):
            later = first.get(need.key)
            if later and later.step > task.step and len(subject.cluster.owners[later.target.key]) == 1:
                del first[need.key]
                yield subject.at_field(_finding(subject, task, later), task.target, need.path)


def _finding(subject: SyncSubject, task: Task[Target], later: Task[Target]) -> Finding:
    waiting, needed = task.target.key, later.target.key
    when = f"in wave {later.wave}" if later.phase == task.phase else f"in the {later.phase} phase"
    until = "has ended" if task.target.is_hook else "is healthy"
    if task.phase == later.phase:
        fix = f'give {needed.title} the annotation {WAVE}: "{task.wave}", or a lower one'
    elif task.phase == "Sync":
        fix = f"make {needed.title} an ordinary object, or a PreSync (pre-install) hook"
    elif needed.kind == "PersistentVolumeClaim":
        # A hook is deleted before each sync, and a claim would lose its data.
        fix = (
            f"make {waiting.title} a {later.phase} hook of wave {later.wave}, and put what waits for it in a later wave"
        )
    else:
        fix = f"make {needed.title} a {task.phase} hook too, of wave {task.wave} or lower"
    is_there = subject.is_live(needed)
    effect = "This cluster has it already, but a first sync in another never ends"
    return subject.finding(
        Severity.WARNING,
        f"{waiting.title} needs {needed.title}, which Argo CD applies {when}, once that {waiting.kind} {until}. "
        + (effect if is_there else "Unless the cluster has it already, the sync never ends"),
        fix=fix,
        about=f"{waiting.title} {needed.title}",
        stops_sync=not is_there,
        related=(written_at(subject.plan, later.target, ("metadata", "name"), "this comes later"),),
    )
