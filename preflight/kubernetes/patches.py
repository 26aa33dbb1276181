"""The three-way patch of `kubectl apply`: from the live object to the new manifest, less what the last one had."""

from __future__ import annotations

from collections import Counter
from typing import Any

from preflight.kubernetes.bodies import ABSENT, get, mapping
from preflight.kubernetes.client import Body
from preflight.kubernetes.schemas import Schema

NO_SCHEMA = Schema({}, {})
"""With it no list is merged, which makes the JSON merge patch that a custom resource gets."""


def three_way(last: Body, new: Body, live: Body, schema: Schema) -> Body:
    patch: Body = dict.fromkeys(last.keys() - new.keys())
    for key, value in new.items():
        old, current, field = last.get(key, ABSENT), live.get(key, ABSENT), schema.at(key)
        if isinstance(value, dict) and isinstance(current, dict) and "replace" not in field.strategies:
            if inner := _of_map(mapping(old), value, current, field, "retainKeys" in field.strategies):
                patch[key] = inner
        elif isinstance(value, list) and isinstance(current, list) and "merge" in field.strategies:
            patch |= _of_list(key, old if isinstance(old, list) else [], value, current, field)
        elif value != current:
            patch[key] = value
    return patch


def _of_map(last: Body, new: Body, live: Body, schema: Schema, retains_keys: bool) -> Body:
    """`$retainKeys` clears the other members of a union, such as `rollingUpdate` beside `type: Recreate`."""
    patch = three_way(last, new, live, schema)
    kept = sorted(key for key, value in new.items() if value is not None)
    if retains_keys and kept and (patch or live.keys() - new.keys()):
        patch["$retainKeys"] = kept
    return patch


def _of_list(name: str, last: list[Any], new: list[Any], live: list[Any], schema: Schema) -> Body:
    key = schema.merge_key
    if not key:
        added, removed = [item for item in new if item not in live], [item for item in last if item not in new]
        parts = {name: added, f"$deleteFromPrimitiveList/{name}": sorted(removed, key=repr)}
        patch = {part: items for part, items in parts.items() if items}
        return patch | ({f"$setElementOrder/{name}": new} if new and (patch or new != live) else {})
    if any(get(item, key) is ABSENT for item in (*last, *new, *live)):
        return {name: new} if new != live else {}  # the server then names the item that lacks its key
    removed = _removed_items(last, new, key)
    # kubectl merges the changes into the deletions, so a deletion swallows the change to a namesake.
    gone = {repr(item[key]) for item in removed}
    items = [item for item in _changed_items(last, new, live, schema) if repr(item[key]) not in gone] + removed
    order = [{key: item[key]} for item in new]
    is_reordered = order != [{key: item[key]} for item in live]
    patch = {name: items} if items else {}
    return patch | ({f"$setElementOrder/{name}": order} if order and (items or is_reordered) else {})


def _changed_items(last: list[Body], new: list[Body], live: list[Body], schema: Schema) -> list[Body]:
    key, retains_keys = schema.merge_key, "retainKeys" in schema.strategies
    lasts, lives = _by_key(last, key), _by_key(live, key)
    changed = []
    for value, items in _by_key(new, key).items():
        for nth, item in enumerate(items):
            if not (current := mapping(lives, value, nth)):
                changed.append(item)
            elif patch := _of_map(mapping(lasts, value, nth), item, current, schema.at(0), retains_keys):
                changed.append(patch | {key: item[key]})
    return changed


def _removed_items(last: list[Body], new: list[Body], key: str) -> list[Body]:
    """The directive removes every item with that key, so dropping one of two namesakes loses both."""
    counts = Counter(repr(item[key]) for item in new)
    gone = [items[0] for value, items in sorted(_by_key(last, key).items()) if len(items) > counts[value]]
    return [{"$patch": "delete", key: item[key]} for item in gone]


def _by_key(items: list[Body], key: str) -> dict[str, list[Body]]:
    """Go's sort turns namesakes round. So the first of them is merged last, and wins."""
    groups: dict[str, list[Body]] = {}
    for item in items:
        groups.setdefault(repr(item[key]), []).insert(0, item)
    return groups
