"""Finds the one line to change so that a file with a syntax error parses further."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.bisect.outline import Outline
from preflight.helm.values import read_values
from preflight.model.files import Edit, SourceFile

_MOST_SUSPECTS = 8
_NEARBY_LINES = 200


def repaired(outline: Outline, suspects: Iterable[int]) -> tuple[int, SourceFile] | None:
    """The line, and the file with that line changed. Deleting lines would not do: it leaves orphans, and new errors."""
    file = outline.file
    best, reached = None, _parses_until(file)
    for line in list(suspects)[:_MOST_SUSPECTS]:
        start = file.line_span(line)[0]
        for text in _rewritings(outline, line):
            candidate = file.edited([Edit(file, start, start + len(file.line_text(line)), text)])
            if (until := _parses_until(candidate)) > reached:
                best, reached = (line, candidate), until
            if reached > file.line_count:
                return best
    return best


def parses(file: SourceFile) -> bool:
    return _parses_until(file) > file.line_count + 1


def _parses_until(file: SourceFile) -> float:
    # Helm 4 reads every document, if they are UTF-8.
    error = read_values(file if file.encoding == "utf-8" else SourceFile(file.path, file.text.encode()), 4).error
    return error.location.line if error else float("inf")


def _rewritings(outline: Outline, line: int) -> Iterator[str]:
    """Those that keep the most come first."""
    text, file = outline.file.line_text(line), outline.file
    nearby = map(file.line_text, range(max(1, line - _NEARBY_LINES), min(line + _NEARBY_LINES, file.line_count) + 1))
    indents = sorted({0, 2, *map(_indent, nearby)}, key=lambda indent: abs(indent - _indent(text)))
    yield from (" " * indent + text.lstrip() for indent in indents[:5])
    yield outline.blanked(line).rstrip("\r\n")
    yield f"{' ' * _indent(text)}x{line}:"
    yield " "


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" "))
