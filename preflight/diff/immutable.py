"""Fields that Kubernetes does not let change. This words the diff; `check` asks a real API server for its verdict."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

from preflight.argocd.controller.bodies import Body, value_at
from preflight.compare.objects import FieldChange
from preflight.model.keys import ObjectKey

RBAC = "rbac.authorization.k8s.io"
_ASSIGNED = object()
"""As a default: the cluster chooses a value, and keeps it when the manifest no longer has one."""


class Fixed(NamedTuple):
    group: str
    kind: str
    path: str
    default: object = None
    only_if_marked: bool = False
    """Only in an object that has `immutable: true`."""


FIXED = (
    *(Fixed("apps", kind, "spec.selector") for kind in ("Deployment", "ReplicaSet", "DaemonSet", "StatefulSet")),
    Fixed("apps", "StatefulSet", "spec.volumeClaimTemplates"),
    Fixed("apps", "StatefulSet", "spec.serviceName"),
    Fixed("apps", "StatefulSet", "spec.podManagementPolicy", "OrderedReady"),
    Fixed("batch", "Job", "spec.template"),
    Fixed("batch", "Job", "spec.completionMode", "NonIndexed"),
    Fixed("", "Service", "spec.clusterIP", _ASSIGNED),
    Fixed("", "PersistentVolumeClaim", "spec.accessModes"),
    Fixed("", "PersistentVolumeClaim", "spec.storageClassName", _ASSIGNED),
    Fixed("", "PersistentVolumeClaim", "spec.volumeMode", "Filesystem"),
    Fixed("", "Secret", "type", "Opaque"),
    Fixed("", "Secret", "data", only_if_marked=True),
    Fixed("", "Secret", "stringData", only_if_marked=True),
    Fixed("", "ConfigMap", "data", only_if_marked=True),
    *(Fixed(RBAC, kind, "roleRef") for kind in ("RoleBinding", "ClusterRoleBinding")),
    Fixed("storage.k8s.io", "StorageClass", "provisioner"),
    Fixed("storage.k8s.io", "StorageClass", "parameters"),
    Fixed("storage.k8s.io", "StorageClass", "reclaimPolicy", "Delete"),
    Fixed("storage.k8s.io", "StorageClass", "volumeBindingMode", "Immediate"),
    Fixed("scheduling.k8s.io", "PriorityClass", "value"),
    Fixed("networking.k8s.io", "IngressClass", "spec.controller"),
)
SIZE = "spec.resources.requests.storage"
"""Of a claim. It may only grow."""
_OF_A_CONTAINER = ("args", "command", "env", "envFrom")
_IMPLIED = {
    "apiVersion": ("v1",),
    "kind": ("PersistentVolumeClaim",),
    "apiGroup": (RBAC,),
    "volumeMode": ("Filesystem",),
    "protocol": ("TCP",),
    "dnsPolicy": ("ClusterFirst",),
    "imagePullPolicy": ("IfNotPresent", "Always"),
    "terminationGracePeriodSeconds": (30,),
}
"""What the server may fill in below those fields, so that writing it out, or leaving it out, is no sure change."""


def fixed_field(key: ObjectKey, old: Body, new: Body, change: FieldChange) -> str | None:
    """The field that cannot change, if `change` changes one."""
    for row in (row for row in FIXED if row[:2] == key[:2]):
        path = tuple(row.path.split("."))
        if change.path[: len(path)] != path[: len(change.path)] or (row.only_if_marked and not old.get("immutable")):
            continue
        before, after = (_essence(value_at(body, *path)) or row.default for body in (old, new))
        # Whether a default class is the one that is now named, only the cluster knows.
        is_unsure = after is _ASSIGNED or (before is _ASSIGNED and after != "None")
        if before != after and not is_unsure:
            return row.path
    if key[:2] == ("", "Pod") and len(change.path) > 3 and change.path[:2] == ("spec", "containers"):
        return f"a Pod's {change.path[3]}" if change.path[3] in _OF_A_CONTAINER else None
    if key[:2] == ("", "PersistentVolumeClaim") and change.path == tuple(SIZE.split(".")):
        before, after = _bytes(change.before), _bytes(change.after)
        return SIZE if before and after and after < before else None
    return None


def _bytes(quantity: object) -> float | None:
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?)(?:([KMGTPEk])(i?))?", str(quantity))):
        return None
    power = "KMGTPE".index(match[2].upper()) + 1 if match[2] else 0
    return float(match[1]) * math.pow(1024 if match[3] else 1000, power)


def _essence(value: Any) -> Any:
    if isinstance(value, dict):
        fields = ((name, _essence(item)) for name, item in value.items() if item not in _IMPLIED.get(name, ()))
        return {name: item for name, item in fields if item not in (None, {}, [])}
    return [_essence(item) for item in value] if isinstance(value, list) else value
