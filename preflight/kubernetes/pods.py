"""The Pod that a workload's controller would create."""

from __future__ import annotations

from preflight.documents.nodes import KeyPath
from preflight.kubernetes.bodies import children, get, mapping, text
from preflight.kubernetes.client import Body

_TEMPLATE = ("spec", "template")
TEMPLATES: dict[tuple[str, str], KeyPath] = {
    ("", "ReplicationController"): _TEMPLATE,
    ("apps", "DaemonSet"): _TEMPLATE,
    ("apps", "Deployment"): _TEMPLATE,
    ("apps", "ReplicaSet"): _TEMPLATE,
    ("apps", "StatefulSet"): _TEMPLATE,
    ("batch", "CronJob"): ("spec", "jobTemplate", *_TEMPLATE),
    ("batch", "Job"): _TEMPLATE,
}
_OWNERS = {"Deployment": "ReplicaSet", "CronJob": "Job"}


def pod_of(workload: Body, template: KeyPath) -> Body:
    """Its fields keep the paths that they have below the template."""
    spec, kind = mapping(workload, *template, "spec"), text(workload, "kind")
    # A cluster's admission fills this in before any policy reads it.
    spec = spec | {"serviceAccountName": text(spec, "serviceAccountName") or text(spec, "serviceAccount") or "default"}
    claims = [text(claim, "metadata", "name") for _, claim in children(get(workload, "spec", "volumeClaimTemplates"))]
    volumes = [volume for _, volume in children(spec.get("volumes"))]
    for claim in claims:
        if all(text(volume, "name") != claim for volume in volumes):
            volumes.append({"name": claim, "persistentVolumeClaim": {"claimName": claim}})
    given = mapping(workload, *template, "metadata")
    metadata: Body = {key: given[key] for key in ("labels", "annotations") if key in given}
    metadata["name"] = text(workload, "metadata", "name") or "pod"
    owner = {"apiVersion": text(workload, "apiVersion"), "kind": _OWNERS.get(kind, kind), "name": metadata["name"]}
    metadata["ownerReferences"] = [owner | {"uid": "0", "controller": True}]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata,
        "spec": spec | {"volumes": volumes} if volumes else spec,
    }
