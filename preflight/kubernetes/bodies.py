"""Reading and editing objects that are plain dicts, by the path of a field."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from preflight.documents.nodes import KeyPath

if TYPE_CHECKING:
    from preflight.kubernetes.client import Body

ABSENT: Any = object()
_SELECTED = re.compile(r'([\w./-]+)=("(?:[^"\\]|\\.)*"|[^,\]]*)')
_SELECTOR = re.compile(rf"\[(?:{_SELECTED.pattern},?)+\]")


def load(text: str) -> Body:
    """Go prints a whole float without a point, so `1.00066e+09` reaches the server as an integer."""
    return dict(_DECODER.decode(text))


def _number(text: str) -> float:
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 1e21 else value


_DECODER = json.JSONDecoder(parse_float=_number)


def get(value: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(value, dict):
            value = value.get(step, ABSENT)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return ABSENT
    return value


def mapping(value: Any, *path: str | int) -> Body:
    found = get(value, *path)
    return found if isinstance(found, dict) else {}


def text(value: Any, *path: str | int) -> str:
    found = get(value, *path)
    return found if isinstance(found, str) else ""


def children(value: Any) -> list[tuple[Any, Any]]:
    return list(value.items()) if isinstance(value, dict) else list(enumerate(value)) if isinstance(value, list) else []


def walk(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """All that is below `value`, a field after those that it holds."""
    for step, child in children(value):
        yield from walk(child, (*path, step))
        yield (*path, step), child


def with_value(value: Any, path: KeyPath, new: Any) -> Any:
    """A copy with `new` at `path`, or without that field if `new` is ABSENT. It shares what stays the same."""
    if not path:
        return new
    step, inner = path[0], with_value(get(value, path[0]), path[1:], new)
    if isinstance(step, int):
        items = value if isinstance(value, list) else []
        return [*items[:step], *([] if inner is ABSENT else [inner]), *items[step + 1 :]]
    return {key: item for key, item in (mapping(value) | {step: inner}).items() if item is not ABSENT}


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def differing(before: Any, after: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    """The deepest fields of `after` that are new or changed, and those that it has lost."""
    if before == after:
        return
    if not children(after):
        yield path
        return
    steps = dict(children(after))
    for step, child in steps.items():
        yield from differing(get(before, step), child, (*path, step))
    yield from ((*path, step) for step, _ in children(before) if step not in steps)


def resolve(body: Body, field: str) -> KeyPath:
    """The path for the server's name of a field, with at most one step that the object lacks.

    Names look like `spec.ports[0].name`, `data[a.b]` or `.spec.ports[port=80,protocol="TCP"].name`.
    """
    path: KeyPath = ()
    rest, value = field, body
    while rest := rest.removeprefix("."):
        step, rest = _item(value, rest) if isinstance(value, list) else _key(mapping(value), rest)
        if step is None:
            break
        path, value = (*path, step), get(value, step)
        if value is ABSENT:
            break
    return path


def selected(items: list[Any], selector: str) -> list[int]:
    """The items that fit `[name="a"]`. A key that an item lacks has its default, which is not known here."""
    wanted = [(key, value.strip('"')) for key, value in _SELECTED.findall(selector)]
    return [
        index
        for index, item in enumerate(items)
        if any(key in mapping(item) for key, _ in wanted)
        and all(str(item.get(key, value)) == value for key, value in wanted)
    ]


def _key(entries: Body, rest: str) -> tuple[str | None, str]:
    for key in sorted(entries, key=len, reverse=True):
        for written in (key, f"[{key}]"):
            if rest.startswith(written) and rest[len(written) : len(written) + 1] in ("", ".", "["):
                return key, rest[len(written) :]
    missing = re.match(r"\w+", rest)
    return missing[0] if missing else None, ""


def _item(items: list[Any], rest: str) -> tuple[int | None, str]:
    if index := re.match(r"\[(\d+)\]", rest):
        return int(index[1]), rest[index.end() :]
    if selector := _SELECTOR.match(rest):
        return next(iter(selected(items, selector[0])), None), rest[selector.end() :]
    return None, ""
