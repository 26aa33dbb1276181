"""Tracking by label overwrites `app.kubernetes.io/instance`."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import object_name
from preflight.analysis.helm_source import HelmSource, key_location
from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.releases import Tracking
from preflight.argocd.repo_server.tracking import INSTANCE_LABEL
from preflight.documents.nodes import Mapping, Node
from preflight.model.findings import Finding, Severity

_PATH = ("metadata", "labels", INSTANCE_LABEL)
# These select pods, whose labels Argo CD leaves alone.
_SELECT_PODS = {
    *("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob", "Pod"),
    *("Service", "PodDisruptionBudget", "NetworkPolicy", "PodMonitor", "Rollout"),
}


def check(rendered: Subject) -> Iterator[Finding]:
    name = rendered.application.name
    if rendered.environment.tracking is Tracking.ANNOTATION or UNKNOWN in name:
        return
    if rendered.environment.instance_label_key not in (None, INSTANCE_LABEL):
        return
    for source in rendered.sources:
        changed = [item for item in source.objects if item.string_at(*_PATH) not in ("", name)]
        if not changed:
            continue
        old = changed[0].string_at(*_PATH)
        selecting = next((item for item in source.objects if _selects(item, old)), None)
        label, release_name = key_location(changed[0], _PATH, "overwritten"), source.spec.get("helm", "releaseName")
        is_upstream = (
            HelmSource(rendered, source, source.helm).is_upstream(label.file) if source.helm else not source.is_local
        )
        effect = f", so {object_name(selecting)} no longer finds what it selects" if selecting else ""
        yield Finding(
            Severity.WARNING if selecting or not is_upstream else Severity.NOTE,
            release_name.location() if release_name else label,
            f'Argo CD overwrites the label {INSTANCE_LABEL}: {old} with the Application\'s name, "{name}"{effect}',
            related=(label,) * bool(release_name),
            fix="use the Application's name, or track by annotation (application.resourceTrackingMethod)",
            subject=old,
        )


def _selects(item: Mapping, value: str) -> bool:
    def is_selector(path: tuple[str | int, ...], node: Node) -> bool:
        in_map = path[-1:] == (INSTANCE_LABEL,) and "matchLabels" in path and node.string_at() == value
        return f"{INSTANCE_LABEL}={value}" in node.string_at() or (in_map and "affinity" not in path)

    return item.string_at("kind") not in _SELECT_PODS and any(is_selector(*found) for found in item.walk())
