"""A workload whose replicas both git and an autoscaler set."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, written_at
from preflight.argocd.controller.bodies import value_at
from preflight.argocd.controller.differences import is_ignored
from preflight.model.findings import Finding, Severity

_REPLICAS = ("spec", "replicas")


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan = subject.plan
    for target in (one for one in plan.applied if one.key in subject.cluster.autoscalers and not one.is_hook):
        owner, scaler = subject.cluster.autoscalers[target.key]
        body, spec = target.resource.body, scaler.resource.body.get("spec")
        replicas = value_at(body, *_REPLICAS)
        is_pinned = replicas == (value_at(spec, "minReplicas") or 1) == value_at(spec, "maxReplicas")
        is_hidden = is_ignored(plan.ignore_rules, target.key, body, _REPLICAS) is not False
        if replicas is None or is_pinned or (is_hidden and plan.policy.respects_ignored):
            continue
        if is_hidden:
            effect = f"ignoreDifferences only hides the difference: a sync that applies it sets them back to {replicas}"
            fix = "add the sync option RespectIgnoreDifferences=true, or leave spec.replicas out"
        else:
            undoes = "self-heal undoes it" if plan.policy.self_heals else "the next sync undoes it"
            effect = f"Each scaling makes the Application OutOfSync, and {undoes}"
            fix = f"leave spec.replicas out of the {target.key.kind}"
        finding = subject.finding(
            Severity.WARNING,
            f"Both this and {scaler.key.title} set the replicas of {target.key.title}. {effect}",
            fix=fix,
            about=target.key.title,
            related=(written_at(owner, scaler, ("spec", "scaleTargetRef"), "the autoscaler"),),
        )
        yield subject.at_field(finding, target, _REPLICAS)
