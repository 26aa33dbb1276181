"""What the API server does to an Application or an ApplicationSet before Argo CD sees it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from preflight.argocd.api import names
from preflight.argocd.api.fields import CHOICES, all_fields, fields, json_type, member_type, pattern_of
from preflight.argocd.application import UNKNOWN
from preflight.argocd.releases import Release
from preflight.documents.nodes import Entry, KeyPath, Mapping, Node, Scalar, Sequence, dotted, is_null
from preflight.model.files import Location
from preflight.model.words import closest

_NAME_ADVICE = "change the text; a Go template in an ApplicationSet can `normalize` or `slugify` it"
_API_VERSION = "argoproj.io/v1alpha1"
_ANNOTATION_BYTES = 262_144
_SCALAR_TYPES = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string"}


class SchemaProblem(NamedTuple):
    refused: bool
    """False for an unknown field, which kubectl refuses and a sync drops."""
    error: str
    node: Node
    path: KeyPath
    suggestion: str | None = None

    @property
    def location(self) -> Location:
        return self.node.location()

    @property
    def not_a_field(self) -> str:
        return f"`{self.path[-1]}` is not a field of {dotted(self.path[:-1]) or 'this kind'}"


def admit(node: Node, release: Release) -> list[SchemaProblem]:
    """All that is wrong with an Application or ApplicationSet, refusals first."""
    problems = [*_check_type(node), *check_fields(node, _kind(node), release), *_check_metadata(node)]
    return sorted(problems, key=lambda problem: not problem.refused)


def stored(node: Mapping, release: Release) -> Mapping:
    """The object as the API server keeps it: with no unknown field, and no null but in free-form values."""
    kept = _pruned(node, _kind(node), release)
    assert isinstance(kept, Mapping)
    return kept


def check_fields(
    node: Node, type_name: str, release: Release, path: KeyPath = (), key: Node | None = None
) -> Iterator[SchemaProblem]:
    expected, found = json_type(type_name), type_of(node)
    if expected != "any" and found not in expected.split(","):
        error = f'{dotted(path)}: Invalid value: "{found}": {dotted(path)} in body must be of type {expected}'
        yield SchemaProblem(True, error, key or node, path, _type_advice(path, expected, found))
    elif type_name in CHOICES and node.plain() not in CHOICES[type_name]:
        choices = ", ".join(f'"{choice}"' for choice in CHOICES[type_name])
        error = f'{dotted(path)}: Unsupported value: "{node.plain()}": supported values: {choices}'
        yield SchemaProblem(True, error, node, path)
    elif (pattern := pattern_of(type_name, release)) and not re.search(pattern, node.string_at()):
        error = f"""{dotted(path)}: Invalid value: "{node.plain()}": {dotted(path)} in body should match '{pattern}'"""
        yield SchemaProblem(True, error, node, path, "name a folder below the repository's root")
    elif member := member_type(type_name):
        for step, child in node.children():
            if isinstance(node, Sequence) or not is_null(child):
                yield from check_fields(child, member, release, (*path, step), node.key_at(step))
    elif all_fields(type_name):
        yield from _check_record(node, type_name, release, path, key or node)


def type_of(node: Node) -> str:
    if not isinstance(node, Scalar):
        return "object" if isinstance(node, Mapping) else "array"
    # JSON has one kind of number, and Go writes 3.0 as 3.
    return "integer" if isinstance(node.value, float) and node.value.is_integer() else _SCALAR_TYPES[type(node.value)]


def _kind(node: Node) -> str:
    return "ApplicationSet" if node.string_at("kind").lower() == "applicationset" else "Application"


def _check_type(node: Node) -> Iterator[SchemaProblem]:
    version, kind = node.string_at("apiVersion"), node.string_at("kind")
    for name, written, right in (("apiVersion", version, _API_VERSION), ("kind", kind, _kind(node))):
        if written and written != right:
            error = f'no matches for kind "{kind}" in version "{version}"'
            # kubectl finds the resource by its kind in lower case too, and the API server then compares.
            if version == _API_VERSION and kind.islower():
                error = f'kind: Invalid value: "{kind}": must be {right}'
            yield SchemaProblem(True, error, node.get(name) or node, (name,), f"write {right}")


def _check_record(node: Node, record: str, release: Release, path: KeyPath, key: Node) -> Iterator[SchemaProblem]:
    known = fields(record, release)
    for name, entry in node.entries_at().items():
        if name not in known:
            error = f'strict decoding error: unknown field "{dotted((*path, name))}"'
            yield SchemaProblem(False, error, entry.key, (*path, name), field_advice(name, record, release))
        elif not is_null(entry.value):
            yield from check_fields(entry.value, known[name].type, release, (*path, name), entry.key)
    for name, field in known.items():
        if field.required and is_null(node.get(name)):
            yield SchemaProblem(True, f"{dotted((*path, name))}: Required value", key, (*path, name), f"add `{name}`")


def field_advice(name: str, record: str, release: Release) -> str | None:
    if later := all_fields(record).get(name):
        return f"`{name}` needs Argo CD {Release(later.since)} or later"
    known = fields(record, release)
    spellings = {other.lower(): other for other in known}
    close = closest(name.lower(), spellings, 0.75)
    below = [other for other, field in known.items() if name in fields(field.type, release)]
    if below:
        return f"move it under `{below[0]}`"
    return f"did you mean `{spellings[close]}`?" if close else None


def _type_advice(path: KeyPath, expected: str, found: str) -> str | None:
    if path[-2:] == ("helm", "values") and found == "object":
        return "write `values: |`, or use `valuesObject`"
    if path[-2:] == ("helm", "valuesObject") and found == "string":
        return "write a map, or use `values`"
    if expected == "string" and found in ("integer", "number", "boolean"):
        return "put the value in quotes"
    if expected in ("integer", "boolean") and found == "string":
        return f"write a literal {expected} without quotes; in an ApplicationSet, only `templatePatch` can compute one"
    return "write it as a list" if expected == "array" else None


def _check_metadata(node: Node) -> Iterator[SchemaProblem]:
    metadata = node.get("metadata") or node
    if not is_null(metadata) and not isinstance(metadata, Mapping):
        return
    name = node.get("metadata", "name")
    if (is_null(name) or (name and name.plain() == "")) and not metadata.string_at("generateName"):
        error = "metadata.name: Required value: name or generateName is required"
        yield SchemaProblem(True, error, name or node.key_at("metadata") or node, ("metadata", "name"))
    for field, check in (("name", names.check_object_name), ("namespace", names.check_namespace)):
        if metadata.string_at(field):
            yield from _check_text(metadata.get(field), check, field)
    for entry in metadata.entries_at("labels").values():
        yield from _check_text(entry.key, names.check_label_key, "labels")
        yield from _check_text(entry.value, names.check_label_value, "labels")
    for entry in metadata.entries_at("annotations").values():
        yield from _check_text(entry.key, lambda key: names.check_label_key(key.lower()), "annotations")
    annotations = metadata.entries_at("annotations")
    size = sum(len((name + entry.value.string_at()).encode(errors="replace")) for name, entry in annotations.items())
    if size > _ANNOTATION_BYTES:
        error = f"metadata.annotations: Too long: may not be more than {_ANNOTATION_BYTES} bytes"
        yield SchemaProblem(True, error, metadata.key_at("annotations") or metadata, ("metadata", "annotations"))
    for finalizer in metadata.items_at("finalizers"):
        yield from _check_text(finalizer, names.check_label_key, "finalizers")


def _check_text(node: Node | None, check: Callable[[str], str | None], field: str) -> Iterator[SchemaProblem]:
    if not isinstance(node, Scalar) or not isinstance(node.value, str) or UNKNOWN in node.value:
        return
    if complaint := check(node.value):
        error = f'metadata.{field}: Invalid value: "{node.value[:80]}": {complaint}'
        yield SchemaProblem(True, error, node, ("metadata", field), _NAME_ADVICE)


def _pruned(node: Node, type_name: str, release: Release) -> Node:
    member = member_type(type_name)
    if isinstance(node, Sequence) and member:
        items = [_pruned(item, member, release) for item in node.items]
        return Sequence(node.file, node.start, node.end, items, node.flow)
    known = fields(type_name, release)
    if not isinstance(node, Mapping) or not (member or known):
        return node
    entries = {
        name: Entry(entry.key, _pruned(entry.value, member or known[name].type, release))
        for name, entry in node.entries.items()
        if (member or name in known) and not is_null(entry.value)
    }
    return Mapping(node.file, node.start, node.end, entries, node.flow)
