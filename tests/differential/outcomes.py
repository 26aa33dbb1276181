"""What a tool made of an input, in a form in which preflight's answer and the real one can be compared."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from preflight.documents.errors import LEFT_OUT

ERROR_TEXT = "error text"
_TRACKING = {"labels": "app.kubernetes.io/instance", "annotations": "argocd.argoproj.io/tracking-id"}


class Outcome(NamedTuple):
    ok: bool | None
    """None where preflight gave no verdict."""
    content: Any = None
    """The values or the objects."""
    error: str = ""


def difference(ours: Outcome, real: Outcome) -> str | None:
    """How preflight is wrong, if it is."""
    if ours.ok != real.ok:
        return "verdict"
    if real.ok:
        return None if _comparable(ours.content) == _comparable(real.content) else "content"
    # preflight leaves out what an error quotes from the file.
    pattern = ".*".join(map(re.escape, ours.error.split(LEFT_OUT)))
    return None if re.fullmatch(pattern, real.error, re.DOTALL) else ERROR_TEXT


def untracked(manifest: Any) -> Any:
    """An object without the mark that Argo CD adds, and without the maps that are empty once it is gone."""
    metadata = (manifest or {}).get("metadata")
    if not isinstance(metadata, dict):
        return {key: value for key, value in (manifest or {}).items() if key != "metadata" or value is not None}
    kept = dict(metadata)
    for field, mark in _TRACKING.items():
        if isinstance(kept.get(field), dict):
            kept[field] = {key: value for key, value in kept[field].items() if key != mark}
        if kept.get(field) in (None, {}):
            kept.pop(field, None)
    return {key: value for key, value in manifest.items() if key != "metadata"} | ({"metadata": kept} if kept else {})


def without_nulls(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: without_nulls(item) for key, item in value.items() if item is not None}


def _comparable(value: Any) -> Any:
    """Numbers are compared as Helm holds them, as floats, and `true` is not 1."""
    if isinstance(value, dict):
        return {_comparable(key): _comparable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    if isinstance(value, str):
        # Python and Go differ on how many replacement characters a run of broken UTF-16 is worth.
        return re.sub("\ufffd+", "\ufffd", value)
    return ("number", float(value)) if type(value) in (int, float) else value
