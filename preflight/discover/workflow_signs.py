"""A cheap first look, so that a repository without Argo Workflows never loads what checks them."""

from __future__ import annotations

import codecs
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from preflight.documents.nodes import Node
    from preflight.snapshot.applications import RenderedApplication, RenderedSource

CHART_NAME = "argo-workflows"
KINDS = frozenset({"Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate", "CronWorkflow", "WorkflowEventBinding"})

_WORKFLOW_WORDS = (b"argoproj.io/", b"argo-workflows", b"workflow-controller", b"workflowDefaults")
# Keys by which the chart's values are known when nothing names the chart. Each search is a pass over every file.
_KEYS = (b"mainContainer", b"artifactRepository", b"sessionExpiry")
_CONTROLLER_KEYS = (
    *(b"instanceID", b"archiveTTL", b"metricsTTL", b"podGCDeleteDelayDuration", b"podGCGracePeriodSeconds"),
    *(b"initialDelay", b"connMaxLifetime", b"nodeStatusOffLoad", b"workflowRestrictions", b"workflowNamespaces"),
)
_NAMES_CONTROLLER = re.compile("workflow-controller|workflowDefaults")
_DEFINITION = re.compile(rb"(?>(?:#.*\n|---\r?\n)*)apiVersion: \S+\r?\nkind: CustomResourceDefinition\r?\n")


def is_relevant(data: bytes) -> bool:
    """Whether a file may hold a Workflow kind, the controller, its settings or a use of its chart."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    # Such files are most of the bytes in many chart repositories.
    if (definition := _DEFINITION.match(data)) and data.find(b"\n---", definition.end() - 1) < 0:
        return False
    if b"orkflow" in data and any(word in data for word in _WORKFLOW_WORDS):
        # Bitnami's chart of the same name has other values.
        return b"repository: bitnami/argo-workflow" not in data or b"argoproj.io/v1alpha1" in data
    return _has_key(data, _KEYS) or (_has_key(data, (b"controller",)) and _has_key(data, _CONTROLLER_KEYS))


def concerns(rendered: RenderedApplication) -> bool:
    """Whether an Application may deploy a Workflow kind, the controller or its settings."""
    if any(map(names_chart, rendered.application.sources)):
        return True
    for key, _, text, *_ in rendered.resources:
        if key.group == "argoproj.io" and (key.kind in KINDS or (key.kind == "Sensor" and "orkflow" in text)):
            return True
        if key.kind in ("ConfigMap", "Deployment") and (
            _NAMES_CONTROLLER.search(text) or _has_key(text.encode(), _KEYS)
        ):
            return True
    return False


def may_hold_config(source: RenderedSource) -> bool:
    """The controller's ConfigMap may have any name, and lie among the plain manifests of another Application."""
    return bool(source.manifest_paths) and any(one.key.kind == "ConfigMap" for one in source.resources)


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


def _has_key(data: bytes, keys: tuple[bytes, ...]) -> bool:
    return any(key in data and re.search(key + rb"""["']? *:""", data) for key in keys)
