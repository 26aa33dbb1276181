"""The lines in which two texts differ."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_MOST_ALIGNED = 3000
"""With more lines than this, those that are frequent are not matched, since that takes quadratic time."""


class Hunk(NamedTuple):
    """Positions count from 0."""

    old: range
    new: range


def common_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items are the same at the start, and how many of the rest at the end."""
    most = min(len(old), len(new))
    head = next((index for index in range(most) if old[index] != new[index]), most)
    return head, next((index for index in range(most - head) if old[-1 - index] != new[-1 - index]), most - head)


def hunks(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    head, tail = common_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    operations = SequenceMatcher(None, old, new, autojunk=len(new) > _MOST_ALIGNED).get_opcodes()
    return [
        Hunk(range(head + old_start, head + old_end), range(head + new_start, head + new_end))
        for operation, old_start, old_end, new_start, new_end in operations
        if operation != "equal"
    ]
