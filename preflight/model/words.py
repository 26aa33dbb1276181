"""Turns of phrase that messages share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

_MOST_NAMED = 8
_MOST_PATHS = 3


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    if len(words) > _MOST_NAMED:
        words = [*words[:_MOST_NAMED], f"{len(words) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some_paths(paths: Sequence[str]) -> str:
    """Paths are long, so a sentence names only a few."""
    return listed(paths if len(paths) <= _MOST_PATHS else [*paths[:2], f"{len(paths) - 2} more files"])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size - 1]}…"


def numbered_lines(lines: Sequence[int]) -> str:
    return f"line{'s' * (len(lines) > 1)} {listed([str(line) for line in lines])}"


def closest(word: str, known: Iterable[str], cutoff: float = 0.6, *, same_words: bool = False) -> str | None:
    """The name that `word` is a slip for. With `same_words`, not one that has a word more or less."""
    from preflight.model.lookalikes import is_near

    return next((one for one in resembling(word, known, cutoff) if is_near(word[:80], one, same_words)), None)


def resembling(word: str, known: Iterable[str], cutoff: float) -> list[str]:
    """By their letters alone, the likest first."""
    from difflib import get_close_matches

    return get_close_matches(word[:80], list(known), n=10, cutoff=cutoff)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to end a message with, or nothing."""
    word, names = word.lower().replace("_", "-"), list(known)
    starts = (name for name in names if word.startswith(f"{name}-"))
    similar = closest(word, names, 0.8) or next(starts, None) or closest(word, names, 0.55)
    return f"; did you mean {similar}?" if similar else ""
