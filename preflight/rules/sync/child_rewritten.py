"""A field of a child Application that the controller removes, so that its parent is OutOfSync."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.bodies import value_at
from preflight.argocd.controller.differences import is_ignored
from preflight.argocd.controller.policy import sync_policy
from preflight.argocd.controller.rewriting import dropped_by_a_sync, normalized_away
from preflight.documents.nodes import KeyPath, dotted, node_from
from preflight.model.findings import Finding, Severity
from preflight.sync.plans import Target


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan, release = subject.plan, subject.instance.release
    seen: set[str] = set()
    for target in plan.applied:
        if target.key[:2] != ("argoproj.io", "Application") or target.is_hook:
            continue
        body = target.resource.body
        at_once = list(normalized_away(body))
        later = [path for path in dropped_by_a_sync(body, release) if not any(path[: len(p)] == p for p in at_once)]
        for path in (*at_once, *later):
            # One template makes many children, and each trace costs renders.
            field = dotted(tuple(step for step in path if isinstance(step, str)))
            if is_ignored(plan.ignore_rules, target.key, body, path) is False and field not in seen:
                seen.add(field)
                finding = _finding(subject, target, path, field, path in at_once)
                block = value_at(body, *path)
                inner = tuple(block) if isinstance(block, dict) and len(block) == 1 else ()
                yield subject.at_field(finding, target, (*path, *inner), key=True)


def _finding(subject: SyncSubject, target: Target, path: KeyPath, field: str, is_at_once: bool) -> Finding:
    parent, policy = subject.plan.key.name, subject.plan.policy
    if is_at_once:
        severity = Severity.WARNING
        message = f"The controller rewrites {field} of a child, since it sets nothing, so {parent} stays OutOfSync"
    else:
        child = sync_policy(node_from(target.resource.body, subject.node), policy.release)
        severity = Severity.WARNING if child.is_automated and not policy.self_heals else Severity.NOTE
        message = f"Each sync of a child drops its {field}, which is empty or false, and so makes {parent} OutOfSync"
    fix = "write default" if path == ("spec", "project") else f"leave {path[-1]} out when it sets nothing"
    return subject.finding(severity, message, fix=fix, about=field)
