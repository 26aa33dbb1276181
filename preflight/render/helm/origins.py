"""Leads from a line that Helm printed back to the line of its template. Nothing is worked out until asked."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache

from preflight.files.tree import Tree
from preflight.helm.chart import load_chart
from preflight.helm.templates import actions
from preflight.model.files import Location, SourceFile

_SOURCE = re.compile(r"^---\n# Source: (.*)$", re.MULTILINE)
_KEY = re.compile(r"\s*(?:- )?[\w./\"'-]+:")
_PRINTING_ACTION = re.compile(r"\{\{-?\s*(?!\s|-|(?:if|else|end|with|range|define)\b|/\*|\$\w+\s*:?=)")
_OPENING = re.compile(r"-?\s*(if|with|range|define|block)\b")
_END = re.compile(r"-?\s*end\b")
_INDENT = re.compile(r"\bn?indent +(\d+)")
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
        lines = aligned([plain.line_text(line) for line in range(first, last + 1)], template)
        return lambda line: template.at(lines[min(max(line - first, 0), len(lines) - 1)])

    def origin(line: int) -> Location:
        index = bisect_right(headers(), line, key=lambda header: header[0]) - 1
        return document(max(index, 0))(line) if headers() else chart.read("Chart.yaml").at(1)

    return SourceFile(plain.path, data, origin=origin)


def aligned(printed: Sequence[str], template: SourceFile) -> list[int]:
    """For each printed line, the template's line with the same key, or else the action that must have printed it."""
    written = [template.line_text(line) for line in range(1, template.line_count + 1)]
    is_long = max(len(printed), len(written)) > _LONGEST_ALIGNED
    matcher = SequenceMatcher(None, [*map(_shape, printed)], [*map(_shape, written)], autojunk=is_long)
    looped = _in_loops(template)
    lines: list[int] = []
    for operation, start, end, first, last in matcher.get_opcodes():
        if operation == "equal":
            lines += range(first + 1, last + 1)
            continue
        printers = [index + 1 for index in range(first, last) if _PRINTING_ACTION.search(written[index])]
        for text in printed[start:end]:
            before = lines[-1] if lines else 0
            # Only one round of a loop is matched above.
            again = looped.get(_shape(text), [])
            following = [before, before + 1] if looped and not printers else []
            choices = [number for number in printers or following if _may_print(template.line_text(number), text)]
            alike = [number for number in again if number > before] or again
            lines.append(next(iter(alike or choices or printers), before or 1))
    return lines or [1]


def _in_loops(template: SourceFile) -> dict[str, list[int]]:
    """The lines inside a `range` that start with a key, by that key."""
    found: dict[str, list[int]] = {}
    blocks: list[int] = []
    for action in actions(template.text):
        if opening := _OPENING.match(action.code):
            blocks.append(template.line_of(action.start) if opening[1] == "range" else 0)
        elif blocks and _END.match(action.code) and (first := blocks.pop()) and not any(blocks):
            for line in range(first, template.line_of(action.start) + 1):
                if key := _KEY.match(template.line_text(line)):
                    found.setdefault(key[0], []).append(line)
    return found


def _may_print(line: str, printed: str) -> bool:
    width, depth = _INDENT.search(line), len(printed) - len(printed.lstrip())
    if width:
        return depth >= int(width[1])
    return line.lstrip(" -").startswith("{{") and _PRINTING_ACTION.search(line) is not None


def _shape(line: str) -> str:
    key = _KEY.match(line)
    return key[0] if key else line.rstrip()
