"""Reads objects that are plain dicts. Any part of one may be missing, or of the wrong type."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Body = Mapping[str, Any]
Annotations = Mapping[str, str]


def value_at(value: object, *path: str | int) -> Any:
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: object, *path: str | int) -> str:
    found = value_at(value, *path)
    return found if isinstance(found, str) else ""


def list_at(value: object, *path: str | int) -> list[Any]:
    found = value_at(value, *path)
    return found if isinstance(found, list) else []


def texts_at(value: object, *path: str | int) -> list[str]:
    return [item for item in list_at(value, *path) if isinstance(item, str)]


def annotations_of(body: Body) -> Annotations:
    found = value_at(body, "metadata", "annotations")
    return {name: text_at(found, name) for name in found} if isinstance(found, dict) else {}


def words(annotations: Annotations, name: str) -> list[str]:
    """The items of an annotation that holds a list."""
    return [word.strip() for word in annotations.get(name, "").split(",") if word.strip()]
