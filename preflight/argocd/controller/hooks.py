"""How the controller reads hook annotations, its own and Helm's. Each function takes an object or its annotations."""

from __future__ import annotations

from preflight.argocd.controller.bodies import Annotations, words
from preflight.argocd.releases import Feature, Release
from preflight.documents.nodes import Node

ARGOCD_HOOK = "argocd.argoproj.io/hook"
HELM_HOOK = "helm.sh/hook"
PHASES = ("PreSync", "Sync", "PostSync", "SyncFail", "Skip")
HELM_PHASES = {
    "pre-install": "PreSync",
    "pre-upgrade": "PreSync",
    "post-install": "PostSync",
    "post-upgrade": "PostSync",
}
HELM_TESTS = ("test", "test-success", "test-failure")
_ON_DELETION = {
    Feature.PRE_DELETE_HOOKS: ("PreDelete", "pre-delete"),
    Feature.POST_DELETE_HOOKS: ("PostDelete", "post-delete"),
}


def _annotations(item: Node | Annotations) -> Annotations:
    if not isinstance(item, Node):
        return item
    return {name: entry.value.string_at() for name, entry in item.entries_at("metadata", "annotations").items()}


def listed(item: Node | Annotations, annotation: str) -> list[str]:
    return words(_annotations(item), annotation)


def is_hook(item: Node | Annotations) -> bool:
    annotations = _annotations(item)
    if ARGOCD_HOOK in annotations:
        return listed(annotations, ARGOCD_HOOK) != ["Skip"]
    return annotations.get(HELM_HOOK, "crd-install") != "crd-install"


def sync_phases(item: Node | Annotations) -> set[str]:
    """Helm's events count only if Argo CD's own annotation names no phase."""
    own = {word for word in listed(item, ARGOCD_HOOK) if word in PHASES}
    return own or {HELM_PHASES[word] for word in listed(item, HELM_HOOK) if word in HELM_PHASES}


def deletion_events(release: Release) -> list[str]:
    return [name for feature, names in _ON_DELETION.items() if release.has(feature) for name in names]


def is_applied(item: Node | Annotations, release: Release) -> bool:
    """Whether the controller ever sends the object to the cluster."""
    if not is_hook(item):
        return sync_phases(item) != {"Skip"}
    events = {*listed(item, ARGOCD_HOOK), *listed(item, HELM_HOOK)}
    return bool(sync_phases(item)) or not events.isdisjoint(deletion_events(release))
