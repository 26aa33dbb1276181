"""Finds every independent cause of a failure, and the fewest lines to change."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.outline import Outline
from preflight.bisect.reducer import Cause, Reducer


class Bisection(NamedTuple):
    failure: Hashable
    """The judge's answer for the whole file."""
    causes: list[Cause]
    fix_lines: tuple[int, ...]
    """Empty if the file passes, or if no change to the causes makes it pass."""
    evaluations: int


def bisect(oracle: Oracle) -> Bisection:
    outline = Outline(oracle.file)
    try:
        causes = independent_causes(outline, oracle)
        fix_lines = _fewest_to_change(outline, oracle, causes) if causes else ()
        return Bisection(oracle.ask(oracle.file.text), causes, fix_lines, oracle.evaluations)
    finally:
        oracle.finish()


def independent_causes(outline: Outline, oracle: Oracle) -> list[Cause]:
    """Causes that share no line: each is what still fails once the earlier ones are gone."""
    causes: list[Cause] = []
    changed: set[int] = set()
    while not isinstance((reducer := Reducer(outline, oracle, changed)).failure, Outcome):
        cause = reducer.reduce()
        if not cause.lines:
            break
        causes.append(cause)
        changed.update(cause.lines)
    return causes


def _fewest_to_change(outline: Outline, oracle: Oracle, causes: list[Cause]) -> tuple[int, ...]:
    """Follow each line of the first cause, and all that take its place, a step at a time: the first to end wins."""
    attempts = [_attempt(outline, oracle, causes[0], line) for line in reversed(causes[0].lines)]
    while attempts:
        for attempt in list(attempts):
            changed = next(attempt, None)
            if changed is None:
                attempts.remove(attempt)
            elif _passes(outline, oracle, changed):
                for line in sorted(changed) if len(changed) > len(causes) else ():
                    changed = changed - {line} if _passes(outline, oracle, changed - {line}) else changed
                return tuple(sorted(changed))
    return ()


def _attempt(outline: Outline, oracle: Oracle, cause: Cause, line: int) -> Iterator[frozenset[int]]:
    changed = frozenset([line])
    while True:
        yield changed
        reducer = Reducer(outline, oracle, changed)
        if isinstance(reducer.failure, Outcome):
            return
        others = [other for other in (*cause.context, *cause.lines) if other not in changed]
        cause = reducer.reduce(others)
        if not cause.lines:
            return
        changed |= {max(set(cause.lines).difference(others) or cause.lines)}


def _passes(outline: Outline, oracle: Oracle, changed: frozenset[int]) -> bool:
    return Reducer(outline, oracle, changed).failure is Outcome.PASSES
