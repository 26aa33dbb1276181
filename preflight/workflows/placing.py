"""Leads from characters of a string's value back to the characters that the user typed, to point at or to edit."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence
from preflight.model.files import Edit, Location, SourceFile

_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")
_HEADER = re.compile(r"[^\r\n]*")
_ESCAPES = {"'": r"''|", '"': r"\\(?:x..|u....|U........|[\s\S])|"}
_BLANK_ESCAPE = re.compile(r"\\[\stnrvfN_LP]")
_MOST_LINES_AHEAD = 40
_VISIBLE = re.compile(r"\S")


class Change(NamedTuple):
    """Replace `scalar.text[start:end]`, which starts and ends with a visible character."""

    start: int
    end: int
    replacement: str


class Embedded(SourceFile):
    """YAML in a string. `text` stands in for the string's own, and has the same length."""

    def __init__(self, outer: Scalar, text: str | None = None) -> None:
        file = embedded_file(outer)
        super().__init__(file.path, file.data if text is None else file.with_text(text).data, origin=file.origin)
        self.outer = outer

    def span(self, start: int, end: int, label: str = "") -> Location:
        is_placed = start in _typed_spans(self.outer)
        return locate(self.outer, start, end, label) if is_placed else super().span(start, end, label)


def is_flow(node: Node | None) -> bool:
    return isinstance(node, Mapping | Sequence) and node.flow


def locate(scalar: Scalar, start: int, end: int, label: str = "") -> Location:
    """Where `scalar.text[start:end]` is; the whole scalar if that cannot be told."""
    spans = _typed_spans(scalar)
    if start not in spans:
        return scalar.location(label)
    file, (first, last) = scalar.file, (spans[start][0], spans.get(end - 1, spans[start])[1])
    if file.origin and not isinstance(file, Embedded) and (source := _template_line(file, file.line_of(first))):
        return source._replace(label=label)
    return file.span(first, last, label)


def edits_inside(scalar: Scalar, changes: Iterable[Change], *, in_flow: bool) -> tuple[Edit, ...]:
    """The edits that make all these changes to a string and keep its style, or none at all."""
    spans, ordered, typed = _typed_spans(scalar), sorted(set(changes)), []
    if ordered and not scalar.style and (in_flow or (ordered[0].start == 0 and ordered[0].replacement[0] == "'")):
        ordered = _in_double_quotes(scalar.text, ordered)
    for start, end, text in ordered:
        if start not in spans or end - 1 not in spans or (scalar.style != "|" and "\n" in scalar.text[start:end]):
            return ()
        typed.append(Change(spans[start][0], spans[end - 1][1], _escaped(text, scalar.style)))
    return edits_of(scalar.file, typed)


def _in_double_quotes(text: str, changes: list[Change]) -> list[Change]:
    """The changes, and the quotes that a plain string then needs. Each stays small, to fit beside other fixes."""
    changed = {index for change in changes for index in range(change.start, change.end)}
    touched = {0, len(text) - 1, *(match.start() for match in re.finditer(r'["\\]', text))} - changed
    every = sorted([*changes, *(Change(index, index + 1, text[index]) for index in touched)])
    return [
        Change(start, end, '"' * (start == 0) + _escaped(new, '"') + '"' * (end == len(text)))
        for start, end, new in every
    ]


def edits_of(file: SourceFile, changes: list[Change]) -> tuple[Edit, ...]:
    """Changes to a file's text as edits of what the user wrote, which may hold that text or generate it."""
    if isinstance(file, Embedded):
        return edits_inside(file.outer, changes, in_flow=False) if file.outer.style else ()
    if file.origin is None:
        return tuple(Edit(file, *change) for change in changes)
    found = [_in_template(file, change) for change in changes]
    return tuple(filter(None, found)) if all(found) else ()


def _in_template(output: SourceFile, change: Change) -> Edit | None:
    """The same edit of a Helm template, if that has the output's line."""
    line = output.line_of(change.start)
    source, old = _template_line(output, line), output.text[change.start : change.end]
    if source is None:
        return None
    if "{{" in source.text and re.search(r'[{}`"\\ ]', old + change.replacement):
        return None  # These could be, or could end, a part of an escape.
    earlier = output.text.count(old, output.line_span(line)[0], change.start)
    start, end = source.file.line_span(source.line)
    matches = list(re.compile(re.escape(old)).finditer(source.file.text, start, end + len(old) - 1))
    return Edit(source.file, *matches[earlier].span(), change.replacement) if earlier < len(matches) else None


def _template_line(output: SourceFile, line: int) -> Location | None:
    """The line that Helm printed as it stands, but for the escapes around Argo's tags."""
    near, printed = output.at(line), output.line_text(line).strip()
    places = (near.file.at(number) for number in range(near.line, near.line + _MOST_LINES_AHEAD))
    return None if near.file.origin else next((one for one in places if _unescaped(one.text).strip() == printed), None)


def _unescaped(line: str) -> str:
    return re.sub(r'\{\{ ?(?:`([^`]*)`|"([^"\\]*)") ?\}\}', lambda match: match[1] or match[2] or "", line)


def _escaped(text: str, style: str) -> str:
    if style == '"':
        return text.replace("\\", "\\\\").replace('"', '\\"')
    return text.replace("'", "''") if style == "'" else text


@lru_cache(maxsize=64)
def _typed_spans(scalar: Scalar) -> dict[int, tuple[int, int]]:
    """For each visible character of the value, its span in the file. Empty for a value that was not typed there.

    Folding and indentation only ever change white space, so the visible characters pair off in order.
    """
    source, start, end = scalar.file.text, scalar.start, scalar.end
    for skipped in (_PROPERTIES, _HEADER) if scalar.style in ("|", ">") else (_PROPERTIES,):
        start = match.end() if (match := skipped.match(source, start, end)) else start
    if scalar.style in _ESCAPES:
        start, end = start + 1, end - 1
    units = re.compile(_ESCAPES.get(scalar.style, "") + r"\S").finditer(source, start, end)
    typed = (unit for unit in units if not _BLANK_ESCAPE.fullmatch(unit[0]))
    spans = {}
    for character, unit in zip_longest(_VISIBLE.finditer(scalar.text), typed):
        if not character or not unit or (len(unit[0]) == 1 and unit[0] != character[0]):
            return {}
        spans[character.start()] = unit.span()
    return spans
