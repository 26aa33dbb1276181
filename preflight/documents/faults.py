"""Where a syntax error was made, which can be well before the parser notices it."""

from __future__ import annotations

from preflight.documents.nodes import Scalar
from preflight.model.files import SourceFile

_NOTICED_LATE = ("could not find expected ':'", "found unexpected end of stream", "found unexpected document indicator")


def true_offset(file: SourceFile, problem: str, noticed: int, began: int, last_styled: Scalar | None) -> int:
    """`began` is where the parser's current construct starts. `last_styled` is the last scalar that is not plain."""
    if last_styled and _ran_into_the_next_quote(last_styled):
        return last_styled.start
    if problem.startswith(_NOTICED_LATE) or noticed >= len(file.text):
        return began
    is_in_brackets = problem.startswith("did not find expected ','") and file.text[noticed] not in "]}"
    # A line that is indented no further than the bracket's was not meant to be inside it.
    if (
        is_in_brackets
        and file.line_of(noticed) > file.line_of(began)
        and _indent(file, noticed) <= _indent(file, began)
    ):
        return began
    return noticed


def _ran_into_the_next_quote(scalar: Scalar) -> bool:
    file = scalar.file
    is_followed_by_text = file.text[scalar.end : scalar.end + 1] not in " \t\r\n,]}"
    return scalar.style in ("'", '"') and is_followed_by_text and file.line_of(scalar.end - 1) > scalar.line


def _indent(file: SourceFile, offset: int) -> int:
    line = file.line_text(file.line_of(offset))
    return len(line) - len(line.lstrip())
