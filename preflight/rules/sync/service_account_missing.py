"""A workload that runs as a ServiceAccount which nothing creates."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, by_evidence
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller import pods
from preflight.model.findings import Finding
from preflight.model.keys import ObjectKey
from preflight.model.lookalikes import Lookalikes
from preflight.sync.plans import Target


def check(subject: SyncSubject) -> Iterator[Finding]:
    seen = set()
    for target in subject.plan.applied:
        if not pods.is_awaited(target.key) or '"serviceAccount' not in target.resource.json:
            continue
        need = next(pods.needs(target.key, target.resource.body), None)
        if need and need.key.kind == "ServiceAccount" and need.key not in subject.cluster.owners:
            if need.key not in seen and UNKNOWN not in need.key.name + need.key.namespace:
                yield subject.at_field(_finding(subject, target, need.key.name), target, need.path)
            seen.add(need.key)


def _finding(subject: SyncSubject, target: Target, name: str) -> Finding:
    plan, cluster, namespace = subject.plan, subject.cluster, target.key.namespace
    similar = Lookalikes(cluster.accounts.get(namespace, ())).of(name)
    # In a namespace that git creates, nobody else is likely to have made one.
    manages = cluster.is_whole and (namespace in cluster.accounts or namespace in cluster.namespaces)
    step = next(task.step for task in plan.tasks if task.target is target)
    stops = target.is_hook or target.key.kind == "Pod" or step < plan.tasks[-1].step
    effect = "its Pods are never created" + ", and the sync does not succeed" * stops
    fix = f"write {similar}" if similar else "create the ServiceAccount, or name one that exists"
    elsewhere = (key.namespace for key in plan.targets if key[:2] == ("", "ServiceAccount") and key.name == name)
    if not similar and (other := next(elsewhere, None)):
        fix = f"this Application creates it in {other}: put both in one namespace"
    return subject.finding(
        by_evidence(bool(similar) or manages or subject.is_live(ObjectKey("", "ServiceAccount", namespace, name))),
        f"{target.key.title} runs as the ServiceAccount {name}, which nothing in the repository creates in "
        f"{namespace}. Unless the cluster has it, {effect}",
        error=f'serviceaccount "{name}" not found',
        fix=fix,
        about=f"{namespace}/{name}",
        stops_sync=stops,
    )._replace(tool="Kubernetes")
