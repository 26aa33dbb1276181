"""Finds the Application settings that a chart needs. Each is a guess until an install with it has been checked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from preflight.argocd.controller.differences import pointer_to
from preflight.argocd.failures import Cause as RenderCause
from preflight.documents.nodes import KeyPath
from preflight.kubernetes.questions import Cause, Effect
from preflight.model.errors import GapReason
from preflight.model.files import Location
from preflight.model.keys import ObjectKey
from preflight.render.charts.excuses import blank_in_schema
from preflight.scan.behaviour.installs import Field, Install

STAND_IN = "change-me"
_VALUE = re.compile(r"\.Values((?:\.\w+)+)")
_NAMED = re.compile(r"(?<![\w.])(?:\.?Values\.)?([a-z]\w*(?:\.\w+)+)")
_OF_A_SECRET = re.compile(r"(?i)(pass(word|wd)?|secret|token|key|cookie|salt|id)$")
_NAMES_AN_OBJECT = re.compile(r"(?i)existing|secret(name|keys?\.)|(password|user)key$")
_LINES_ABOVE = 8
_MOST_VALUES = 6
_MOST_GUESSES = 4


def remedied(plain: Install) -> Install:
    """The best install that was found, which may be `plain` itself."""
    install = _with_required_values(plain)
    if not install.renders:
        return plain
    if any(one.fault.cause is Cause.TOO_LARGE for one in install.objections(Effect.REFUSED)):
        install = install.with_choices(install.choices._replace(server_side=True))
    if install.reads_the_clock:
        return install
    install = _with_fixed_values(install)
    drifting = (one for one in install.objections(Effect.OUT_OF_SYNC) if not one.target.is_hook)
    fields = [*install.varying]
    for one in drifting:
        is_item = one.fault.cause is Cause.FILLED_IN and isinstance(one.fault.paths[0][-1], int)
        added = [(*one.fault.paths[0], name) for name in ("apiVersion", "kind")]
        fields += [Field(one.target.key, path) for path in (added if is_item else one.fault.paths)]
    if fields and all(field.path for field in fields):
        return install.with_choices(install.choices._replace(ignored=tuple(_ignore_entries(fields))))
    return install


def _with_required_values(install: Install) -> Install:
    for _ in range(_MOST_VALUES):
        gap, failure = install.rendered.gap, install.unexcused.failure
        if not (gap and failure and gap.reason is GapReason.VALUES_NEEDED):
            break
        if failure.cause is RenderCause.VALUES_SCHEMA:
            guesses = blank_in_schema(install.unexcused)
        else:
            said = failure.error.rpartition("): ")[2] if failure.cause is RenderCause.CHART_REFUSES else ""
            named = [tuple(name.split(".")) for name in _NAMED.findall(said)]
            guesses = [*filter(None, [failure.value_path]), *named, *_values_near(failure.location)]
        further = (one for one in _tried(install, guesses) if one.renders or _fails_elsewhere(one, install))
        if (better := next(further, None)) is None:
            break
        install = better
    return install


def _fails_elsewhere(trial: Install, install: Install) -> bool:
    new, old, gap = trial.unexcused.failure, install.unexcused.failure, trial.rendered.gap
    return bool(new and old and new.error != old.error and gap and gap.reason is GapReason.VALUES_NEEDED)


def _with_fixed_values(install: Install) -> Install:
    """A chart that makes up a password usually takes one from its values instead."""
    for call in install.unstable_calls[:_MOST_VALUES] if install.varying else ():
        near = (path for place in (*call.related, call.location) for path in _values_near(place))
        guesses = [path for path in near if _OF_A_SECRET.search(str(path[-1])) and not _names_an_object(path)]
        steadier = (one for one in _tried(install, guesses) if _is_steadier(one, install))
        install = next(steadier, install)
    return install


def _names_an_object(path: KeyPath) -> bool:
    return bool(_NAMES_AN_OBJECT.search(".".join(map(str, path))))


def _is_steadier(trial: Install, install: Install) -> bool:
    """An object that merely goes away is one that the user would have to supply."""
    keys = [[one.key for one in it.rendered.resources] for it in (trial, install)]
    return trial.renders and keys[0] == keys[1] and len(trial.varying) < len(install.varying)


def _values_near(at: Location) -> Iterator[KeyPath]:
    """Those that a line of a template reads, and then those of the lines above it."""
    for line in range(at.line, max(0, at.line - _LINES_ABOVE), -1):
        yield from (tuple(chain.split(".")[1:]) for chain in _VALUE.findall(at.file.line_text(line)))


def _tried(install: Install, guesses: list[KeyPath]) -> Iterator[Install]:
    """Only a value that the chart leaves blank is ever set."""
    helm = install.rendered.helm_sources[0]
    blank = (
        path for path in dict.fromkeys(guesses) if not (node := helm.final.get(*path)) or node.plain() in (None, "")
    )
    for path in islice(blank, _MOST_GUESSES):
        yield install.with_choices(install.choices._replace(values=_with_stand_in(install.choices.values, path)))


def _with_stand_in(values: Any, path: KeyPath) -> Any:
    inner = values if isinstance(values, Mapping) else {}
    return {**inner, str(path[0]): _with_stand_in(inner.get(path[0]), path[1:])} if path else STAND_IN


def _ignore_entries(fields: list[Field]) -> Iterator[dict[str, Any]]:
    pointers: dict[ObjectKey, dict[str, None]] = {}
    for key, path in fields:
        pointers.setdefault(key, {})[pointer_to(path)] = None
    for key, found in pointers.items():
        yield ({"group": key.group} if key.group else {}) | {
            "kind": key.kind,
            "name": key.name,
            "jsonPointers": list(found),
        }
