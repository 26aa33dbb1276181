"""The labels and annotations of an object, and the values that they come from."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.diagnosis import Diagnosis
from preflight.analysis.helm_source import HelmSource
from preflight.argocd.failures import Cause, Failure
from preflight.argocd.repo_server.tracking import group_version_kind
from preflight.documents.nodes import KeyPath, Mapping, Node, Scalar, dotted, is_null
from preflight.helm.merge import Setting
from preflight.model.files import Edit
from preflight.snapshot.applications import RenderedSource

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
    """The entry with this key and this value in a map of labels or annotations among the values.

    A map of any name will do if it alone has the entry, and the template does not spell the key out.
    """
    is_spelt_out = re.search(rf"(?<![\w.]){re.escape(name)}[\"']?:", printed.location().text)
    for values in (helm.user, helm.defaults):
        entries = ((path, node) for path, node in values.walk() if len(path) > 1 and path[-1] == name)
        equal = [(path, node) for path, node in entries if node.plain() == printed.plain()]
        named = [node for path, node in equal if _METADATA_KEY.search(str(path[-2]))]
        if named or (len(equal) == 1 and not is_spelt_out):
            return named[0] if named else equal[0][1]
    return None


def splitting_parameter(helm: HelmSource, name: str, printed: Node) -> Setting | None:
    """The parameter whose dots have made a map of this label or annotation."""
    for _, setting in helm.settings if isinstance(printed, Mapping) else ():
        path = setting.assignment.path
        made = helm.user.get(*path[: path.index(name) + 1]) if name in path[1:-1] else None
        if made and made.plain() == printed.plain():
            return setting
    return None


def cause_in_values(helm: HelmSource, name: str, printed: Node) -> Diagnosis | None:
    """Where a label or annotation that is not a string was given, and what to do there."""
    if setting := splitting_parameter(helm, name, printed):
        path = setting.assignment.path
        start = path.index(name)
        key = ".".join(map(str, path[start:]))
        fix = f"write {dotted(path[:start])}." + key.replace(".", "\\.")
        return Diagnosis(f"Each dot starts a new map, so this does not set the key {key}", fix, setting.name.location())
    if not (given := given_value(helm, name, printed)):
        return None
    is_parameter = any(given.file is s.value.file and given.start == s.value.start for _, s in helm.settings)
    return Diagnosis("", "add  forceString: true" if is_parameter else string_advice(printed), given.location())


def string_advice(value: Node) -> str:
    if isinstance(value, Scalar):
        return "give it a value, in quotes" if is_null(value) else "quote the value"
    return "write one string here, in place of the " + ("map" if isinstance(value, Mapping) else "list")


def rejected_metadata(source: RenderedSource) -> list[Failure]:
    """All that keeps Argo CD from marking a failing source's objects."""
    return [failure for failure in source.failures if failure.cause is Cause.METADATA_TYPE]


def decoded_objects(source: RenderedSource) -> list[Mapping]:
    """With those that lie beside a broken file."""
    return [*source.objects] or [item for read in source.directory_files for item in read.decoding.objects]


def quoting(node: Node | None) -> list[Edit]:
    """The edit that makes a string of a number or boolean, as it was typed."""
    if not isinstance(node, Scalar) or is_null(node) or node.file.text[node.start : node.end] != node.text:
        return []
    return [Edit(node.file, node.start, node.end, f'"{node.text}"')]
