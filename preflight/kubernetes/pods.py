"""The Pod that a workload's controller would create."""

from __future__ import annotations

import re

from preflight.documents.nodes import KeyPath
from preflight.kubernetes.bodies import children, get, mapping, text, without_nulls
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
# The server checks these, or fills in their defaults, only in a Pod.
_CHECKED_IN_A_POD = re.compile(r'"hostNetwork": ?true|"schedulingGates"|(?:seccomp|apparmor)\.security\.')


def may_be_invalid(workload: Body, template: KeyPath, json: str) -> bool:
    """Whether the workload has Pods that the server may refuse, though it accepts the workload. `json` is its text."""
    if get(workload, "spec", "replicas") == 0 or get(workload, "spec", "suspend") is True:
        return False
    if "image.openshift.io/triggers" in json:
        return False  # OpenShift fills in an image that is left blank
    # Most versions do not validate the Pod template of a StatefulSet.
    if workload["kind"] == "StatefulSet" or _CHECKED_IN_A_POD.search(json):
        return True
    lists = (get(workload, *template, "spec", field) for field in ("containers", "initContainers"))
    images = (text(container, "image") for containers in lists for _, container in children(containers))
    return any(image != image.strip() for image in images)


def pod_of(workload: Body, template: KeyPath) -> Body:
    """Its fields keep the paths that they have below the template."""
    spec, kind = without_nulls(mapping(workload, *template, "spec")), text(workload, "kind")
    # A cluster's admission fills this in before any policy reads it.
    spec = spec | {"serviceAccountName": text(spec, "serviceAccountName") or text(spec, "serviceAccount") or "default"}
    claims = [text(claim, "metadata", "name") for _, claim in children(get(workload, "spec", "volumeClaimTemplates"))]
    claimed = {claim: {"name": claim, "persistentVolumeClaim": {"claimName": claim}} for claim in claims}
    # A claim takes the place of a volume with its name.
    volumes = [claimed.pop(text(volume, "name"), volume) for _, volume in children(spec.get("volumes"))]
    volumes += claimed.values()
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
