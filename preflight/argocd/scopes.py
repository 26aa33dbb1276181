"""Which namespace an object ends up in."""

from __future__ import annotations

from preflight.argocd.repo_server.tracking import group_version_kind
from preflight.documents.nodes import Node
from preflight.model.keys import ObjectKey

_KINDS_BY_GROUP = {
    "": "Namespace Node PersistentVolume ComponentStatus",
    "admissionregistration.k8s.io": "MutatingWebhookConfiguration ValidatingWebhookConfiguration "
    "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
    "apiextensions.k8s.io": "CustomResourceDefinition",
    "apiregistration.k8s.io": "APIService",
    "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle",
    "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
    "networking.k8s.io": "IngressClass IPAddress ServiceCIDR",
    "node.k8s.io": "RuntimeClass",
    "policy": "PodSecurityPolicy",
    "rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding",
    "resource.k8s.io": "DeviceClass ResourceSlice",
    "scheduling.k8s.io": "PriorityClass",
    "storage.k8s.io": "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
}
BUILT_IN_CLUSTER_KINDS = frozenset((group, kind) for group, kinds in _KINDS_BY_GROUP.items() for kind in kinds.split())


def object_key(item: Node, default_namespace: str) -> ObjectKey:
    """Only a CRD says whether a custom resource has a namespace, so here each is taken to have one."""
    group, _, kind = group_version_kind(item)
    namespace = item.string_at("metadata", "namespace") or default_namespace
    has_namespace = (group, kind) not in BUILT_IN_CLUSTER_KINDS
    return ObjectKey(group, kind, namespace if has_namespace else "", item.string_at("metadata", "name"))
