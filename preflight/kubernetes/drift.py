"""Argo CD's diff between a manifest and what the server stored for it: why an object would never be Synced."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from preflight.documents.nodes import KeyPath
from preflight.kubernetes.apply import CLAIM_TEMPLATES, LAST_APPLIED, Sender, Sent
from preflight.kubernetes.bodies import ABSENT, children, get, mapping, resolve, walk, with_value
from preflight.kubernetes.client import Body, Reply
from preflight.kubernetes.compared import through_go_type, undecodable_field
from preflight.kubernetes.questions import Cause, Effect, Fault
from preflight.kubernetes.schemas import Schema
from preflight.model.words import listed, shortened

SchemaAt = Callable[[KeyPath], Schema]
"""Called only where it matters, since a schema is costly to fetch."""

_UNKNOWN = re.compile(r'unknown field "((?:[^"\\]|\\.)*)"')
_QUANTITY = re.compile(r"\s*[+-]?[0-9.]+[eEinumkKMGTP]*[-+]?[0-9]*\s*")
_MANAGED = ("metadata", "managedFields")
_NOT_COMPARED = ("status", "metadata", "stringData")


def as_compared(sender: Sender, before: Body, body: Body, live: Body) -> Body:
    """The manifest as the diff reads it. `live` is what the server made of `before`."""
    replacer = sender._replace(manifest=sender.manifest._replace(replace=True))

    def is_omitted(path: KeyPath) -> bool:
        """The server has the same Go types, so it too then takes the value for none."""
        zero, present = get(body, *path), get(live, *path)
        is_scalar = zero not in (None, [], {})
        if present == zero or get(live, *path[:-1]) is ABSENT:
            return False
        if get(before, *path) == zero or (present is ABSENT and not is_scalar):
            return True
        reply = replacer.update(with_value(live, path, zero), live).reply
        if reply.ok:
            # Go prints a few lists even if they are empty, such as the rules of a Role.
            return get(reply.body, *path) not in ((zero,) if is_scalar else (None, []))
        return reply.message == replacer.update(with_value(live, path, ABSENT), live).reply.message

    return through_go_type(body, sender.schema(body), is_omitted) if sender.is_typed else body


def looks_synced(sender: Sender, body: Body, live: Body, predicted: Reply) -> bool:
    """Whether the diff sees nothing to sync. `body` is as it is compared."""
    if not predicted.ok or with_value(predicted.body, _MANAGED, ABSENT) != with_value(live, _MANAGED, ABSENT):
        return False
    return all(fault.effect is Effect.LOST for fault in drift(sender, body, Sent(Reply(200, live))))


def drift(sender: Sender, body: Body, sent: Sent) -> Iterator[Fault]:
    stored = sent.reply.body
    unknown = {resolve(body, match[1]): match[0] for match in _UNKNOWN.finditer(sent.unknown)}
    dropped = [path for path in unknown if path[:1] != ("status",) and get(body, *path) not in (None, ABSENT)]
    is_overlooked = dropped and sender.is_typed and not undecodable_field(body, sender.schema(body))
    for path in dropped:
        effect = Effect.LOST if is_overlooked else Effect.OUT_OF_SYNC
        yield Fault(effect, Cause.UNKNOWN_FIELD, (path,), unknown[path], unknown[path])
    # A server-side diff compares one answer of the server with another.
    if sender.manifest.server_side_diff or not sent.reply.ok:
        return
    wanted = {key: value for key, value in body.items() if key not in _NOT_COMPARED}
    if body["kind"] == "Secret" and sender.is_typed:
        wanted.pop("data", None)  # Argo CD merges stringData into it, as the server does
        nulls = ((part, key) for part in ("data", "stringData") for key, one in children(body.get(part)) if one is None)
        yield from (_dropped(path) for path in nulls if get(stored, "data", path[1]) is ABSENT)
    lost = _lost(wanted, stored, (), sender.is_typed, lambda path: sender.schema(body).at(*path))
    faults = [fault for fault in lost if not any(_overlap(fault.paths[0], other) for other in dropped)]
    yield from faults
    is_in_doubt = sender.is_typed and not (dropped or faults) and "null" in sender.manifest.json
    # The server never sees an unknown field that is null, yet with it each spelling counts in the diff.
    if is_in_doubt and _is_stored_otherwise(wanted, stored) and (null := undecodable_field(body, sender.schema(body))):
        yield Fault(Effect.OUT_OF_SYNC, Cause.UNKNOWN_FIELD, (null,))
    if sender.manifest.server_side and not sender.manifest.replace:
        yield from _claim_templates(body) if sender.is_typed else _filled_in(wanted, stored)


def _overlap(path: KeyPath, other: KeyPath) -> bool:
    return path[: len(other)] == other[: len(path)]


def _is_stored_otherwise(wanted: Body, stored: Body) -> bool:
    """An empty value may give way to a default, which the diff fills in too."""
    leaves = ((value, get(stored, *path)) for path, value in walk(wanted) if value is not None and not children(value))
    return any(other is ABSENT or (value and value != other) for value, other in leaves)


def _lost(wanted: Any, stored: Any, path: KeyPath, is_typed: bool, schema_at: SchemaAt) -> Iterator[Fault]:
    """Argo CD passes a built-in kind through its Go type first, which drops empty values and respells quantities."""
    if wanted is None and is_typed and stored is ABSENT and _null_is_compared(path, schema_at):
        yield _dropped(path)
    if wanted == stored or wanted is None or (is_typed and not wanted):
        return
    if isinstance(wanted, list) and isinstance(stored, list) and len(stored) < len(wanted):
        yield from _lost_entry(wanted, stored, path, schema_at(path).merge_key)
    elif children(wanted) and (type(wanted) is type(stored) or (is_typed and stored is ABSENT)):
        for step, child in children(wanted):
            if path[-1:] != ("annotations",) or step != LAST_APPLIED:
                yield from _lost(child, get(stored, step), (*path, step), is_typed, schema_at)
    elif stored is ABSENT or stored is None:
        yield _dropped(path)
    elif not isinstance(wanted, dict) and not (is_typed and _is_respelt(wanted, stored, path)):
        yield Fault(Effect.OUT_OF_SYNC, Cause.REWRITTEN, (path,), hint=shortened(json.dumps(stored), 60))


def _lost_entry(wanted: list[Any], stored: list[Any], path: KeyPath, key: str) -> Iterator[Fault]:
    """A patch makes one entry of those with the same key. So does the diff, which then misses nothing."""
    names = [get(item, key or "name") for item in stored]
    missing = [index for index, item in enumerate(wanted) if get(item, key or "name") not in names]
    if missing or not key:
        yield _dropped((*path, missing[0] if missing else len(stored)))
        return
    firsts: dict[str, Any] = {}
    for index, item in enumerate(wanted):
        if firsts.setdefault(repr(get(item, key)), item) != item:
            yield Fault(Effect.LOST, Cause.DROPPED, ((*path, index),), hint=key)


def _dropped(path: KeyPath) -> Fault:
    return Fault(Effect.OUT_OF_SYNC, Cause.DROPPED, (path,))


def _null_is_compared(path: KeyPath, schema_at: SchemaAt) -> bool:
    """In a map of strings or quantities it becomes "" or 0. An unknown key stays, in a list that is compared whole."""
    holder = schema_at(path[:-1])
    if "additionalProperties" in holder.node:
        return True
    lists = (schema_at(path[:size]) for size, step in enumerate(path) if isinstance(step, int))
    return bool(holder.fields) and path[-1] not in holder.fields and any(not one.merge_key for one in lists)


def _is_respelt(wanted: Any, stored: Any, path: KeyPath) -> bool:
    """Quantities, base64 and times come back in Go's spelling."""
    is_bytes = path[0] == "binaryData" or path[-1] in ("caBundle", "request")
    is_time = str(path[-1]).endswith(("Time", "Timestamp"))
    are_quantities = all(_QUANTITY.fullmatch(str(value)) for value in (wanted, stored))
    return are_quantities or is_bytes or is_time


def _claim_templates(body: Body) -> Iterator[Fault]:
    """Argo CD applies Kubernetes' defaults itself. These two are no defaults, but added in conversion."""
    for index, claim in children(get(body, *CLAIM_TEMPLATES)):
        if missing := [key for key in ("apiVersion", "kind") if not mapping(claim).get(key)]:
            yield Fault(Effect.OUT_OF_SYNC, Cause.FILLED_IN, ((*CLAIM_TEMPLATES, index),), hint=listed(missing))


def _filled_in(wanted: Body, stored: Body) -> Iterator[Fault]:
    """A field that its manager owns with nothing below it is atomic, so the diff replaces it, defaults and all."""
    managers = [entry for _, entry in children(get(stored, "metadata", "managedFields"))]
    owned: Body = next((entry["fieldsV1"] for entry in managers if entry["operation"] == "Apply"), {})
    for path in _atomic(wanted, owned, ()):
        if added := list(_added(get(wanted, *path), get(stored, *path), path)):
            names = listed(list(dict.fromkeys(str(field[-1]) for field in added)))
            yield Fault(Effect.OUT_OF_SYNC, Cause.FILLED_IN, tuple(added), hint=names)


def _atomic(value: Any, owned: Body, path: KeyPath) -> Iterator[KeyPath]:
    for step, child in children(value):
        below = owned.get(f"f:{step}") if isinstance(step, str) else _owned_item(child, owned)
        if below:
            yield from _atomic(child, below, (*path, step))
        elif below is not None and children(child):
            yield (*path, step)


def _owned_item(item: Any, owned: Body) -> Body | None:
    for name, below in owned.items():
        keys = json.loads(name[2:]) if name.startswith("k:") else {}
        if keys and all(mapping(item).get(key, value) == value for key, value in keys.items()):
            return dict(below)
    return None


def _added(wanted: Any, stored: Any, path: KeyPath) -> Iterator[KeyPath]:
    for step, child in children(stored):
        if (mine := get(wanted, step)) is ABSENT:
            yield (*path, step)
        else:
            yield from _added(mine, child, (*path, step))
