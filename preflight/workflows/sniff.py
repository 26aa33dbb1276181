"""A cheap first look, so that a repository without Argo Workflows never loads the rest of this package."""

from __future__ import annotations

import codecs
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from preflight.documents.nodes import Node

CHART_NAME = "argo-workflows"
KINDS = frozenset({"Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate", "CronWorkflow", "WorkflowEventBinding"})

# Settings that only the argo-workflows chart has, by which its values are known when nothing names the chart.
_SETTINGS = (b"mainContainer", b"instanceID", b"archiveTTL", b"metricsTTL", b"podGC", b"artifactRepository")
_WORKFLOW_WORDS = (b"argo-workflows", b"workflow-controller", b"workflowDefaults", b"workflowNamespaces")
_BESIDE_CONTROLLER = (b"initialDelay:", b"connMaxLifetime", b"nodeStatusOffLoad", b"workflowRestrictions")


def is_relevant(data: bytes) -> bool:
    """Whether a file may hold a Workflow kind, the controller, its settings or a use of its chart."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    return (
        (b"orkflow" in data and (b"argoproj.io/" in data or _has_any(data, _WORKFLOW_WORDS)))
        or _has_any(data, _SETTINGS)
        or (b"controller" in data and _has_any(data, _BESIDE_CONTROLLER))
        or b"sessionExpiry" in data
    )


def is_workflow_kind(node: Node) -> bool:
    return node.string_at("kind") in KINDS and node.string_at("apiVersion").startswith("argoproj.io/")


def workflows_in(node: Node) -> list[Node]:
    """The object itself, or the Workflows that it submits if it is a Sensor of Argo Events."""
    if node.string_at("kind") != "Sensor":
        return [node] if is_workflow_kind(node) else []
    triggers = node.items_at("spec", "triggers")
    held = (one.get("template", way, "source", "resource") for one in triggers for way in ("argoWorkflow", "k8s"))
    return [one for one in held if one and is_workflow_kind(one)]


def names_chart(source: Node) -> bool:
    """Whether a source of an Application is the published chart."""
    return (source.string_at("chart") or source.string_at("repoURL")).rstrip("/").rpartition("/")[2] == CHART_NAME and (
        bool(source.string_at("chart")) or source.string_at("repoURL").startswith("oci://")
    )


def _has_any(data: bytes, words: tuple[bytes, ...]) -> bool:
    return any(word in data for word in words)
