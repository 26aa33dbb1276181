"""The part of a values file that a chart's page shows: the lines at fault, under the keys that they stand in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from preflight.model.files import SourceFile
from preflight.model.words import shortened

_AROUND = 2
_MOST_LINES = 120
_LINE_CHARACTERS = 400
_PARTS = re.compile(r"([ \t]*)(?:(#+) ?( *))?(.*)", re.DOTALL)
_OPEN_KEY = r"""(?:"[^"]*"|'[^']*'|[\w./-]+) *:(?: +[&!]\S+)?(?: +(?:\{\}?|\[\]?|null|~|[|>][-+\d]*))?(?: +#.*)?\s*"""
_HOLDS_OTHERS = re.compile(rf"{_OPEN_KEY}|-(?: +\S+:(?: .*)?)?")


class _Line(NamedTuple):
    indent: int
    depth: float
    """How far in it would stand if it were not commented out."""
    is_comment: bool
    content: str


def excerpt(
    file: SourceFile, lines: Sequence[int], needed: Sequence[int] = (), words: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """Rows for `lines` and the `needed` ones. Where one of `words` stands on one of `lines`, it is marked."""
    shown = {*lines, *needed}
    for line in lines:
        parents = list(_parents(file, line))
        first = max([line - _AROUND, 1, *parents])
        shown.update(parents, range(first, min(line + _AROUND, file.line_count) + 1))
    rows = []
    for line in sorted(shown)[:_MOST_LINES]:
        text = shortened(file.line_text(line), _LINE_CHARACTERS)
        marks = sorted(list(found.span()) for word in words for found in re.finditer(re.escape(word), text))
        rows.append({"line": line, "text": text} | ({"marks": marks} if marks and line in lines else {}))
    return rows


def _parents(file: SourceFile, number: int) -> Iterator[int]:
    """Innermost first. A commented example has parents of its own, and then those of the place where it stands."""
    line = _read(file, number)
    depth, in_example = line.depth, line.is_comment
    for above in range(number - 1, 0, -1):
        other = _read(file, above)
        if in_example and not other.is_comment:
            in_example = False
            # An example of a key's value stands right below the key, and often has its # no further in.
            if not (_HOLDS_OTHERS.fullmatch(other.content) and other.depth < depth):
                depth = min(depth, line.indent)
        if not other.content or other.is_comment != in_example or other.depth >= depth:
            continue
        holds_others = _HOLDS_OTHERS.fullmatch(other.content)
        if holds_others:
            yield above
        # The indentation of a comment's prose means nothing.
        if holds_others or not in_example:
            depth = other.depth


def _read(file: SourceFile, number: int) -> _Line:
    parts = _PARTS.fullmatch(file.line_text(number)[:_LINE_CHARACTERS])
    assert parts
    indent, hashes, further, content = parts.groups("")
    # A list may be indented no further than its key.
    depth = len(indent) + len(further) + (0.5 if content[:2].rstrip() == "-" else 0)
    return _Line(len(indent), depth, bool(hashes), content)
