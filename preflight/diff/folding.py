"""Changes that the reports for people only count."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from preflight.compare.objects import Change, FieldChange, Path, path_text
from preflight.diff.results import Fold
from preflight.model.keys import ObjectKey

_VERSION_LABELS = ("helm.sh/chart", "chart", "app.kubernetes.io/version")
_DIGEST = re.compile(r"(?:sha\d+[:-])?[0-9a-f]{32,128}")
_DIGEST_NAME = re.compile(r"checksum|hash|sha\d|md5|digest", re.IGNORECASE)


class FoldRule(NamedTuple):
    """An entry of the config's `diff.fold`. In each part, `*` stands for any text."""

    application: str = "*"
    kind: str = "*"
    name: str = "*"
    path: str = ""
    """Covers the fields below it too. Without one, the rule covers the whole object."""


def by_nature(change: FieldChange) -> Fold | None:
    """What every new version of a chart brings."""
    if change.change is not Change.CHANGED or change.path[-3:-1] not in (
        ("metadata", "labels"),
        ("metadata", "annotations"),
    ):
        return None
    name = str(change.path[-1])
    if name in _VERSION_LABELS:
        return Fold.VERSION
    return Fold.CHECKSUM if names_a_digest(name) and is_digest(change.after) else None


def names_a_digest(key: str) -> bool:
    return _DIGEST_NAME.search(key) is not None


def is_digest(value: object) -> bool:
    return isinstance(value, str) and _DIGEST.fullmatch(value) is not None


def by_config(rules: Iterable[FoldRule], application: str, key: ObjectKey, path: Path = ()) -> bool:
    return any(
        all(map(_matches, rule[:3], (application, key.kind, key.name)))
        and (not rule.path or any(_matches(rule.path, path_text(path[: size + 1])) for size in range(len(path))))
        for rule in rules
    )


def _matches(pattern: str, text: str) -> bool:
    """Not fnmatch, to which the brackets of a path would be sets of characters."""
    first, *rest = pattern.split("*")
    if not rest or not text.startswith(first):
        return text == pattern
    position = len(first)
    for part in rest[:-1]:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return text[position:].endswith(rest[-1])
