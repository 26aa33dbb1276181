"""Turns of phrase that messages share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

_MOST_NAMED = 8


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    if len(words) > _MOST_NAMED:
        words = [*words[:_MOST_NAMED], f"{len(words) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def numbered_lines(lines: Sequence[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {listed([str(line) for line in lines])}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to end a message with, or nothing."""
    from difflib import get_close_matches

    similar = get_close_matches(word[:80].lower().replace("_", "-"), list(known), n=1, cutoff=0.55)
    return f"; did you mean {similar[0]}?" if similar else ""
