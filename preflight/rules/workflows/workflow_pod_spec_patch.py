"""A `podSpecPatch` that is dropped in part, or that breaks the Pod."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Iterator

from preflight.analysis.workflow_wording import short
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence, dotted, is_null
from preflight.documents.parse import parse_yaml
from preflight.model.findings import Finding, Severity
from preflight.workflows.calls import run_of
from preflight.workflows.controllers import text_of
from preflight.workflows.expressions import mask_tags
from preflight.workflows.inventory import Inventory
from preflight.workflows.placing import Embedded
from preflight.workflows.shapes import POD_SPEC_SHAPES, keys_of, visit
from preflight.workflows.specs import DEFAULTS, Spec, Template, has_placeholder, names_in

_MASK = "\ue000"
_LISTS = ("containers", "initContainers")
_ARGOS_OWN = {"main", "wait", "init", "supervisor"}
_LIBRARY = "here it is only called with templateRef, which does not apply spec.podSpecPatch at all"
_ADVICE = {
    "metadata": "set labels and annotations in the template's metadata, or in spec.podMetadata",
    "spec": "the patch is the Pod's spec: move what is under spec up one level",
}


def check(inventory: Inventory) -> Iterator[Finding]:
    for spec in inventory.specs:
        holders = [(spec.node, "spec"), (spec.node.get("artifactGC"), "artifactGC"), *spec.templates_and_defaults]
        for holder, owner in holders:
            patch = holder.get("podSpecPatch") if holder else None
            if holder and isinstance(patch, Scalar) and isinstance(patch.value, str):
                for finding in _findings(patch, spec, holder, inventory):
                    if holder is spec.node and spec in inventory.libraries:
                        finding = finding._replace(severity=Severity.WARNING, notes=(_LIBRARY,))
                    subject = f"{spec.title}/{owner} {finding.subject}"
                    yield finding._replace(app=spec.application, subject=subject)


def _findings(patch: Scalar, spec: Spec, holder: Node, inventory: Inventory) -> Iterator[Finding]:
    try:
        root = _parsed(patch)
    except DecodeError as error:
        if not has_placeholder(patch.text) and not _is_json(patch.text):
            yield Finding(Severity.ERROR, error.location, "podSpecPatch is neither YAML nor JSON, so no Pod is created")
        return
    if root is None or is_null(root) or _is_unknown(text_of(root)):
        return
    if not isinstance(root, Mapping):
        yield Finding(Severity.ERROR, root.location(), "podSpecPatch must be a map, as a Pod's spec is")
        return
    yield from _dropped_keys(root, POD_SPEC_SHAPES, "a Pod's spec")
    yield from _wrong_pod_types(root)
    for key in _LISTS:
        listed = root.get(key)
        if listed and not isinstance(listed, Sequence) and not is_null(listed) and not _is_unknown(text_of(listed)):
            message = f"In podSpecPatch {key} must be a list, so no Pod is created"
            yield Finding(Severity.ERROR, (root.key_at(key) or listed).location(), message, subject=key)
        for container in root.items_at(key):
            yield from _dropped_keys(container, keys_of("k8s.Container").keys(), "a container")
            yield from _wrong_types(container)
            if isinstance(container, Mapping) and not any(
                key == "image" or _is_unknown(key) for key in container.entries
            ):
                yield from _stray_container(container, spec, holder, inventory)


def _parsed(patch: Scalar) -> Node | None:
    return parse_yaml(Embedded(patch, mask_tags(patch.text, _MASK))).root


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _is_unknown(text: str) -> bool:
    """`$` starts a directive of the patch, or a placeholder."""
    return _MASK in text or text.startswith("$") or has_placeholder(text)


def _dropped_keys(node: Node, known: Iterable[str], what: str) -> Iterator[Finding]:
    for name, entry in node.entries_at().items():
        if name.lower() not in known and not _is_unknown(name):
            is_containers = what != "a container" and name.lower() in keys_of("k8s.Container")
            yield Finding(
                Severity.WARNING,
                entry.key.location("dropped"),
                f"podSpecPatch silently drops {short(name)}, which is no field of {what}",
                fix="move it into containers: [{name: main}]"
                if is_containers
                else _ADVICE.get(name, "remove or correct it"),
                subject=name,
            )


def _wrong_pod_types(root: Mapping) -> Iterator[Finding]:
    for name, entry in root.entries.items():
        for current in visit(entry.value, POD_SPEC_SHAPES.get(name.lower(), "any")):
            wrong, steps = current.wrong_type, (name, *current.path)
            if (wrong or current.expected) and not any(map(_is_unknown, (text_of(current.node), *map(str, steps)))):
                path, problem = short(dotted(steps)), wrong.problem if wrong else f"must be {current.expected}"
                message = f"In podSpecPatch {path} {problem}, so no Pod is created"
                at = (root.key_at(*steps) or current.node).location()
                yield Finding(Severity.ERROR, at, message, fix=wrong.fix if wrong else None, subject=path)


def _wrong_types(container: Node) -> Iterator[Finding]:
    for current in visit(container, "k8s.Container"):
        if (wrong := current.wrong_type) and not _is_unknown(text_of(current.node)):
            path = short(dotted(current.path))
            message = f"In podSpecPatch a container's {path} {wrong.problem}, so no Pod is created"
            yield Finding(Severity.ERROR, current.node.location(), message, fix=wrong.fix, subject=path)


def _stray_container(container: Mapping, spec: Spec, holder: Node, inventory: Inventory) -> Iterator[Finding]:
    name = text_of(container.get("name"))
    if name in _ARGOS_OWN or _is_unknown(name) or name.startswith("artifact-plugin-"):
        return
    known, is_whole = _container_names(spec, holder, inventory)
    if name and (name in known or any(map(_is_unknown, known)) or spec.is_fragment):
        return
    message = f"podSpecPatch adds a container {short(name)} with no image, so the Pod is invalid"
    yield Finding(
        Severity.ERROR if is_whole or not name else Severity.WARNING,
        (container.get("name") or container).location("matches no container"),
        message if name else "podSpecPatch has a container with no name, so no Pod is created",
        fix="write  name: main  since Argo gives the template's container that name, whatever the template calls it",
        subject=f"container {name}",
    )


def _container_names(spec: Spec, holder: Node, inventory: Inventory) -> tuple[set[str], bool]:
    """What the Pods under a patch may hold beside Argo's own containers, and whether all of them are in sight."""
    templates, specs, is_whole = [Template(holder, "")], [spec], True
    if spec.kind == DEFAULTS:
        templates, is_whole = [one for other in inventory.specs for one in other.templates_and_defaults], False
    elif holder in (spec.node, spec.node.get("templateDefaults")):
        run = run_of(spec, inventory)
        templates, specs, is_whole = [*spec.templates, *(one for _, one in run.templates)], run.specs, run.is_whole
    shared = [one.node for one in specs] + [one.setting(DEFAULTS, "spec") for one in spec.controllers]
    holders = [one.node for one in templates]
    holders += [found for node in shared if node for found in (node, node.get("templateDefaults")) if found]
    names: set[str] = set()
    for node in holders:
        names |= names_in([*Template(node, "").side_containers, *node.items_at("containerSet", "containers")])
        with contextlib.suppress(DecodeError):
            if isinstance(patch := node.get("podSpecPatch"), Scalar) and (root := _parsed(patch)):
                names |= names_in([one for key in _LISTS for one in root.items_at(key) if one.get("image")])
    return names, is_whole
