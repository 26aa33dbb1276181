"""The fields in which two plain objects differ. List items are matched by their keys, or else aligned."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from enum import Enum, StrEnum
from typing import Any, NamedTuple

from preflight.documents.nodes import KeyPath

_NAMES = (("name",), ("kind", "name"), ("kind", "namespace", "name"), ("metadata.name",))
_OTHER_KEYS = (
    *((key,) for key in ("mountPath", "devicePath", "containerPort", "port", "ip", "host", "path", "secretKey")),
    *((key,) for key in ("key", "topologyKey", "alert", "record", "job_name")),
    ("containerPort", "protocol"),
    ("port", "protocol"),
)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_BARE_VALUE = re.compile(r"[A-Za-z_/][A-Za-z0-9_./:-]*")
_MOST_COMPARED = 10_000
"""Pairs of list items that are weighed for likeness. Beyond that, items are paired in order."""


class Absent(Enum):
    """The side of a change that lacks the field. It is not null, which a manifest can write."""

    ABSENT = "absent"


ABSENT = Absent.ABSENT


class Change(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"
    MOVED = "moved"  # an item of a list
    UNCHECKED = "unchecked"  # an Application


class Item(NamedTuple):
    """The item of a list that has these values."""

    keys: tuple[tuple[str, str | int], ...]


Path = tuple[str | int | Item, ...]


class FieldChange(NamedTuple):
    path: Path
    """A number counts in the old list, unless it is the last step to an added item."""
    change: Change
    before: Any
    after: Any
    """For a moved item, `before` and `after` are its positions."""
    old_at: KeyPath
    new_at: KeyPath
    """The same place by position alone, on each side. On a side that lacks an item, the place of its list."""

    @property
    def position(self) -> int | None:
        """Where an added or moved item stands in the new list."""
        last = self.new_at[-1] if self.new_at and self.change in (Change.ADDED, Change.MOVED) else None
        return last if isinstance(last, int) else None


def field_changes(before: Any, after: Any) -> list[FieldChange]:
    return list(_changes(before, after, (), (), ()))


def applied(value: Any, changes: Iterable[FieldChange]) -> Any:
    """`value` after some of its changes. Items are changed and removed first, and then inserted at their `position`."""
    own: list[FieldChange] = []
    below: dict[str | int | Item, list[FieldChange]] = {}
    for change in changes:
        if change.path:
            below.setdefault(change.path[0], []).append(change._replace(path=change.path[1:]))
        elif change.change is not Change.MOVED:
            own.append(change)
    if own or not below:
        return own[0].after if own else value
    if isinstance(value, dict):
        fields = value | {key: applied(value.get(key), inner) for key, inner in below.items()}
        return {key: item for key, item in fields.items() if item is not ABSENT}
    items = list(value)
    inserted: dict[int | None, Any] = {}
    for step, inner in below.items():
        inserted |= {it.position: it.after for it in inner if not it.path and it.change is Change.ADDED}
        if inner := [it for it in inner if it.path or it.change is not Change.ADDED]:
            old = step if isinstance(step, int) else value.index(value_at(value, (step,)))
            items[old] = applied(value[old], inner)
            for moved in (it for it in inner if not it.path and it.change is Change.MOVED):
                inserted[moved.position], items[old] = items[old], ABSENT
    items = [item for item in items if item is not ABSENT]
    for index in sorted(index for index in inserted if index is not None):
        items.insert(index, inserted[index])
    return items


def path_text(path: Path) -> str:
    """`spec.containers[name=web].args[0]`, and `metadata.labels["app.kubernetes.io/name"]`."""
    return "".join(map(_step_text, path)).removeprefix(".")


def canonical(value: Any) -> str:
    """Equal for equal values only. To Python, true is 1."""
    return "" if value is ABSENT else json.dumps(value, sort_keys=True)


def value_at(value: Any, path: Path) -> Any:
    for step in path:
        if isinstance(value, dict) and isinstance(step, str):
            value = value.get(step, ABSENT)
        elif isinstance(value, list) and isinstance(step, Item):
            names = tuple(name for name, _ in step.keys)
            value = next((item for item in value if _identity(item, names) == step), ABSENT)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return ABSENT
    return value


def leaves(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Every scalar in a value."""
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, step))
    elif value is not ABSENT:
        yield path, value


def _step_text(step: str | int | Item) -> str:
    if isinstance(step, Item):
        return f"[{','.join(f'{name}={_key_text(value)}' for name, value in step.keys)}]"
    if isinstance(step, str) and _BARE_KEY.fullmatch(step):
        return f".{step}"
    return f"[{json.dumps(step, ensure_ascii=False)}]"


def _key_text(value: str | int) -> str:
    return value if isinstance(value, str) and _BARE_VALUE.fullmatch(value) else json.dumps(value, ensure_ascii=False)


def _changes(old: Any, new: Any, path: Path, old_at: KeyPath, new_at: KeyPath) -> Iterator[FieldChange]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            pair = old.get(key, ABSENT), new.get(key, ABSENT)
            if not (isinstance(pair[0], str) and pair[0] == pair[1]):
                yield from _changes(*pair, (*path, key), (*old_at, key), (*new_at, key))
    elif isinstance(old, list) and isinstance(new, list):
        if old != new or canonical(old) != canonical(new):
            yield from _list_changes(old, new, path, old_at, new_at)
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        change = Change.ADDED if old is ABSENT else Change.REMOVED if new is ABSENT else Change.CHANGED
        yield FieldChange(path, change, old, new, old_at, new_at)


def _list_changes(
    old: list[Any], new: list[Any], path: Path, old_at: KeyPath, new_at: KeyPath
) -> Iterator[FieldChange]:
    old_steps: list[Item] | range
    new_steps: list[Item] | range
    if keyed := _keyed(old, new):
        old_steps, new_steps = keyed
        positions = {step: index for index, step in enumerate(old_steps)}
        partners = {index: positions[step] for index, step in enumerate(new_steps) if step in positions}
    else:
        old_steps, new_steps, partners = range(len(old)), range(len(new)), dict(_aligned(old, new))
    for index in sorted(set(range(len(old))) - set(partners.values())):
        yield FieldChange((*path, old_steps[index]), Change.REMOVED, old[index], ABSENT, (*old_at, index), new_at)
    in_place = _in_order(list(partners.values()))
    for index, item in enumerate(new):
        if (partner := partners.get(index)) is None:
            yield FieldChange((*path, new_steps[index]), Change.ADDED, ABSENT, item, old_at, (*new_at, index))
            continue
        here, places = (*path, old_steps[partner]), ((*old_at, partner), (*new_at, index))
        if partner not in in_place:
            yield FieldChange(here, Change.MOVED, partner, index, *places)
        yield from _changes(old[partner], item, here, *places)


def _keyed(old: list[Any], new: list[Any]) -> tuple[list[Item], list[Item]] | None:
    """The steps to each item, by the first key that tells them all apart."""
    for names in (*_NAMES, *_OTHER_KEYS):
        before, after = _identities(old, names), _identities(new, names)
        if before is None or after is None:
            continue
        # A port or a host that is replaced by another is easier read as one changed field.
        is_replaced = set(before) - set(after) and set(after) - set(before)
        return None if is_replaced and names not in _NAMES else (before, after)
    return None


def _identities(items: list[Any], names: tuple[str, ...]) -> list[Item] | None:
    found = []
    for item in items:
        if (identity := _identity(item, names)) is None:
            return None
        found.append(identity)
    return found if len(set(found)) == len(found) else None


def _identity(item: Any, names: tuple[str, ...]) -> Item | None:
    keys = tuple((name, value_at(item, tuple(name.split(".")))) for name in names)
    return Item(keys) if all(type(value) in (str, int) for _, value in keys) else None


def _in_order(positions: list[int]) -> set[int]:
    """Those that keep their order among each other. The rest have moved."""
    if positions == (ordered := sorted(positions)):
        return set(positions)
    blocks = SequenceMatcher(None, positions, ordered, autojunk=False).get_matching_blocks()
    return {position for start, _, size in blocks for position in positions[start : start + size]}


def _aligned(old: list[Any], new: list[Any]) -> Iterator[tuple[int, int]]:
    """The position in `new` and in `old` of each item that stays, changed or not."""
    matcher = SequenceMatcher(None, [*map(canonical, old)], [*map(canonical, new)], autojunk=len(new) > 2000)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        olds, news = range(old_start, old_end), range(new_start, new_end)
        if len(olds) == len(news) or len(olds) * len(news) > _MOST_COMPARED:
            yield from zip(news, olds, strict=False)
            continue
        traits = {index: _traits(old[index]) for index in olds}
        for index in news:
            own = _traits(new[index])
            shared, partner = max(((len(own & traits[other]), -other) for other in olds), default=(0, 0))
            if shared and shared * 2 >= len(own):
                yield index, -partner
                olds = range(1 - partner, old_end)


def _traits(item: Any) -> set[object]:
    """An argument such as `--port=80` is like `--port=81`."""
    return {item.partition("=")[0]} if isinstance(item, str) else set(leaves(item))
