"""What the text of a template says about one of its lines. Templates are scanned for words, never evaluated."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.helm.chart import Chart
from preflight.helm.templates import Template, actions, templates_of
from preflight.model.files import Location, SourceFile

_OPENS = re.compile(r"-?\s*(if|range|with|block|define)\b")
_CONTINUES = re.compile(r"-?\s*else\b")
_ENDS = re.compile(r"-?\s*end\b")


def conditions_around(line: Location) -> str:
    """The text of each `if`, `with` and `range` that the line is in."""
    start, blocks = line.file.line_span(line.line)[0], list[str]()
    for action in actions(line.file.text):
        if action.start >= start:
            break
        if _OPENS.match(action.code):
            blocks.append(action.text)
        elif blocks and _CONTINUES.match(action.code):
            blocks[-1] += f" {action.text}"
        elif blocks and _ENDS.match(action.code):
            blocks.pop()
    return "\n".join(blocks)


def included_by(chart: Chart, line: Location) -> list[Template]:
    """The `define`s that the line calls, and those that they call."""
    return templates_of(chart).called_by(Template(line.file, actions=list(actions(line.text))))


def lines_with_key(chart: Chart, file: SourceFile, key: str) -> Iterator[Location]:
    """Where the file, or a `define` that it reaches, spells out the key."""
    pattern = re.compile(rf"(?:^[ \t-]*|[{{,}}] *)[\"']?({re.escape(key)})[\"']?:(?!\S)", re.MULTILINE)
    for template in templates_of(chart).reached_from([file]):
        if template.name or template.file is file:
            start, end = template.span if template.name else (0, len(file.text))
            for match in pattern.finditer(template.file.text, start, end):
                yield template.file.span(*match.span(1))
