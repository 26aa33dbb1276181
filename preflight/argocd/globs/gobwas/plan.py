"""Which matchers the library picks for a pattern."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from preflight.argocd.globs.gobwas.matchers import UNKNOWN, AnyOf, Around, Counted, Ends, Matcher, One, Row, Text
from preflight.argocd.globs.gobwas.syntax import Braces, Characters, Literal, Terms, parse


@lru_cache(maxsize=512)
def matcher_for(pattern: str) -> Matcher | None:
    terms = parse(pattern)
    return None if terms is None else _sequence(terms)


def _sequence(terms: Terms) -> Matcher:
    return _joined([_term(term) for term in terms]) if terms else Text(b"")


def _term(term: Literal | Characters | Braces) -> Matcher:
    if isinstance(term, Braces):
        return _braces(term.options)
    if isinstance(term, Characters):
        return Text(term.members.encode()) if len(term.members) == 1 and not term.negated else One(term)
    if term.is_wildcard:
        return One(Characters("", is_range=False, negated=True)) if term.text == "?" else Ends()
    return Text(term.text.encode())


def _braces(options: Sequence[Terms]) -> Matcher:
    """What all options start and end with is moved out of the braces."""
    start, end = _common_ends(options)
    if not start and not end:
        return _any_of(options)
    rests = list(dict.fromkeys(option[len(start) : len(option) - len(end)] for option in options))
    middle = [] if rests == [()] else [_any_of(rests) if () in rests else _braces(rests)]
    return _joined([*[_sequence(start)] * bool(start), *middle, *[_sequence(end)] * bool(end)])


def _any_of(options: Sequence[Terms]) -> Matcher:
    return AnyOf(list(map(_sequence, options))) if len(options) > 1 else _sequence(options[0])


def _common_ends(options: Sequence[Terms]) -> tuple[Terms, Terms]:
    others = list(options)
    others.remove(shortest := min(options, key=len))
    start = end = 0
    for step in range(len(shortest) if others else 0):
        if start + end >= len(shortest):
            break
        ends_meet = 2 * step + 1 >= len(shortest) and start == step and others[0][step] == shortest[step]
        start += start == step and all(other[step] == shortest[step] for other in others)
        end += end == step and not ends_meet and all(other[-1 - step] == shortest[-1 - step] for other in others)
    return shortest[:start], shortest[len(shortest) - end :]


def _joined(parts: list[Matcher]) -> Matcher:
    while best := _best_run(parts):
        start, end, glued = best
        parts = [*parts[:start], glued, *parts[end:]]
    return _split(parts)


def _best_run(parts: list[Matcher]) -> tuple[int, int, Matcher] | None:
    best = None
    for start in range(len(parts) - 1):
        for end in range(len(parts), start + 1, -1) if _glued(parts[start : start + 2]) else ():
            glued = _glued(parts[start:end])
            if glued and (not best or glued.length > best[2].length != UNKNOWN or end - start > best[1] - best[0]):
                best = start, end, glued
    return best


def _glued(parts: list[Matcher]) -> Matcher | None:
    excluded = {"" if _is_star(part) else part.excluded if isinstance(part, One) else None for part in parts}
    if len(excluded) == 1 and (characters := excluded.pop()) is not None:
        count = sum(isinstance(part, One) for part in parts)
        return Counted(count, count < len(parts), characters.encode()) if count else Ends()
    return None if any(part.length == UNKNOWN for part in parts) else Row(parts)


def _split(parts: list[Matcher]) -> Matcher:
    """The last of the longest parts is searched for, and the rest is matched on either side of it."""
    if len(parts) == 1:
        return parts[0]
    if glued := _glued(parts):
        return glued
    longest = max(part.length for part in parts)
    at = 0 if longest == UNKNOWN else max(index for index, part in enumerate(parts) if part.length == longest)
    left, right = (_split(side) if side else None for side in (parts[:at], parts[at + 1 :]))
    return _shortcut(left, parts[at], right) or Around(left, parts[at], right)


def _shortcut(left: Matcher | None, middle: Matcher, right: Matcher | None) -> Matcher | None:
    if not isinstance(middle, Text) or not middle.text:
        return None
    if _is_star(left) and _is_star(right):
        return Ends(inside=middle.text)
    if left is None and isinstance(right, Ends) and not right.prefix and not right.inside:
        return Ends(prefix=middle.text, suffix=right.suffix)
    if right is None and isinstance(left, Ends) and not left.suffix and not left.inside:
        return Ends(prefix=left.prefix, suffix=middle.text)
    return None


def _is_star(part: Matcher | None) -> bool:
    return isinstance(part, Ends) and not (part.prefix or part.inside or part.suffix)
