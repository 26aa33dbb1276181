"""A claim, volume, Namespace or StatefulSet that a change takes out of its Application."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd.controller.policy import SYNC_OPTIONS
from preflight.argocd.controller.pruning import HELM_POLICY, Fate, Outcome
from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.model.words import listed
from preflight.rules.change.subject import Change, how_to_allow
from preflight.sync.plans import Plan, Target
from preflight.sync.removals import holds_data, is_empty

_ID = "data-pruned"
_WHAT_IS_LOST = {
    "Namespace": "All that is in a Namespace goes with it",
    "PersistentVolumeClaim": "The volume of a claim goes with it, unless its reclaim policy is Retain",
    "PersistentVolume": "The data of a volume goes with it, unless its reclaim policy is Retain",
    "StatefulSet": "The Pods of a StatefulSet stop, and one with another name does not get its claims",
}


def check(change: Change) -> Iterator[Finding]:
    for before, after, gone in change.shrunk:
        if is_empty(after) and after.policy.prunes and not after.policy.allows_empty:
            continue  # Nothing is pruned: the sync is refused.
        groups: dict[Outcome, list[Target]] = {}
        for target in (one for one in gone if holds_data(one.key) and not change.is_named(_ID, one.key.name)):
            outcome = change.removals.of_object(before.key, target.key)
            if outcome and outcome.fate is not Fate.KEPT:
                groups.setdefault(outcome, []).append(target)
        for outcome, targets in groups.items():
            targets.sort(key=lambda target: list(_WHAT_IS_LOST).index(target.key.kind))
            at = change.line_that_removes(before, after, targets[0])
            if not change.is_covered(_ID, at):
                yield _finding(after, at, outcome, targets)


def _finding(after: Plan, at: Location, outcome: Outcome, targets: list[Target]) -> Finding:
    titles, it = listed([target.key.title for target in targets]), "it" if len(targets) == 1 else "them"
    is_asked = outcome.fate is Fate.PENDING
    verb = "deletes" if outcome.fate is Fate.DELETED else "may delete"
    when = f"{verb} {it} {'in a sync that prunes' if is_asked else 'once this is merged'}"
    message = f"This change removes {titles}. Argo CD {when}, since {outcome.reason}. "
    message += _WHAT_IS_LOST[targets[0].key.kind]
    if any(HELM_POLICY in target.annotations for target in targets):
        message += f". {HELM_POLICY} does not stop a prune"
    keep = f"keep {it} under the same name, or first merge the annotation {SYNC_OPTIONS}: Prune=false"
    return Finding(
        Severity.NOTE if is_asked else Severity.WARNING,
        at,
        message,
        app=after.key,
        fix=f"{keep}; {how_to_allow(_ID, [target.key.name for target in targets])}",
        subject=titles,
    )
