"""A value on a key that the chart never reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from preflight.analysis.diagnosis import lines_beside, some_of
from preflight.analysis.helm_source import HelmSource, is_written_once
from preflight.analysis.parameter_causes import name_problem
from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.documents.nodes import Node, dotted
from preflight.helm.chart import Chart
from preflight.helm.templates import ValuePath, value_paths
from preflight.helm.unread import Unread, unread_keys
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity

_FEW = 3
_MOST_LINES = 8
_ANCHOR = re.compile(r"[:-]\s+&[\w-]+\s")


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        if not helm.chart.is_complete:
            continue
        layers = [*(layer.values for layer in helm.files), helm.inline]
        in_strings = value_paths("\n".join(parameter.value for parameter in helm.inputs.parameters))
        in_strings = in_strings.union(*(_paths_in(layer.file) for layer in layers))
        misnamed = {s.name for _, s in helm.settings if name_problem(helm, s.assignment.path)}
        explained = {(name.file, name.start) for name in misnamed}
        given = [
            found
            for found in unread_keys(helm.chart, helm.user, helm.dialect.major, in_strings)
            if (found.entry.key.file, found.entry.key.start) not in explained and UNKNOWN not in dotted(found.path)
        ]
        own = _in_own_defaults(helm.chart, helm.dialect.major) if helm.is_own(helm.chart) else []
        unread = [*(f for f in own if f.path not in in_strings), *(f for f in given if not _restates_default(helm, f))]
        unread = [found for found in unread if not _is_aliased(found.entry.key, found.entry.value)]
        findings = [*(_misplaced(found) for found in unread if found.meant is not None), *_dead(helm, unread)]
        yield from map(helm.placed, findings)


@lru_cache(maxsize=64)
def _in_own_defaults(chart: Chart, helm_major: int) -> list[Unread]:
    """A chart's values.yaml is the user's values of its subcharts. A default that it never reads is its own affair."""
    subcharts = {dependency.name for dependency in chart.dependencies}
    found = unread_keys(chart, chart.defaults(helm_major), helm_major, set()) if subcharts else ()
    return [one for one in found if one.in_subchart or one.path[0] in subcharts]


def _restates_default(helm: HelmSource, found: Unread) -> bool:
    default = helm.defaults.get(*found.path)
    return default is not None and default.plain() == found.entry.value.plain()


def _misplaced(found: Unread) -> Finding:
    assert found.meant is not None
    key, meant = dotted(found.path), dotted(found.meant)
    if found.in_subchart and len(found.path) == len(found.meant):
        message = f"{key} reaches no template: the subchart gets only the values under its alias or name"
        fix = f"write {meant} for {key}"
    elif found.in_subchart:
        message = f"{key} reaches no template: a subchart gets only the values under its name"
        fix = f"move it to {meant}"
    elif found.path[:-1] == found.meant:
        message = f"The chart reads no {key}: its values are not nested under its own name"
        fix = f"move what is under {key} up one level"
    else:
        message = f"The chart reads no {key}, so this has no effect"
        fix = f"write it as nested keys: {meant}" if key == meant else f"the chart reads {meant}"
    return Finding(Severity.WARNING, found.entry.key.location(), message, fix=fix, subject=key)


def _dead(helm: HelmSource, unread: list[Unread]) -> Iterator[Finding]:
    by_file: dict[SourceFile, list[Unread]] = {}
    for found in unread:
        if found.meant is None:
            by_file.setdefault(found.entry.key.file, []).append(found)
    for in_file in by_file.values():
        first, *others = (found.entry.key.location() for found in in_file[:_MOST_LINES])
        yield Finding(
            Severity.WARNING if _is_a_mistake(helm, first.path, in_file) else Severity.NOTE,
            first,
            f"No template of the chart {helm.chart.name} reads {some_of(dotted(found.path) for found in in_file)}",
            other_lines=lines_beside(first, others),
            fix="look the key up in the chart's values.yaml, or remove it",
            subject=helm.chart.name,
        )


def _is_a_mistake(helm: HelmSource, path: str, unread: list[Unread]) -> bool:
    """A file or a template may serve many charts, and one with many such keys is an old copy of the defaults."""
    application = helm.rendered.application
    if not is_written_once(application) or len(unread) > _FEW:
        return False
    is_in_chart = path in (file.path for file in helm.chart.files.values())
    return path == application.node.file.path or is_in_chart or all(found.is_aimed for found in unread)


@lru_cache(maxsize=128)
def _paths_in(file: SourceFile) -> set[ValuePath]:
    return value_paths(file.text) if b"Values" in file.data else set()


def _is_aliased(key: Node, value: Node) -> bool:
    """Whether the entry holds an anchor, for which an unread key is the usual place."""
    if key.file is not value.file or b"&" not in key.file.data:
        return False
    return _ANCHOR.search(key.file.text, key.start, max(key.end, value.end)) is not None
