"""What a change will do in the cluster, under the sync policy of its Application."""

from __future__ import annotations

from typing import NamedTuple

from preflight.argocd.controller import hooks, pruning
from preflight.argocd.controller.bodies import Body, annotations_of, text_at, value_at
from preflight.argocd.controller.policy import SyncPolicy
from preflight.compare.objects import FieldChange, leaves
from preflight.diff.access import growth
from preflight.diff.immutable import SIZE, fixed_field
from preflight.diff.results import Effect, Outcome
from preflight.model.keys import AppKey, ObjectKey
from preflight.snapshot.applications import RenderedApplication
from preflight.sync.plans import Plan

_WORKLOADS = {("apps", "Deployment"), ("apps", "StatefulSet"), ("apps", "DaemonSet"), ("argoproj.io", "Rollout")}
_LOST_WITH = {
    ("", "Namespace"): " All that it holds goes with it.",
    ("", "PersistentVolumeClaim"): " Its data goes with it, unless the volume is retained.",
}


class Sync(NamedTuple):
    policy: SyncPolicy
    when: str


def sync_of(plan: Plan) -> Sync:
    by_hand = "at the next manual sync" if has_policy(plan.rendered) else "at the next sync"
    return Sync(plan.policy, "on merge" if plan.policy.is_automated else by_hand)


def has_policy(rendered: RenderedApplication) -> bool:
    """Nobody has written down that of a chart, or of a root that only the config describes."""
    node = rendered.application.node
    return not rendered.key.is_chart and not (
        node.file.origin and any(node.file is root for root in rendered.environment.root_files)
    )


def of_addition(key: ObjectKey, body: Body, sync: Sync) -> Outcome:
    if outcome := _of_hook(body, sync.policy, Effect.CREATED):
        return outcome
    if access := growth(key, {}, body):
        return Outcome(Effect.ACCESS, access)
    return Outcome(Effect.CREATED, f"Created {sync.when}.")


def of_removal(key: ObjectKey, body: Body, fate: pruning.Outcome | None) -> Outcome:
    if hooks.is_hook(annotations_of(body)):
        return Outcome(Effect.UPDATED, "The hook is removed, and no longer runs.")
    outcome = of_fate(fate)
    lost = _LOST_WITH.get(key[:2], "") if outcome.effect is Effect.DELETED else ""
    return outcome._replace(sentence=outcome.sentence + lost)


def of_removal_from_chart(key: ObjectKey, body: Body, *, is_chart_left: bool) -> Outcome:
    if not is_chart_left:
        return Outcome(Effect.UPDATED, "No longer rendered here. That deletes nothing from a cluster.")
    if hooks.is_hook(annotations_of(body)):
        return of_removal(key, body, None)
    sentence = "The chart no longer has it, so a sync that prunes may delete it."
    return Outcome(Effect.DELETED, sentence + _LOST_WITH.get(key[:2], ""))


def of_fate(fate: pruning.Outcome | None) -> Outcome:
    if fate is None:
        return Outcome(
            Effect.DELETED, "No longer in git. Whether it is pruned depends on what the repository does not show."
        )
    if fate.fate is pruning.Fate.KEPT:
        return Outcome(Effect.ORPHANED, f"Stays in the cluster, since {fate.reason}.")
    if fate.fate is pruning.Fate.CONTESTED:
        return Outcome(Effect.DELETED, f"May be deleted on merge, since {fate.reason}.")
    when = "on merge" if fate.fate is pruning.Fate.DELETED else "only once somebody asks for it"
    return Outcome(Effect.DELETED, f"Deleted {when}, since {fate.reason}.")


def of_new_application(key: AppKey) -> Outcome:
    """For one that is no object of another Application."""
    by_hand = "No Application deploys its file, so it is created when somebody applies it."
    return Outcome(Effect.CREATED, "Created by its ApplicationSet." if key.parent else by_hand)


def of_destination(*sides: RenderedApplication) -> Outcome:
    """The objects may be the very same, and so show nothing of this."""
    old, new = (
        [it.application.node.string_at("spec", "destination", part) for part in ("server", "name")] for it in sides
    )
    sentence = "It gets another destination. If that is another cluster, its objects also stay in the old one."
    return Outcome(Effect.UPDATED) if old == new else Outcome(Effect.ORPHANED, sentence)


def of_changes(key: ObjectKey, old: Body, new: Body, changes: list[FieldChange], sync: Sync) -> list[Outcome]:
    """One for each change."""
    policy, when = sync
    if outcome := _of_hook(new, policy, Effect.UPDATED):
        return [outcome._replace(effect=Effect.IMAGE) if _is_image(change) else outcome for change in changes]
    method = policy.method(annotations_of(new), annotations_of(old))
    access = growth(key, old, new)

    def outcome_of(change: FieldChange) -> Outcome:
        if method.force and method.replace:
            return Outcome(Effect.RECREATED, f"Deleted and created again {when}, since it has Force and Replace.")
        if (fixed := fixed_field(key, old, new, change)) == "roleRef" and not method.replace:
            return Outcome(Effect.RECREATED, f"Deleted and created again {when}, for its new roleRef. {access}".strip())
        if fixed and method.force and not method.server_side:
            return Outcome(Effect.RECREATED, f"Deleted and created again {when}, since {fixed} cannot change.")
        if fixed:
            which = "The sync that follows the merge" if policy.is_automated else "The next sync"
            refused = "a claim shrink" if fixed == SIZE else f"{fixed} change"
            return Outcome(Effect.REFUSED, f"{which} fails, since Kubernetes does not let {refused}.")
        if access and change.path[0] in ("rules", "subjects"):
            return Outcome(Effect.ACCESS, access)
        if key[:2] in _WORKLOADS and change.path == ("spec", "replicas") and change.after == 0:
            return Outcome(Effect.STOPPED, f"All pods stop {when}.")
        if key[:2] in _WORKLOADS and change.path[:2] == ("spec", "template"):
            effect, sentence = _rollout(new, when)
            return Outcome(Effect.IMAGE if _is_image(change) else effect, sentence)
        return Outcome(Effect.IMAGE if _is_image(change) else Effect.UPDATED, f"Applied {when}.")

    outcomes = [outcome_of(change) for change in changes]
    if any(outcome.effect is Effect.REFUSED for outcome in outcomes):
        # The object is refused as a whole, so nothing else happens to it.
        return [it if it.effect is Effect.REFUSED else Outcome(Effect.UPDATED) for it in outcomes]
    return outcomes


def of_renewal(new: Body, change: FieldChange, sync: Sync) -> Outcome:
    """For a change to an object whose name changes too, because it is random or comes from the content."""
    outcome = _of_hook(new, sync.policy, Effect.UPDATED)
    sentence = outcome.sentence if outcome else f"A new one, under another name, is created {sync.when}."
    return Outcome(Effect.IMAGE if _is_image(change) else Effect.UPDATED, sentence)


def _of_hook(body: Body, policy: SyncPolicy, effect: Effect) -> Outcome | None:
    annotations = annotations_of(body)
    if not hooks.is_applied(annotations, policy.release):
        return Outcome(effect, "Argo CD never applies this hook.")
    if not hooks.is_hook(annotations):
        return None
    if hooks.sync_phases(annotations):
        return Outcome(effect, "This hook runs with the next sync, and does not start one by itself.")
    return Outcome(effect, "This hook runs when the Application is deleted.")


def _rollout(workload: Body, when: str) -> tuple[Effect, str]:
    if value_at(workload, "spec", "replicas") == 0:
        return Effect.UPDATED, f"Applied {when}. It has no pods to restart."
    if text_at(workload, "spec", "updateStrategy", "type") == "OnDelete":
        return Effect.UPDATED, f"Applied {when}, but each pod stays as it is until somebody deletes it."
    if value_at(workload, "spec", "paused") is True:
        return Effect.UPDATED, f"Applied {when}, but its pods stay as they are while it is paused."
    if text_at(workload, "spec", "strategy", "type") == "Recreate":
        return Effect.RESTART, f"All pods stop {when}, and then new ones start."
    return Effect.RESTART, f"Pods are replaced {when}."


def _is_image(change: FieldChange) -> bool:
    return any((change.path[-1], *path)[-1] == "image" and isinstance(it, str) for path, it in leaves(change.after))
