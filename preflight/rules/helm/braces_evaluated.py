"""Braces for another tool that Helm evaluates to nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from preflight.analysis.applicationset_wording import HELM_OBJECTS, one_line
from preflight.analysis.braces import Braces, braces_in_values, by_file, foreign_braces
from preflight.analysis.diagnosis import lines_beside
from preflight.analysis.helm_source import HelmSource
from preflight.analysis.subject import Subject
from preflight.analysis.template_mentions import live_mentions
from preflight.analysis.trials import with_edits
from preflight.helm.chart import Chart
from preflight.model.files import Edit
from preflight.model.findings import Finding, Severity

_TPL = re.compile(r"\btpl\b")
# Few templates have one, and the others need not be taken apart.
_OTHER_FIELD = re.compile(rf"\{{\{{[^{{}}\n]{{0,200}}?(?<![\w)])\.(?!{'|'.join(sorted(HELM_OBJECTS))})[A-Za-z]")
# Each file costs two renders.
_MOST_FILES = 4


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        charts = (chart for chart in helm.chart.family() if helm.is_own(chart) and chart.templates)
        own = (chart for chart in charts if not helm.is_upstream(chart.metadata.file))
        groups = list(by_file(one for chart in own for one in _in_templates(chart)))
        for group in islice([*groups, *by_file(_gone_from_values(helm))], _MOST_FILES):
            before = [resource.json for resource in helm.source.resources]
            if _output(helm, (one.blank for one in group)) != before:
                continue
            escapes = tuple(one.escape for one in group)
            if (after := _output(helm, escapes)) != before:
                first, *others = group
                is_sure = after is not None and all(one.is_certain and one.file.local for one in group)
                yield Finding(
                    Severity.WARNING,
                    first.location,
                    f"Helm evaluates {one_line(first.text)} to nothing, so the manifest has a gap there",
                    other_lines=lines_beside(first.location, (one.location for one in others)),
                    fix=first.advice(helm),
                    edits=escapes if is_sure and group in groups else (),
                    subject=".".join(first.field),
                )


@lru_cache(maxsize=128)
def _in_templates(chart: Chart) -> list[Braces]:
    """An ApplicationSet is the matter of applicationset-in-chart."""
    files = (file for path, file in chart.templates.items() if path.endswith((".yaml", ".yml")) and "/_" not in path)
    files = (file for file in files if "kind: ApplicationSet" not in file.text and _OTHER_FIELD.search(file.text))
    return [one for file in files for one in foreign_braces(file) if _is_lost(one)]


def _gone_from_values(helm: HelmSource) -> list[Braces]:
    found = list(filter(_is_lost, braces_in_values(helm)))
    if not found or not helm.source.resources or not live_mentions(helm, _TPL):
        return []
    output = "".join(resource.json for resource in helm.source.resources)
    return [one for one in found if f".{'.'.join(one.field)}" not in output]


def _is_lost(braces: Braces) -> bool:
    """A comment loses nothing, and a test or a default may be written for a field that is not there."""
    is_comment = braces.location.text.lstrip().startswith("#")
    is_optional = re.match(r"\{\{-?\s*(?:if|with|range|\$)|.*\bdefault\b", braces.text)
    return bool(braces.field) and not is_comment and (braces.is_certain or not is_optional)


def _output(helm: HelmSource, edits: Iterable[Edit]) -> list[str] | None:
    trial = with_edits(helm.rendered, edits)
    source = helm.counterpart(trial) if trial else None
    return [resource.json for resource in source.resources] if source and not (source.failure or source.gap) else None
