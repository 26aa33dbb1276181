"""The plain forms of a jq path: keys, indexes, `[]`, `?`, pipes, and `select` on one field.

jq is a whole language, and an expression of the checked repository is never run. Any other form is "cannot tell".
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from preflight.argocd.controller.bodies import value_at
from preflight.documents.nodes import KeyPath

_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/])*"'
_NAME = r"[A-Za-z_]\w*"
_STEP = re.compile(
    rf"\s*(?:\|\s*(?=\.))?(?:\.(?P<name>{_NAME})|\.(?P<quoted>{_STRING})|\.?\[\s*(?P<index>{_STRING}|\d{{1,9}}|)\s*\])"
    r"(?P<optional>\??)",
    re.ASCII,
)
_SELECT = re.compile(
    rf"\s*\|\s*select\(\s*(?P<field>(?:\.{_NAME})+)\s*(?P<operator>[=!]=)\s*(?P<text>{_STRING})\s*\)", re.ASCII
)


class _Into(NamedTuple):
    key: str | int | None
    """None for every item."""
    is_optional: bool


class _Select(NamedTuple):
    field: tuple[str, ...]
    text: str
    is_equal: bool


class _WrongType(Exception):
    """jq stops, and the expression then hides nothing in this object."""


def jq_paths(expression: str, body: object) -> list[KeyPath] | None:
    """The paths that the expression names, which need not exist. None if it is not of a plain form."""
    if (steps := _parse(expression.strip())) is None:
        return None
    reached: list[tuple[KeyPath, Any]] = [((), body)]
    try:
        for step in steps:
            reached = [found for path, value in reached for found in _follow(step, path, value)]
    except _WrongType:
        return []
    return [path for path, _ in reached]


@lru_cache(maxsize=512)
def _parse(expression: str) -> tuple[_Into | _Select, ...] | None:
    steps: list[_Into | _Select] = []
    at = 0 if expression.startswith(".") else len(expression)
    while at < len(expression):
        if match := _SELECT.match(expression, at):
            steps.append(_Select(tuple(match["field"].split(".")[1:]), json.loads(match["text"]), "!" not in match[2]))
        elif match := _STEP.match(expression, at):
            literal = match["quoted"] or match["index"]
            key = int(literal) if literal and literal.isdigit() else json.loads(literal) if literal else match["name"]
            steps.append(_Into(key, bool(match["optional"])))
        else:
            return None
        at = match.end()
    return tuple(steps) or None


def _follow(step: _Into | _Select, path: KeyPath, value: Any) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(step, _Select):
        if (value_at(value, *step.field) == step.text) == step.is_equal:
            yield path, value
    elif step.key is None and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key), item
    elif step.key is not None and (value is None or isinstance(value, dict if isinstance(step.key, str) else list)):
        yield (*path, step.key), value_at(value, step.key)
    elif not step.is_optional:
        raise _WrongType
