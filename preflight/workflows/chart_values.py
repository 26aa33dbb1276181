"""What the argo-workflows chart makes of its values, for when it cannot be rendered and to find the user's lines."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, node_from
from preflight.documents.parse import parse_yaml
from preflight.model.files import Location, SourceFile
from preflight.workflows.controllers import Controller, Site, text_of, turns_tags_off
from preflight.workflows.versions import (
    CHART_ALWAYS_HAS_ARTIFACTS,
    CHART_DROPS_RUNTIME_EXECUTOR,
    CHART_HAS_SSO_SWITCH,
    CHART_PASSES_SINCE,
    CHART_TEMPLATES_GCS_AND_AZURE,
    UNKNOWN_VERSION,
    Span,
    Version,
    span_of_tag,
)

_COPIED_FROM_CONTROLLER = (
    *("workflowDefaults", "persistence", "synchronization", "workflowRestrictions", "links", "columns"),
    *("retentionPolicy", "resourceRateLimit", "kubeConfig", "failedPodRestart", "podGCGracePeriodSeconds"),
    *("initialDelay", "podGCDeleteDelayDuration"),
)
_UNQUOTED = ("initialDelay", "podGCDeleteDelayDuration", "metricsTTL")
_CONTAINER_KEYS = {
    "mainContainer": ("env", "envFrom", "resources", "securityContext"),
    "executor": ("env", "args", "resources", "securityContext"),
}
_TEMPLATED = [("extraObjects",), ("controller", "extraInitContainers"), ("server", "extraInitContainers")]
_TEMPLATED_LATER = [
    *(("artifactRepository", key) for key in ("gcs", "azure")),
    *(("artifactRepository", "s3", key) for key in ("bucket", "endpoint", "region")),
]
_OWN_KEYS = [
    *(("controller", key) for key in ("workflowDefaults", "workflowNamespaces", "workflowRestrictions")),
    *(("controller", key) for key in ("podGCDeleteDelayDuration", "podGCGracePeriodSeconds")),
    *(("controller", "persistence", key) for key in ("archiveTTL", "connectionPool", "nodeStatusOffLoad")),
    *(("artifactRepository", key) for key in ("s3", "gcs", "azure", "archiveLogs")),
    ("controller", "instanceID", "enabled"),
    ("controller", "metricsConfig", "metricsTTL"),
    ("controller", "telemetryConfig", "metricsTTL"),
    ("server", "sso", "sessionExpiry"),
    ("mainContainer", "env"),
    ("mainContainer", "envFrom"),
]


class ChartUse(NamedTuple):
    """A reference to the chart."""

    version: Version | None = None
    app_versions: Span = UNKNOWN_VERSION
    written_at: Location | None = None

    def is_before(self, version: Version) -> bool:
        return self.version is not None and self.version < version

    def passes(self, *path: str) -> bool:
        return not any(self.is_before(Version.of(CHART_PASSES_SINCE.get(key, "0.0.0"))) for key in path)


def is_bitnami_values(node: Node) -> bool:
    """Bitnami's chart of the same name takes other values."""
    return node.get("global", "imageRegistry") is not None


def looks_like_values(node: Node, *, is_named: bool) -> bool:
    """Whether it has settings that only this chart knows. Less will do under the chart's name."""
    # Other charts have a `mainContainer` too, with an image in it, and an `initialDelay` that counts seconds.
    if node.get("mainContainer", "image") or is_bitnami_values(node):
        return False
    if is_named and any(map(node.get, ("controller", "images", "mainContainer", "extraObjects"))):
        return True
    return bool(node.string_at("controller", "initialDelay")) or any(node.get(*path) for path in _OWN_KEYS)


def controller_from_values(values: Node, chart: ChartUse, site: Site, release: str, *, is_whole: bool) -> Controller:
    controller = Controller(site, None, chart.app_versions, chart.written_at, is_whole)
    for tag in (values.get("images", "tag"), values.get("controller", "image", "tag")):
        if tag and text_of(tag):
            controller.versions, controller.version_at = span_of_tag(text_of(tag)), tag.location()
    if text_of(values.get("controller", "configMap", "create")).lower() != "false":
        controller.config = _config(values, chart, release)
    uses_release = all(values.is_true("controller", "instanceID", key) for key in ("enabled", "useReleaseName"))
    controller.instance_id_unknown = uses_release and not release
    controller.expression_tags = not turns_tags_off(values.items_at("controller", "extraEnv"))
    controller.only_namespace = site.namespace if values.is_true("singleNamespace") else ""
    templated = _TEMPLATED + ([] if chart.is_before(CHART_TEMPLATES_GCS_AND_AZURE) else _TEMPLATED_LATER)
    controller.templated_values = [node for path in templated if (node := values.get(*path))]
    controller.dropped_values = list(_dropped(values)) if controller.config else []
    return controller


def _dropped(values: Node) -> Iterator[tuple[str, Node]]:
    for name, entry in values.entries_at("mainContainer").items():
        if name not in (*_CONTAINER_KEYS["mainContainer"], "imagePullPolicy") and _is_set(entry.value):
            yield f"mainContainer.{name}", entry.key
    grace = values.entries_at("controller").get("podGCGracePeriodSeconds")
    if grace and grace.value.plain() == 0:
        yield "controller.podGCGracePeriodSeconds", grace.key


def _config(values: Node, chart: ChartUse, release: str) -> Mapping:
    config = Mapping(values.file, values.start, values.end, {})
    for source, target in _passed_on(values, chart):
        if chart.passes(*source):
            _copy(values, source, config, *target, unquoted=source[-1] in _UNQUOTED)
    if values.is_true("controller", "instanceID", "enabled"):
        switch = values.entries_at("controller", "instanceID").get("useReleaseName")
        if switch and switch.value.is_true():
            config.entries["instanceID"] = Entry(switch.key, node_from(release, switch.value))
        else:
            _copy(values, ("controller", "instanceID", "explicitID"), config, "instanceID")
    return config


def _passed_on(values: Node, chart: ChartUse) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Paths in the values, each with its path in the config."""
    prefixed: list[tuple[str, ...]] = [("controller", key) for key in _COPIED_FROM_CONTROLLER]
    if chart.is_before(CHART_DROPS_RUNTIME_EXECUTOR):
        prefixed.append(("controller", "containerRuntimeExecutor"))
    for key in ("metricsConfig", "telemetryConfig"):
        if values.is_true("controller", key, "enabled"):
            prefixed.append(("controller", key, "metricsTTL"))
    if values.is_true("server", "sso", "enabled") or chart.is_before(CHART_HAS_SSO_SWITCH):
        prefixed.append(("server", "sso", "sessionExpiry"))
    same: list[tuple[str, ...]] = [(name, key) for name, keys in _CONTAINER_KEYS.items() for key in keys]
    if values.is_true("useDefaultArtifactRepo") or not chart.is_before(CHART_ALWAYS_HAS_ARTIFACTS):
        same.append(("artifactRepository", "s3", "keyFormat"))
        same += _TEMPLATED_LATER if chart.is_before(CHART_TEMPLATES_GCS_AND_AZURE) else []
    yield from ((path, path[1:]) for path in prefixed)
    yield from ((path, path) for path in same)
    for key in values.entries_at("customArtifactRepository"):
        yield ("customArtifactRepository", key), ("artifactRepository", key)


def _copy(values: Node, source: tuple[str, ...], config: Mapping, *target: str, unquoted: bool = False) -> None:
    node, key = values.get(*source), values.key_at(*source)
    if node is None or key is None or not _is_set(node):
        return
    for step in target[:-1]:
        parent = config.entries.setdefault(step, Entry(key, Mapping(key.file, key.start, key.end, {}))).value
        assert isinstance(parent, Mapping)
        config = parent
    config.entries[target[-1]] = Entry(key, _printed_bare(node) if unquoted else node)


def _is_set(node: Node) -> bool:
    """What Helm's `with` takes for true."""
    return bool(node.value) if isinstance(node, Scalar) else any(True for _ in node.children())


def _printed_bare(node: Node) -> Node:
    """A string that a template prints without quotes is typed anew: "30" comes out as a number."""
    if not isinstance(node, Scalar) or not node.style:
        return node
    try:
        read = parse_yaml(SourceFile("", node.text.encode(errors="replace"))).root
    except DecodeError:
        return node
    if not isinstance(read, Scalar) or isinstance(read.value, str):
        return node
    return Scalar(node.file, node.start, node.end, read.value, node.text, node.style)
