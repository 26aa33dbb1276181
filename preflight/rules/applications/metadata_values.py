"""The labels and annotations of an object, and the values that they come from."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.argocd.tracking import group_version_kind
from preflight.documents.nodes import KeyPath, Node, Scalar, is_null
from preflight.model.files import Edit
from preflight.rules.applications.helm_source import HelmSource, leaves

_POD = ("spec", "template", "metadata")
_TEMPLATES: dict[tuple[str, str], KeyPath] = {
    **{("apps", kind): _POD for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")},
    ("batch", "Job"): _POD,
    ("batch", "CronJob"): ("spec", "jobTemplate", *_POD),
}
_METADATA_KEY = re.compile(r"labels$|annotations$", re.IGNORECASE)


def string_maps(item: Node) -> Iterator[tuple[KeyPath, Node]]:
    group, _, kind = group_version_kind(item)
    for metadata in filter(None, [("metadata",), _TEMPLATES.get((group, kind))]):
        for name in ("labels", "annotations"):
            if node := item.get(*metadata, name):
                yield (*metadata, name), node


def given_value(helm: HelmSource, name: str, printed: Node) -> Node | None:
    """The entry with this key and this value in a map of labels or annotations among the values."""
    for path, node in (*leaves(helm.user), *leaves(helm.defaults)):
        if (
            path[-1] == name
            and len(path) > 1
            and _METADATA_KEY.search(str(path[-2]))
            and node.plain() == printed.plain()
        ):
            return node
    return None


def quoting(node: Node | None) -> list[Edit]:
    """The edit that makes a string of a number or boolean, as it was typed."""
    if not isinstance(node, Scalar) or is_null(node) or node.file.text[node.start : node.end] != node.text:
        return []
    return [Edit(node.file, node.start, node.end, f'"{node.text}"')]
