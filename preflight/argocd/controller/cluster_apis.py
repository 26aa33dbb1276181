"""What the controller tells Helm of a cluster's APIs: each version that can be watched, and each kind in it.

Helm's own list has no kinds and lacks apiregistration.k8s.io, so with it alone some charts fall back on a removed API.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

# By the first minor version of Kubernetes 1 that serves them. 0 stands for 20 and before.
_BUILT_IN = {
    0: {
        "v1": """ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod
            PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount""",
        "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
        "apiextensions.k8s.io/v1": "CustomResourceDefinition",
        "apiregistration.k8s.io/v1": "APIService",
        "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
        "autoscaling/v1": "HorizontalPodAutoscaler",
        "batch/v1": "Job",
        "certificates.k8s.io/v1": "CertificateSigningRequest",
        "coordination.k8s.io/v1": "Lease",
        "events.k8s.io/v1": "Event",
        "networking.k8s.io/v1": "Ingress IngressClass NetworkPolicy",
        "node.k8s.io/v1": "RuntimeClass",
        "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
        "scheduling.k8s.io/v1": "PriorityClass",
        "storage.k8s.io/v1": "CSIDriver CSINode StorageClass VolumeAttachment",
    },
    21: {"batch/v1": "CronJob", "discovery.k8s.io/v1": "EndpointSlice", "policy/v1": "PodDisruptionBudget"},
    23: {"autoscaling/v2": "HorizontalPodAutoscaler"},
    24: {"storage.k8s.io/v1": "CSIStorageCapacity"},
    29: {"flowcontrol.apiserver.k8s.io/v1": "FlowSchema PriorityLevelConfiguration"},
    30: {"admissionregistration.k8s.io/v1": "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"},
    33: {"networking.k8s.io/v1": "IPAddress ServiceCIDR"},
    34: {
        "resource.k8s.io/v1": "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice",
        "storage.k8s.io/v1": "VolumeAttributesClass",
    },
}


def cluster_apis(kube_version: str, named: Sequence[str]) -> tuple[str, ...]:
    """The stable ones that every cluster of this version has, and those that the user has named."""
    minor = re.match(r"v?\d+\.(\d+)", kube_version)
    return (*_built_in(int(minor[1]) if minor else 0), *named)


@cache
def _built_in(minor: int) -> list[str]:
    served = (item for since, table in _BUILT_IN.items() if since <= minor for item in table.items())
    return sorted({name for api, kinds in served for name in (api, *(f"{api}/{kind}" for kind in kinds.split()))})
