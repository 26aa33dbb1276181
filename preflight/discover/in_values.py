"""Applications that are written inside Helm values: under `extraObjects` and its kin, or for the argocd-apps chart."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple, cast

from preflight.discover import search
from preflight.discover.roots import Candidate, argocd_objects, candidates_in, stand_in
from preflight.discover.values_files import has_values_name, is_meant_as_manifest
from preflight.discover.variants import environment_of, is_sample, overrides_defaults, values_in
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, is_null, node_from
from preflight.files.paths import folders_above, joined
from preflight.files.tree import Tree
from preflight.helm.values import merge_maps, read_values
from preflight.model.errors import PreflightError

_WHOLE_OBJECTS = re.compile(r"(?:extra|additional)(?:Objects|Deploy|Manifests|Resources|Templates)")
_TEMPLATE = re.compile(r"\{[{%]|[$%]\{|<%")
_DEEPEST = 2
_SOURCES = ("source", "sources")
_SHARED_SPEC = ("project", *_SOURCES, "destination", "syncPolicy", "ignoreDifferences", "info", "sourceHydrator")
_SET_SPEC = ("goTemplate", "goTemplateOptions", "generators", "ignoreApplicationDifferences", "strategy", "syncPolicy")
_METADATA = {
    "namespace": "namespace",
    "finalizers": "finalizers",
    "additionalLabels": "labels",
    "additionalAnnotations": "annotations",
}


class ValuesRoot(NamedTuple):
    path: str
    environment: str | None
    """Set where other files in its folder make Applications of the same names, for other environments."""


def values_roots(tree: Tree, excluded: search.Excluded) -> list[ValuesRoot]:
    """Less the values of charts that make Applications in their own way."""
    paths = search.files_with(tree, search.Sign.IN_VALUES, excluded)
    if not (paths := [path for path in paths if not is_sample(tree, path)]):
        return []
    makers = set(search.application_charts(tree))
    names: dict[str, dict[str, set[str]]] = {}
    for path in (path for path in paths if makers.isdisjoint(folders_above(path))):
        for one in [one for one in _over(tree, path) if not excluded(one)] or [path]:
            if found := {candidate.node.string_at("metadata", "name") for candidate in candidates_in_values(tree, one)}:
                names.setdefault(posixpath.dirname(one), {})[one] = found
    return [ValuesRoot(path, _environment(path, files)) for files in names.values() for path in files]


def candidates_in_values(tree: Tree, path: str) -> list[Candidate]:
    """A file such as values-prod.yaml is laid over the values.yaml beside it."""
    values = values_in(tree, path)
    if values is None:
        return _unreadable(tree, path)
    if is_meant_as_manifest(values.file):
        return []
    below = _defaults_under(tree, path, values)
    return list(_candidates(path, merge_maps(below, values) if below else values, 0))


def _unreadable(tree: Tree, path: str) -> list[Candidate]:
    """One stands for all that the file holds, so that they do not vanish in silence."""
    file = tree.read_if_possible(path)
    if not file or is_meant_as_manifest(file) or _TEMPLATE.search(file.text):
        return []
    if has_values_name(path) and tree.is_file(joined(posixpath.dirname(path), "Chart.yaml")):
        return []  # The rules on values files report it.
    try:
        error = read_values(file, 3).error
    except PreflightError:
        return []
    return [Candidate(path, stand_in("Application", "unnamed", Scalar(file, 0, 0, None, "")), error)] if error else []


def _environment(path: str, files: dict[str, set[str]]) -> str | None:
    has_namesakes = any(other != path and names & files[path] for other, names in files.items())
    return environment_of(posixpath.basename(path)) if has_namesakes else None


def _over(tree: Tree, path: str) -> Iterator[str]:
    """The files that are laid over this one."""
    folder, name = posixpath.split(path)
    for other in (joined(folder, one) for one in tree.listing(folder) if name == "values.yaml"):
        if overrides_defaults(posixpath.basename(other)) and (values := values_in(tree, other)):
            yield from [other] * bool(_defaults_under(tree, other, values))


def _defaults_under(tree: Tree, path: str, values: Mapping) -> Mapping | None:
    folder, name = posixpath.split(path)
    defaults = values_in(tree, joined(folder, "values.yaml")) if overrides_defaults(name) else None
    return defaults if defaults and not defaults.entries.keys().isdisjoint(values.entries) else None


def _candidates(path: str, values: Node, depth: int) -> Iterator[Candidate]:
    for key, (_, held) in values.entries_at().items():
        if _WHOLE_OBJECTS.fullmatch(key):
            yield from (found for _, item in held.children() for found in _whole(path, item))
        elif key in ("applications", "additionalApplications", "applicationsets"):
            make = _application_set if key == "applicationsets" else _application
            for step, item in held.children():
                name = held.key_at(step) if isinstance(step, str) else item.get("name")
                if name and isinstance(item, Mapping) and (node := make(name, item)):
                    yield Candidate(path, node, blank=_first_action(node.get("spec", "project")))
        elif depth < _DEEPEST:
            yield from _candidates(path, held, depth + 1)


def _whole(path: str, item: Node) -> Iterator[Candidate]:
    """Charts pass these through `tpl`."""
    if isinstance(item, Scalar):
        found = candidates_in(path, embedded_file(item)) if isinstance(item.value, str) else []
    else:
        found = [Candidate(path, node) for node in argocd_objects([item])]
    return (candidate._replace(blank=_first_action(item)) for candidate in found)


def _first_action(node: Node | None) -> Node | None:
    return next((one for _, one in node.walk() if "{{" in one.string_at()), None) if node else None


def _application(name: Node, item: Mapping) -> Mapping | None:
    spec = _picked(item, (*_SHARED_SPEC, "revisionHistoryLimit"))
    return _object("Application", name, item, spec) if _is_whole(item) else None


def _application_set(name: Node, item: Mapping) -> Mapping | None:
    template, spec = item.get("template"), item.get("template", "spec")
    if not template or not spec or not item.items_at("generators") or not _is_whole(spec):
        return None
    metadata = _picked(template.get("metadata") or template, ("name", "namespace", "labels", "annotations"))
    kept = _with(_picked(template, ()), metadata=metadata, spec=_picked(spec, _SHARED_SPEC))
    return _object("ApplicationSet", name, item, _with(_picked(item, (*_SET_SPEC, "templatePatch")), template=kept))


def _is_whole(spec: Node) -> bool:
    """What lacks a part is completed by other values, or is meant for another chart."""
    sources = [*spec.items_at("sources"), *filter(None, [spec.get("source")])]
    has_cluster = spec.string_at("destination", "server") or spec.string_at("destination", "name")
    has_urls = sources and all(source.string_at("repoURL") for source in sources)
    return bool(spec.string_at("project") and has_cluster and has_urls)


def _object(kind: str, name: Node, item: Mapping, spec: Mapping) -> Mapping:
    given = {_METADATA[key]: entry for key, entry in _picked(item, tuple(_METADATA)).entries.items()}
    metadata = _with(Mapping(name.file, name.start, name.end, given), name=name)
    head = cast(Mapping, node_from({"apiVersion": "argoproj.io/v1alpha1", "kind": kind}, name))
    return _with(head, metadata=metadata, spec=spec)


def _picked(node: Node, keys: tuple[str, ...]) -> Mapping:
    """The chart copies only the keys that it knows, and only if they hold something."""
    known = ((key, entry) for key, entry in node.entries_at().items() if key in keys)
    kept = {key: entry for key, entry in known if not is_null(entry.value) and entry.value.plain() not in ("", [], {})}
    return Mapping(node.file, node.start, node.end, kept)


def _with(node: Mapping, **parts: Node) -> Mapping:
    added = {key: Entry(node_from(key, part), part) for key, part in parts.items()}
    return Mapping(node.file, node.start, node.end, node.entries | added)
