"""What Argo CD's diff makes of a manifest and of the live object, before it compares them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from preflight.documents.nodes import KeyPath
from preflight.kubernetes.bodies import ABSENT, get
from preflight.kubernetes.client import Body
from preflight.kubernetes.schemas import Schema


class _UnknownField(Exception):
    def __init__(self, path: KeyPath) -> None:
        self.path = path


def through_go_type(body: Body, schema: Schema, is_omitted: Callable[[KeyPath], bool]) -> Body:
    """The manifest of a built-in kind, less empty values and less the keys that are right but for their case.

    `is_omitted` says whether Go leaves out an optional field that is empty, which the schema does not tell.
    """
    try:
        return dict(_decoded(body, schema, (), is_omitted))
    except _UnknownField:
        return body


def undecodable_field(body: Body, schema: Schema) -> KeyPath | None:
    """A field that is unknown in any case of its letters. With one, the manifest is compared as it is written."""
    try:
        _decoded(body, schema, (), bool)
    except _UnknownField as unknown:
        return unknown.path
    return None


def only_fields_of(pattern: Any, live: Any) -> Any:
    """`live` without the keys that `pattern` lacks. A list keeps its length."""
    if isinstance(pattern, dict) and isinstance(live, dict):
        return {key: only_fields_of(pattern[key], value) for key, value in live.items() if key in pattern}
    if isinstance(pattern, list) and isinstance(live, list):
        return [only_fields_of(get(pattern, index), item) for index, item in enumerate(live)]
    return live


def _decoded(value: Any, schema: Schema, path: KeyPath, is_omitted: Callable[[KeyPath], bool]) -> Any:
    if isinstance(value, list):
        return [_decoded(item, schema.at(0), (*path, index), is_omitted) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    if not schema.fields:
        zero = {"string": "", None: "0"}.get(schema.at("").node.get("type"))  # a quantity has no one type
        is_of_values = "additionalProperties" in schema.node
        return {key: zero if item is None and is_of_values else item for key, item in value.items()}
    names, decoded = {name.lower(): name for name in schema.fields}, {}
    for key, item in value.items():
        if (name := names.get(key.lower())) is None:
            raise _UnknownField((*path, key))
        inner = _decoded(item, schema.at(name), (*path, key), is_omitted)
        if name == key:
            decoded[key] = inner if item else _empty(item, schema, (*path, key), is_omitted)
    return {key: item for key, item in decoded.items() if item is not ABSENT}


def _empty(value: Any, holder: Schema, path: KeyPath, is_omitted: Callable[[KeyPath], bool]) -> Any:
    field = holder.at(path[-1])
    if _is_always_printed(holder, str(path[-1])):
        return _zero(field) if value is None else value
    if value == {} and field.fields:
        return value
    return ABSENT if is_omitted(path) else value


def _is_always_printed(holder: Schema, name: str) -> bool:
    """Such a field is required, or has an empty default."""
    return name in holder.node.get("required", ()) or not holder.at(name).node.get("default", True)


def _zero(field: Schema) -> Any:
    if (default := field.node.get("default")) != {}:
        return default
    return {name: _zero(field.at(name)) for name in field.fields if _is_always_printed(field, name)}
