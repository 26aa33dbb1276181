"""A template, or a file that a template reads, which .helmignore hides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from preflight.analysis.diagnosis import some_of
from preflight.analysis.helmignore import narrowing
from preflight.analysis.subject import Subject
from preflight.helm.chart import Chart
from preflight.helm.templates import templates_of
from preflight.model.findings import Finding, Severity
from preflight.render.helm.ignore import IGNORE_FILE, Ignore, Pattern

_FILE_READ = re.compile(r'\.Files\.(?:Get|GetBytes|Lines) +"([^"]+)"')
_KIND = re.compile(r"^kind:", re.MULTILINE)
_TEST = re.compile(r"/tests?/|_test\.ya?ml$")


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        if helm.is_own(helm.chart) and IGNORE_FILE in helm.chart.files:
            for pattern, paths in _hidden(helm.chart).items():
                yield Finding(
                    Severity.WARNING,
                    pattern.location,
                    f"This line also hides {some_of(paths)}, so Helm renders the chart without",
                    related=(helm.chart.files[paths[0]].at(1, "never loaded"),),
                    fix=narrowing(pattern, paths[0])[0],
                    subject=pattern.text,
                )


@lru_cache(maxsize=64)
def _hidden(chart: Chart) -> dict[Pattern, list[str]]:
    ignore, found = Ignore(chart.files), dict[Pattern, list[str]]()
    loaded = ignore.visible(chart.templates)
    for path, file in chart.templates.items():
        pattern = None if path in loaded else ignore.hiding(path)
        if pattern and path.endswith((".yaml", ".yml")) and _KIND.search(file.text) and not _is_meant(pattern, path):
            found.setdefault(pattern, []).append(path)
    texts = (one.text for one in templates_of(chart).reached_from(loaded.values()))
    for path in dict.fromkeys(path for text in texts for path in _FILE_READ.findall(text)):
        if path in chart.files and (pattern := ignore.hiding(path)):
            found.setdefault(pattern, []).append(path)
    return found


def _is_meant(pattern: Pattern, template: str) -> bool:
    """A pattern that spells a template out is a way to switch it off."""
    names_it = pattern.is_anchored or pattern.text.removesuffix("/") in template.split("/")
    return bool(_TEST.search(template)) or (names_it and not pattern.is_negated)
