"""Applies the `fields` of a JSON report as docs/diff.md tells a script to, with none of preflight's code."""

import copy
import json
import re

_STRING = r'"(?:[^"\\]|\\.)*"'
_PAIR = rf"([\w.]+)=({_STRING}|[^,\]]+)"
_STEP = re.compile(rf"\.?([\w-]+)|\[({_STRING}|\d+)\]|\[((?:{_PAIR},?)+)\]")
_GONE = object()


def patched(base, fields):
    result = copy.deepcopy(base)
    # Every path is followed before anything is changed.
    places = [(field, *_place(result, _steps(field["path"]), field.get("change") == "added")) for field in fields]
    insertions, lists = [], []
    for field, parent, step in sorted(places, key=lambda place: place[0].get("change") == "moved"):
        change = field.get("change", "changed")
        if "index" in field:
            insertions.append((field["index"], parent, field["after"] if change == "added" else parent[step]))
        if isinstance(parent, list) and change in ("moved", "removed"):
            parent[step] = _GONE
            lists.append(parent)
        elif change == "removed":
            del parent[step]
        elif "index" not in field:
            parent[step] = field["after"]
    for items in lists:
        items[:] = [item for item in items if item is not _GONE]
    for index, items, item in sorted(insertions, key=lambda insertion: insertion[0]):
        items.insert(index, item)
    return result


def _steps(path):
    matches = list(_STEP.finditer(path))
    assert "".join(match[0] for match in matches) == path
    return [match[1] or (json.loads(match[2]) if match[2] else _keys(match[3])) for match in matches]


def _keys(text):
    return {name: json.loads(it) if it[0] in '"-0123456789' else it for name, it in re.findall(_PAIR, text)}


def _place(value, steps, is_added):
    for step in steps[:-1]:
        value = value[_position(value, step)]
    return value, None if is_added and isinstance(value, list) else _position(value, steps[-1])


def _position(items, step):
    if not isinstance(step, dict):
        return step

    def key(item, name):
        return item["metadata"]["name"] if name == "metadata.name" else item[name]

    (position,) = (at for at, item in enumerate(items) if all(key(item, name) == it for name, it in step.items()))
    return position
