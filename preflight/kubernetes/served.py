"""Kinds and versions that the server does not serve, and when Kubernetes removed the ones that it once had."""

from __future__ import annotations

from preflight.kubernetes.bodies import load, text
from preflight.kubernetes.client import Body, Client
from preflight.kubernetes.questions import Answer, Cause, Effect, Fault, Question
from preflight.kubernetes.surroundings import served_versions
from preflight.model.words import closest

# The first minor version of Kubernetes 1 without each, by its deprecation guide. A kind may differ from its version.
_REMOVED = {
    16: "apps/v1beta1 apps/v1beta2 extensions/v1beta1",
    22: """extensions/v1beta1/Ingress admissionregistration.k8s.io/v1beta1/MutatingWebhookConfiguration
        admissionregistration.k8s.io/v1beta1/ValidatingWebhookConfiguration apiextensions.k8s.io/v1beta1
        apiregistration.k8s.io/v1beta1 certificates.k8s.io/v1beta1/CertificateSigningRequest
        coordination.k8s.io/v1beta1/Lease networking.k8s.io/v1beta1/Ingress networking.k8s.io/v1beta1/IngressClass
        rbac.authorization.k8s.io/v1beta1 scheduling.k8s.io/v1beta1/PriorityClass storage.k8s.io/v1beta1/CSIDriver
        storage.k8s.io/v1beta1/CSINode storage.k8s.io/v1beta1/StorageClass storage.k8s.io/v1beta1/VolumeAttachment""",
    25: """autoscaling/v2beta1 batch/v1beta1 discovery.k8s.io/v1beta1 events.k8s.io/v1beta1 node.k8s.io/v1beta1
        policy/v1beta1""",
    26: "autoscaling/v2beta2 flowcontrol.apiserver.k8s.io/v1beta1",
    27: "storage.k8s.io/v1beta1/CSIStorageCapacity",
    29: "flowcontrol.apiserver.k8s.io/v1beta2",
    32: "flowcontrol.apiserver.k8s.io/v1beta3",
}
_REMOVED_IN = {name: minor for minor, names in _REMOVED.items() for name in names.split()}
# Old versions whose Go types Argo CD still has, with today's fields. Its health checks refuse those of apps.
_ALIKE = {
    "batch/v1beta1": "CronJob",
    "policy/v1beta1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1alpha1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "rbac.authorization.k8s.io/v1beta1": "ClusterRole ClusterRoleBinding Role RoleBinding",
}


def removed_in(api_version: str, kind: str) -> int | None:
    return _REMOVED_IN.get(f"{api_version}/{kind}") or _REMOVED_IN.get(api_version)


def is_only_converted(question: Question) -> bool:
    """Whether the diff sees no change, since only the version changes, to an old one that Argo CD can convert to."""
    manifest, body = question.manifest, load(question.manifest.json)
    if not question.live or manifest.server_side or manifest.server_side_diff:
        return False
    is_known = text(body, "kind") in _ALIKE.get(text(body, "apiVersion"), "").split()
    return is_known and load(question.live.json) | {"apiVersion": body["apiVersion"]} == body


def not_served(client: Client, body: Body, namespace: str, crd: Body) -> Answer:
    """The hint is an API version that does serve the kind, or else a kind that may be meant."""
    api_version, kind = text(body, "apiVersion"), text(body, "kind")
    group, _, version = api_version.rpartition("/")
    own = [other for other in client.api_versions() if other.rpartition("/")[0] == group]
    if crd:
        serving = [f"{group}/{other}" for other in served_versions(crd)]
        if api_version in serving or not serving:  # the CRD itself is refused
            return Answer(is_validated=False)
    elif own or "." not in group:  # the group of a CRD must have a dot
        serving = [other for other in (*own, *client.api_versions()) if kind in client.endpoints(other)]
    else:
        return Answer(is_validated=False)
    name, where = f"{group}/{kind}", f"for requested resource {namespace}/{text(body, 'metadata', 'name')}"
    found_group, _, found = "".join(serving[:1]).rpartition("/")
    if serving and found_group == group:
        error = f'version "{version}" of {name} {where}. Version "{found}" of {name} is installed'
    else:
        error = f'{name} {where}. Make sure the "{kind}" CRD is installed'
    error = f"The Kubernetes API could not find {error} on the destination cluster."
    kinds = [known for other in own for known in client.endpoints(other)]
    meant = None if serving or removed_in(api_version, kind) else closest(kind, kinds, 0.85)
    path = ("kind",) if meant else ("apiVersion",)
    return Answer((Fault(Effect.REFUSED, Cause.NOT_SERVED, (path,), "", error, meant or "".join(serving[:1])),))
