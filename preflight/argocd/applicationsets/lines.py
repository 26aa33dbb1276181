"""Leads from a line of a template's result back to the line of the template."""

from __future__ import annotations

import re
from functools import cache

from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Scalar
from preflight.model.files import Location, SourceFile

_MOST_COMPARISONS = 1_000_000


def generated_file(template: Scalar, text: str) -> SourceFile:
    """`text`, which the block `template` gave, as a file whose locations lead into that block."""
    block = embedded_file(template)
    template_lines = cache(lambda: _align(template.text.split("\n"), text.split("\n")))

    def origin(line: int) -> Location:
        return block.at(template_lines()[min(line, len(template_lines())) - 1])

    return SourceFile(block.path, text.encode(errors="surrogateescape"), origin=origin)


def filled_scalar(template: Scalar, text: str) -> Scalar:
    """The result in the template's place. A block whose lines have moved gets a file that knows where to."""
    if template.style != "|" or text.count("\n") == template.text.count("\n"):
        return Scalar(template.file, template.start, template.end, text, text, template.style or '"')
    body = generated_file(template, text)
    file = SourceFile(body.path, b"|\n" + body.data, origin=lambda n: body.at(n - 1) if n > 1 else template.location())
    return Scalar(file, 0, len(file.text), text, text, "|")


def _align(template: list[str], result: list[str]) -> list[int]:
    """For each line of the result, the next template line that starts alike, going round for loops."""
    if len(template) * len(result) > _MOST_COMPARISONS:
        return list(range(1, len(result) + 1))
    starts = [line.partition("{{")[0].rstrip() for line in template]
    writes = [bool(re.match(r"\s*\{\{-?\s*(?!(if|else|end|range|with)\b)[^\s-]", line)) for line in template]
    numbers, current = [], -1
    for line in result:
        order = [*range(current + 1, len(template)), *range(current, -1, -1)]
        alike = (n for n in order if starts[n].strip() and line.startswith(starts[n]))
        writing = (n for n in [max(current, 0), *order] if writes[n])
        current = next(alike, next(writing, current)) if line.strip() else current
        numbers.append(max(current, 0) + 1)
    return numbers
