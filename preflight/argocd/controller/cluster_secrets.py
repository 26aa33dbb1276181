"""The Secrets by which Argo CD knows its clusters."""

from __future__ import annotations

from preflight.documents.nodes import Node

CLUSTER_SECRET_LABEL = "argocd.argoproj.io/secret-type"


def is_cluster_secret(node: Node) -> bool:
    return (
        node.string_at("kind") == "Secret" and node.string_at("metadata", "labels", CLUSTER_SECRET_LABEL) == "cluster"
    )
