"""What a workload's Pod cannot start without. A sync waits for the workload, and so for these."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from preflight.argocd.controller.bodies import Body, list_at, text_at, value_at
from preflight.documents.nodes import KeyPath
from preflight.model.keys import ObjectKey

_TEMPLATE = ("spec", "template", "spec")
_AWAITED = {
    ("", "Pod"): ("spec",),
    ("batch", "Job"): _TEMPLATE,
    ("argoproj.io", "Rollout"): _TEMPLATE,
    **{("apps", kind): _TEMPLATE for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")},
}
_Reference = tuple[str, KeyPath]
_IN_VOLUME: list[_Reference] = [
    ("Secret", ("secret", "secretName")),
    ("ConfigMap", ("configMap", "name")),
    ("PersistentVolumeClaim", ("persistentVolumeClaim", "claimName")),
]
_IN_PROJECTION: list[_Reference] = [("Secret", ("secret", "name")), ("ConfigMap", ("configMap", "name"))]
_IN_CONTAINER: dict[str, list[_Reference]] = {
    "env": [("Secret", ("valueFrom", "secretKeyRef", "name")), ("ConfigMap", ("valueFrom", "configMapKeyRef", "name"))],
    "envFrom": [("Secret", ("secretRef", "name")), ("ConfigMap", ("configMapRef", "name"))],
}
_CLASSES = {"PriorityClass": "scheduling.k8s.io", "RuntimeClass": "node.k8s.io"}
# The kinds from which an operator makes a Secret, and where each may give that Secret a name other than its own.
_SECRET_MAKERS = {
    ("external-secrets.io", "ExternalSecret"): ("spec", "target", "name"),
    ("bitnami.com", "SealedSecret"): (),
    ("cert-manager.io", "Certificate"): ("spec", "secretName"),
    ("onepassword.com", "OnePasswordItem"): (),
    ("ricoberger.de", "VaultSecret"): (),
}


class Need(NamedTuple):
    key: ObjectKey
    path: KeyPath
    """The field of the workload that names it."""


def is_awaited(key: ObjectKey) -> bool:
    """A CronJob is not: it is healthy before any Pod runs."""
    return key[:2] in _AWAITED


def makes_secret(key: ObjectKey) -> bool:
    return key[:2] in _SECRET_MAKERS


def secret_of(key: ObjectKey, body: Body) -> ObjectKey | None:
    """None for an object that only adds to a Secret."""
    if text_at(body, "spec", "target", "creationPolicy") in ("Merge", "None"):
        return None
    return ObjectKey("", "Secret", key.namespace, text_at(body, *_SECRET_MAKERS[key[:2]]) or key.name)


def needs(key: ObjectKey, body: Body) -> Iterator[Need]:
    """The ServiceAccount comes first. Optional references are left out."""
    if value_at(body, "spec", "replicas") == 0 or value_at(body, "spec", "suspend") is True:
        return
    for kind, path in _references(body, _AWAITED[key[:2]]):
        name = text_at(body, *path)
        is_given = value_at(body, *path[:-1], "optional") is True or (kind, name) == ("ServiceAccount", "default")
        if name and not is_given:
            yield Need(ObjectKey(_CLASSES.get(kind, ""), kind, "" if kind in _CLASSES else key.namespace, name), path)


def _references(body: Body, pod: KeyPath) -> Iterator[_Reference]:
    def items(*path: str | int) -> Iterator[KeyPath]:
        return ((*path, index) for index in range(len(list_at(body, *path))))

    def below(item: KeyPath, references: list[_Reference]) -> Iterator[_Reference]:
        return ((kind, (*item, *path)) for kind, path in references)

    is_named = text_at(body, *pod, "serviceAccountName")
    yield "ServiceAccount", (*pod, "serviceAccountName" if is_named else "serviceAccount")
    yield "PriorityClass", (*pod, "priorityClassName")
    yield "RuntimeClass", (*pod, "runtimeClassName")
    containers = [*items(*pod, "initContainers"), *items(*pod, "containers")]
    # The kubelet leaves out a volume that no container uses.
    mounts = (item for one in containers for field in ("volumeMounts", "volumeDevices") for item in items(*one, field))
    used = {text_at(body, *mount, "name") for mount in mounts}
    for volume in (one for one in items(*pod, "volumes") if text_at(body, *one, "name") in used):
        yield from below(volume, _IN_VOLUME)
        for source in items(*volume, "projected", "sources"):
            yield from below(source, _IN_PROJECTION)
    for container in containers:
        for field, references in _IN_CONTAINER.items():
            for item in items(*container, field):
                yield from below(item, references)
