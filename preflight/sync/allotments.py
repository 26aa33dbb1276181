"""What only one object of a cluster can have: a node port, a cluster IP, or the place of the default PriorityClass."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from preflight.argocd.controller.bodies import Body, list_at, text_at, value_at
from preflight.documents.nodes import KeyPath
from preflight.snapshot.resources import Resource

NODE_PORT, CLUSTER_IP, DEFAULT_CLASS = "node port", "cluster IP", "globalDefault"
_ASKS = re.compile(r'[nN]odePort": ?[1-9]|"clusterIPs?": ?\[?"[\da-f]')
_ADDRESS = re.compile(r"\d+(\.\d+){3}|[\da-f]*:[\da-f:]+")


class Allotment(NamedTuple):
    what: str
    value: str


def allotments(resource: Resource) -> dict[Allotment, KeyPath]:
    """Each with the first field that asks for it."""
    kind = resource.key[:2]
    if kind == ("", "Service") and _ASKS.search(resource.json):
        return dict(reversed(list(_of_service(resource.body))))
    if kind == ("scheduling.k8s.io", "PriorityClass") and resource.body.get(DEFAULT_CLASS) is True:
        return {Allotment(DEFAULT_CLASS, "true"): (DEFAULT_CLASS,)}
    return {}


def _of_service(body: Body) -> Iterator[tuple[Allotment, KeyPath]]:
    def indexes(field: str) -> range:
        return range(len(list_at(body, "spec", field)))

    kind = text_at(body, "spec", "type")
    # A node port is taken for every protocol at once.
    ports: list[KeyPath] = [("spec", "ports", index, "nodePort") for index in indexes("ports")]
    for path in [*ports, ("spec", "healthCheckNodePort")] if kind in ("NodePort", "LoadBalancer") else ():
        if isinstance(port := value_at(body, *path), int) and port:
            yield Allotment(NODE_PORT, str(port)), path
    addresses: list[KeyPath] = [("spec", "clusterIPs", index) for index in indexes("clusterIPs")]
    for path in [("spec", "clusterIP"), *addresses] if kind != "ExternalName" else ():
        if _ADDRESS.fullmatch(address := text_at(body, *path)):
            yield Allotment(CLUSTER_IP, address), path
