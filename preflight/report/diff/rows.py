"""A change as the rows of a diff, which every format for people shows."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from preflight.compare.lines import common_ends, hunks
from preflight.compare.objects import ABSENT, Change
from preflight.diff.entries import Block
from preflight.diff.results import FieldDiff, ObjectDiff
from preflight.documents.scalars import resolve_plain

_CONTEXT = 2
_LONG_LINE = 160
_MARGIN = 40
_BARE = re.compile(r"(?:[\w/(.$…]|-+\w)(?:[^\n#:]|:(?=\S))*(?<!\s)")


class Row(NamedTuple):
    sign: str
    """`+`, `-`, a space for context, or `@` for the path that the next rows belong to."""
    text: str


def block_rows(block: Block) -> Iterator[Row]:
    for change in block.fields:
        yield from field_rows(change)
    # Of many new objects no one stands for the rest, and what is deleted needs no listing.
    if len(block.places) == 1 and block.change is Change.ADDED:
        yield from body_rows(*block.places.values())


def body_rows(item: ObjectDiff) -> Iterator[Row]:
    if item.body:
        yield from (Row("+" if item.change is Change.ADDED else "-", line) for line in _yaml(item.body))


def field_rows(change: FieldDiff) -> Iterator[Row]:
    path, before, after = change.path, change.before, change.after
    if change.change is Change.MOVED:
        yield Row("@", f"{path} moves from position {before + 1} to {after + 1}")
    elif isinstance(before, str) and isinstance(after, str) and (texts := _as_lines(before, after)):
        yield Row("@", path)
        yield from _text_rows(*texts)
    else:
        if isinstance(before, str) and isinstance(after, str):
            before, after = _differing_parts(before, after)
        for sign, value in (("-", before), ("+", after)):
            if value is not ABSENT:
                yield from (Row(sign, line) for line in _entry(f"{path}:", value))


def _as_lines(before: str, after: str) -> tuple[list[str], list[str]] | None:
    """Text of several lines, or JSON that is written on one long line."""
    if "\n" in before or "\n" in after:
        return before.split("\n"), after.split("\n")
    if max(len(before), len(after)) < _LONG_LINE or before[:1] not in "{[":
        return None
    try:
        old, new = (json.dumps(json.loads(text), indent=2, ensure_ascii=False).split("\n") for text in (before, after))
    except (ValueError, RecursionError):
        return None
    return (old, new) if old != new else None


def _differing_parts(before: str, after: str) -> tuple[str, str]:
    """Of a long line, the reports would otherwise show only the start, which may be the same on both sides."""
    if max(len(before), len(after)) < _LONG_LINE:
        return before, after
    head, tail = common_ends(before, after)
    start, cut = (max(0, size - _MARGIN) if size > 2 * _MARGIN else 0 for size in (head, tail))
    old, new = (f"{'…' * bool(start)}{text[start : len(text) - cut]}{'…' * bool(cut)}" for text in (before, after))
    return old, new


def _text_rows(old: list[str], new: list[str]) -> Iterator[Row]:
    found, shown_to = hunks(old, new), 0
    for hunk, following in zip(found, [*found[1:], None], strict=False):
        start = max(shown_to, hunk.new.start - _CONTEXT)
        if start > shown_to > 0:
            yield Row(" ", "  …")
        yield from (Row(" ", f"  {line}") for line in new[start : hunk.new.start])
        yield from (Row("-", f"  {old[index]}") for index in hunk.old)
        yield from (Row("+", f"  {new[index]}") for index in hunk.new)
        shown_to = min(hunk.new.stop + _CONTEXT, following.new.start if following else len(new) - (not new[-1]))
        yield from (Row(" ", f"  {line}") for line in new[hunk.new.stop : shown_to])


def _yaml(value: dict[str, Any] | list[Any]) -> Iterator[str]:
    """For reading only. A YAML library would take longer over a new chart's objects than Helm does."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _entry(f"{_scalar(key)}:", item)
        return
    for item in value:
        if item and isinstance(item, dict | list):
            yield from (f"{'  ' if index else '- '}{line}" for index, line in enumerate(_yaml(item)))
        else:
            yield from _entry("-", item)


def _entry(lead: str, value: Any) -> Iterator[str]:
    if value and isinstance(value, dict | list):
        yield lead
        yield from (f"  {line}" for line in _yaml(value))
    elif isinstance(value, str) and "\n" in value:
        yield f"{lead} |"
        yield from (f"  {line}" for line in value.removesuffix("\n").split("\n"))
    else:
        yield f"{lead} {_scalar(value)}"


def _scalar(value: Any) -> str:
    is_bare = isinstance(value, str) and _BARE.fullmatch(value) and isinstance(resolve_plain(value), str)
    return str(value) if is_bare else json.dumps(value, ensure_ascii=False)
