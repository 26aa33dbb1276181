"""The kinds that Argo CD is set to leave alone. It never applies or prunes an object of one."""

from __future__ import annotations

from typing import NamedTuple

from preflight.argocd.globs.dialects import gobwas_match
from preflight.argocd.releases import Feature, Release
from preflight.documents.nodes import Node


class KindFilter(NamedTuple):
    """An empty list matches everything."""

    groups: tuple[str, ...]
    kinds: tuple[str, ...] = ()
    clusters: tuple[str, ...] = ()

    def has_kind(self, group: str, kind: str) -> bool:
        is_named = not self.kinds or "*" in self.kinds or kind in self.kinds
        return is_named and (not self.groups or any(gobwas_match(pattern, group) for pattern in self.groups))

    def has_cluster(self, server: str) -> bool:
        return not self.clusters or any(gobwas_match(pattern, server) for pattern in self.clusters)


ALWAYS_EXCLUDED = (
    KindFilter(("events.k8s.io", "metrics.k8s.io")),
    KindFilter(("",), ("Event",)),
    KindFilter(("coordination.k8s.io",), ("Lease",)),
)
# The stock list also has kinds that only controllers write.
_STOCK = (
    KindFilter(("", "discovery.k8s.io"), ("Endpoints", "EndpointSlice")),
    KindFilter(("certificates.k8s.io",), ("CertificateSigningRequest",)),
    KindFilter(("cert-manager.io",), ("CertificateRequest",)),
    KindFilter(("cilium.io",), ("CiliumIdentity", "CiliumEndpoint", "CiliumEndpointSlice")),
)


class Exclusions(NamedTuple):
    excluded: tuple[KindFilter, ...] = ()
    included: tuple[KindFilter, ...] = ()

    def excludes(self, group: str, kind: str, server: str) -> bool:
        if any(one.has_kind(group, kind) and one.has_cluster(server) for one in (*ALWAYS_EXCLUDED, *self.excluded)):
            return True
        lists = [one for one in self.included if one.has_cluster(server)]
        return bool(lists) and not any(one.has_kind(group, kind) for one in lists)


def stock_exclusions(release: Release) -> tuple[KindFilter, ...]:
    """What the argocd-cm of the install manifests, and of the Helm chart, excludes."""
    return _STOCK if release.has(Feature.STOCK_EXCLUSIONS) else ()


def kind_filters(items: list[Node]) -> tuple[KindFilter, ...]:
    """Reads the items of `resource.exclusions` or `resource.inclusions`."""
    return tuple(
        KindFilter(*(tuple(one.string_at() for one in item.items_at(f)) for f in ("apiGroups", "kinds", "clusters")))
        for item in items
    )
