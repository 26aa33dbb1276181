"""Leads from a line that Helm printed back to the line of its template. Nothing is worked out until asked."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache

from preflight.files.tree import Tree
from preflight.helm.chart import load_chart
from preflight.model.files import Location, SourceFile

_SOURCE = re.compile(r"^---\n# Source: (.*)$", re.MULTILINE)
_KEY = re.compile(r"\s*(?:- )?[\w./\"'-]+:")
_PRINTING_ACTION = re.compile(r"\{\{-?\s*(?!\s|-|(?:if|else|end|with|range|define)\b|/\*|\$\w+\s*:?=)")
_LONGEST_ALIGNED = 2000


def helm_output(data: bytes, chart: Tree) -> SourceFile:
    plain = SourceFile(chart.shown("Chart.yaml"), data)

    @cache
    def headers() -> list[tuple[int, str]]:
        return [(plain.line_of(match.start(1)), match[1]) for match in _SOURCE.finditer(plain.text)]

    @cache
    def document(index: int) -> Callable[[int], Location]:
        first, source = headers()[index]
        last = headers()[index + 1][0] - 2 if index + 1 < len(headers()) else plain.line_count
        loaded = load_chart(chart)
        if not (found := loaded.find(source) or loaded.find(f"/{source}")):
            return lambda line: chart.read("Chart.yaml").at(1)
        template = found[1]
        lines = _aligned([plain.line_text(line) for line in range(first, last + 1)], template)
        return lambda line: template.at(lines[min(max(line - first, 0), len(lines) - 1)])

    def origin(line: int) -> Location:
        index = bisect_right(headers(), line, key=lambda header: header[0]) - 1
        return document(max(index, 0))(line) if headers() else chart.read("Chart.yaml").at(1)

    return SourceFile(plain.path, data, origin=origin)


def _aligned(printed: Sequence[str], template: SourceFile) -> list[int]:
    """For each printed line, the template's line with the same key, or else the action that must have printed it."""
    written = [template.line_text(line) for line in range(1, template.line_count + 1)]
    is_long = max(len(printed), len(written)) > _LONGEST_ALIGNED
    matcher = SequenceMatcher(None, [*map(_shape, printed)], [*map(_shape, written)], autojunk=is_long)
    lines: list[int] = []
    for operation, start, end, first, last in matcher.get_opcodes():
        if operation == "equal":
            lines += range(first + 1, last + 1)
        else:
            actions = (index + 1 for index in range(first, last) if _PRINTING_ACTION.search(written[index]))
            lines += [next(actions, max(first, 1))] * (end - start)
    return lines or [1]


def _shape(line: str) -> str:
    key = _KEY.match(line)
    return key[0] if key else line.rstrip()
