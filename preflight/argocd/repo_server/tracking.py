"""What the repo-server does with decoded objects: it flattens lists, and marks each object as the Application's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.argocd.failures import Cause, Failed, Failure
from preflight.argocd.releases import Feature, Release, Tracking
from preflight.documents.errors import LEFT_OUT
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence, is_null
from preflight.documents.scalars import INT64_MAX, go_number, go_quoted

INSTANCE_LABEL = "app.kubernetes.io/instance"
_MAP = "map[string]interface {}"


def flatten(objects: Iterable[Mapping]) -> list[Mapping]:
    flat: list[Mapping] = []
    for candidate in objects:
        items = candidate.get("items")
        if isinstance(items, Sequence):
            for item in items.items:
                if not isinstance(item, Mapping):
                    raise Failed(Cause.LIST_ITEM, f"items member is not an object: {_MAP}", item)
                flat.append(item)
        elif items is None or not is_null(items) or "spec" in candidate.entries or "status" in candidate.entries:
            flat.append(candidate)
    return flat


def tracking_errors(objects: Iterable[Mapping], release: Release, tracking: Tracking) -> Iterator[Failure]:
    """The map that takes the mark must hold only strings. Argo CD stops at the first of these."""
    for item in objects:
        group, version, kind = group_version_kind(item)
        if (group, kind) == ("apiextensions.k8s.io", "CustomResourceDefinition"):
            continue
        for field in ("annotations",) * (tracking != Tracking.LABEL) + ("labels",) * (tracking != Tracking.ANNOTATION):
            for problem, node in _not_strings(item, field, release):
                namespace, name = item.string_at("metadata", "namespace"), item.string_at("metadata", "name")
                target = f"{group}/{version}, Kind={kind} {namespace}/{name}"
                prefix = _error_prefix(field, target, release)
                yield Failure.at(Cause.METADATA_TYPE, f"{prefix}.metadata.{field} accessor error: {problem}", node)


def group_version_kind(item: Node) -> tuple[str, str, str]:
    group, _, version = item.string_at("apiVersion").rpartition("/")
    return ("", "", "") if "/" in group else (group, version, item.string_at("kind"))


def _error_prefix(field: str, target: str, release: Release) -> str:
    has_prefix = release.has(Feature.TRACKING_ERROR_HAS_PREFIX)
    outer = "failed to set app instance tracking info on manifest: " if has_prefix else ""
    if field == "labels":
        return (
            f"{outer}failed to set app instance label: failed to get labels from target object {target}: " * has_prefix
        )
    whose = "for" if release.has(Feature.CLEARS_INSTALLATION_ID) else "from target object"
    return f"{outer}failed to get annotations {whose} {target}: "


def _not_strings(item: Mapping, field: str, release: Release) -> Iterator[tuple[str, Node]]:
    for node in (item.get("metadata"), item.get("metadata", field)):
        if node is None or is_null(node):
            return
        if not isinstance(node, Mapping):
            yield f"{_describe(node)}, expected map[string]interface{{}}", node
            return
    for name, (_, value) in item.entries_at("metadata", field).items():
        if not (isinstance(value, Scalar) and isinstance(value.value, str)):
            names_key = release.has(Feature.TRACKING_ERROR_NAMES_KEY)
            what = f"value in the map under key {go_quoted(name)}" if names_key else "key in the map"
            yield f"contains non-string {what}: {_describe(value)}, expected string", value


def _describe(node: Node) -> str:
    if isinstance(node, Mapping):
        return f"map[{LEFT_OUT if node.entries else ''}] is of the type {_MAP}"
    if isinstance(node, Sequence):
        return f"[{LEFT_OUT if node.items else ''}] is of the type []interface {{}}"
    value = node.plain()
    if value is None:
        return "<nil> is of the type <nil>"
    if isinstance(value, bool):
        return f"{str(value).lower()} is of the type bool"
    if isinstance(value, str):
        return f"{LEFT_OUT if value else ''} is of the type string"
    if value == int(value) and abs(value) <= INT64_MAX:
        return f"{int(value)} is of the type int64"
    return f"{go_number(value)} is of the type float64"
