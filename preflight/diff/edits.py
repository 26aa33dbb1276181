"""Cuts the difference between two texts into the smallest edits that can each have an effect of their own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from preflight.compare.lines import Hunk, hunks

_KEY = re.compile(r"""\s*(?:-\s+)?["']?[\w./-]+["']?\s*[:=]""")


def edits(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Each replaces one line by another, or adds or removes one entry of YAML."""
    return [edit for hunk in hunks(old, new) for edit in _cut(hunk, old, new)]


def with_edits(old: Sequence[str], new: Sequence[str], chosen: Iterable[Hunk]) -> list[str]:
    lines, position = [], 0
    for edit in sorted(chosen, key=lambda edit: (edit.old.start, edit.new.start, edit.old.stop)):
        lines += [*old[position : edit.old.start], *new[edit.new.start : edit.new.stop]]
        position = edit.old.stop
    return [*lines, *old[position:]]


def is_remark(line: str) -> bool:
    """Blank, or a comment that no template looks into."""
    return not line.strip() or (line.lstrip().startswith("#") and "{{" not in line)


def _cut(hunk: Hunk, old: Sequence[str], new: Sequence[str]) -> Iterator[Hunk]:
    olds, news = hunk
    if len(olds) == len(news) == 1:
        yield hunk
        return
    rest = hunks([_shape(old[index]) for index in olds], [_shape(new[index]) for index in news])
    old_at = new_at = 0
    for gap in [*rest, Hunk(range(len(olds), len(olds)), range(len(news), len(news)))]:
        for one, other in zip(range(old_at, gap.old.start), range(new_at, gap.new.start), strict=True):
            yield Hunk(olds[one : one + 1], news[other : other + 1])
        removed, added = (
            range(side.start + part.start, side.start + part.stop) for side, part in zip(hunk, gap, strict=True)
        )
        if removed and added:
            yield Hunk(removed, added)
        else:
            yield from (Hunk(entry, added) for entry in _entries(removed, old))
            yield from (Hunk(removed, entry) for entry in _entries(added, new))
        old_at, new_at = gap.old.stop, gap.new.stop


def _shape(line: str) -> str:
    key = _KEY.match(line)
    return key[0] if key else line


def _entries(span: range, lines: Sequence[str]) -> Iterator[range]:
    """A template's lines stay together, since half of an `if` does not render."""
    if not span:
        return
    starts, depth = [span.start], None
    for index in span if not any("{{" in lines[index] for index in span) else ():
        line = lines[index]
        if is_remark(line):
            continue
        # The items of a list may stand as far left as its key.
        indent = len(line) - len(line.lstrip()) + 0.5 * line.lstrip().startswith("- ")
        if depth is not None and indent <= depth:
            starts.append(index)
        depth = indent if depth is None else min(depth, indent)
    yield from map(range, starts, [*starts[1:], span.stop])
