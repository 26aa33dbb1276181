"""What becomes of an object that git no longer holds, and of the objects of an Application that is deleted."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from preflight.argocd.controller import hooks
from preflight.argocd.controller.bodies import Annotations, words
from preflight.argocd.controller.policy import SyncPolicy
from preflight.argocd.controller.tasks import CRD
from preflight.documents.nodes import Node
from preflight.model.keys import ObjectKey

FINALIZER = "resources-finalizer.argocd.argoproj.io"
_CASCADING = (FINALIZER, f"{FINALIZER}/foreground", f"{FINALIZER}/background")
HELM_POLICY = "helm.sh/resource-policy"


class Fate(Enum):
    DELETED = auto()  # as soon as the change is merged
    CONTESTED = auto()  # the same, unless another Application takes it over first
    PENDING = auto()  # as soon as somebody prunes, confirms or deletes
    KEPT = auto()


class Outcome(NamedTuple):
    fate: Fate
    reason: str
    """A clause that can follow "since"."""


def when_removed(policy: SyncPolicy, key: ObjectKey, live: Annotations, owner: str) -> Outcome:
    """The policy is that after the change. The annotations are those before it, since they are the live ones."""
    if key[:2] == CRD:
        return Outcome(Fate.KEPT, "Argo CD never prunes a CRD")
    if hooks.is_hook(live):
        return Outcome(Fate.KEPT, "Argo CD does not prune hooks")
    protection = policy.protection("Prune", live)
    if protection == "false":
        return Outcome(Fate.KEPT, "it has Prune=false")
    if not policy.prunes:
        return Outcome(Fate.PENDING, f"{owner} does not prune automatically")
    if protection == "confirm":
        return Outcome(Fate.PENDING, "it has Prune=confirm")
    return Outcome(Fate.DELETED, f"{owner} prunes automatically")


def cascades(application: Node) -> bool:
    """Whether deleting the Application deletes what it deployed."""
    return any(item.string_at() in _CASCADING for item in application.items_at("metadata", "finalizers"))


def when_owner_is_deleted(application: Node, policy: SyncPolicy, key: ObjectKey, live: Annotations) -> Outcome:
    """Unlike a prune, this respects Helm's `keep`, and does not respect `Prune=false`."""
    if not cascades(application):
        return Outcome(Fate.KEPT, "the Application has no resources finalizer")
    if key[:2] == CRD:
        return Outcome(Fate.KEPT, "Argo CD never deletes a CRD")
    if "keep" in words(live, HELM_POLICY):
        return Outcome(Fate.KEPT, f"it has {HELM_POLICY}: keep")
    if protection := policy.protection("Delete", live):
        return Outcome(Fate.KEPT if protection == "false" else Fate.PENDING, f"it has Delete={protection}")
    return Outcome(Fate.DELETED, "the Application has the resources finalizer")


def policy_of(application_set: Node, controller_policy: str, allows_override: bool) -> str:
    """The last two are the flags of the ApplicationSet controller."""
    own = application_set.string_at("spec", "syncPolicy", "applicationsSync") if allows_override else ""
    return own or controller_policy


def when_no_longer_generated(application_set: Node, controller_policy: str, allows_override: bool) -> Outcome:
    if (policy := policy_of(application_set, controller_policy, allows_override)) in ("create-only", "create-update"):
        return Outcome(Fate.KEPT, f"its ApplicationSet has the policy {policy}")
    return Outcome(Fate.DELETED, "an ApplicationSet deletes what it no longer generates")
