"""An Application, or one of its sources, that rendered objects before a change and renders none after it."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd.controller.pruning import Fate
from preflight.argocd.controller.tasks import CRD
from preflight.model.findings import Finding, Severity
from preflight.model.words import counted
from preflight.rules.change.subject import Change, how_to_allow
from preflight.sync.plans import Plan, Target
from preflight.sync.removals import is_empty

_ID = "source-renders-nothing"


def check(change: Change) -> Iterator[Finding]:
    for before, after, gone in change.shrunk:
        tracked = [target for target in gone if target.key[:2] != CRD and not target.is_hook]
        if not tracked or change.is_named(_ID, after.key.name):
            continue
        targets = tracked if is_empty(after) else _of_emptied_sources(change, before, after, tracked)
        if targets and not change.is_covered(_ID, at := change.line_that_removes(before, after, targets[0])):
            yield _finding(after, targets)._replace(location=at)


def _of_emptied_sources(change: Change, before: Plan, after: Plan, gone: list[Target]) -> list[Target]:
    """Those that are pruned at once. A source that is taken off the list was meant to go."""
    if len(before.rendered.sources) != len(after.rendered.sources):
        return []
    targets = (target for target in gone if not after.rendered.sources[target.resource.source].resources)
    outcomes = ((target, change.removals.of_object(before.key, target.key)) for target in targets)
    return [target for target, outcome in outcomes if outcome and outcome.fate is Fate.DELETED]


def _finding(after: Plan, targets: list[Target]) -> Finding:
    policy, objects = after.policy, counted(len(targets), "object")
    message = f"After this change the Application renders nothing, where it had {objects}"
    fix = f"undo the change; {how_to_allow(_ID, [after.key.name])}"
    finding = Finding(Severity.NOTE, after.application.node.location(), message, app=after.key, fix=fix, subject=_ID)
    if not is_empty(after):
        message = f"After this change one source renders nothing, so Argo CD prunes its {objects}"
        return finding._replace(severity=Severity.WARNING, message=message)
    if not policy.prunes or policy.allows_empty:
        effect = "allowEmpty lets Argo CD prune" if policy.prunes else "A sync that prunes would delete"
        return finding._replace(message=f"{message}. {effect} all that it deployed")
    return finding._replace(
        severity=Severity.ERROR,
        message=f"{message}. Argo CD refuses to prune everything, so it stops syncing",
        tool_error="auto-sync will wipe out all resources",
        tool=f"Argo CD {policy.release}",
        fix="undo the change, or if it is meant, set allowEmpty: true under syncPolicy.automated",
        stops_sync=True,
    )
