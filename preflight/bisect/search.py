"""Finds every independent cause of a failure, and the fewest lines to change."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.outline import Outline
from preflight.bisect.reducer import Cause, Reducer
from preflight.bisect.repair import parses, repaired
from preflight.model import limits


class Bisection(NamedTuple):
    failure: Hashable
    """The judge's answer for the whole file."""
    causes: list[Cause]
    fix_lines: tuple[int, ...]
    """Empty if the file passes, or if no change to the causes makes it pass."""
    evaluations: int
    has_more_causes: bool = False
    """The search stopped at the limit, and so has no `fix_lines`."""


def bisect(oracle: Oracle) -> Bisection:
    try:
        failure = oracle.ask(oracle.file.text)
        outline, syntax_errors, repairs = _repair_syntax(Outline(oracle.file), oracle)
        others = list(islice(_independent_causes(outline, oracle), limits.CAUSES + 1 - len(syntax_errors)))
        causes = syntax_errors + others
        if len(causes) > limits.CAUSES:
            return Bisection(failure, causes[:-1], (), oracle.evaluations, has_more_causes=True)
        changed = _fewest_to_change(outline, oracle, others) if others else frozenset()
        fix_lines = sorted({*repairs, *changed}) if _passes(outline, oracle, changed) else []
        return Bisection(failure, causes, tuple(fix_lines), oracle.evaluations)
    finally:
        oracle.finish()


def _repair_syntax(outline: Outline, oracle: Oracle) -> tuple[Outline, list[Cause], list[int]]:
    """Syntax errors hide what lies behind them, so they go first. Each is repaired on one line."""
    causes: list[Cause] = []
    lines: list[int] = []
    while len(causes) <= limits.CAUSES and not parses(outline.file):
        if isinstance((reducer := Reducer(outline, oracle)).failure, Outcome):
            break
        cause = reducer.reduce()
        repair = repaired(outline, [*reversed(cause.lines), *reversed(cause.context)])
        if repair is None or oracle.ask(repair[1].text) == cause.failure:
            break
        context = tuple(line for line in cause.context if line != repair[0])
        causes.append(cause._replace(lines=tuple(sorted({*cause.lines, repair[0]})), context=context))
        lines.append(repair[0])
        outline = Outline(repair[1])
    return outline, causes, lines


def _independent_causes(outline: Outline, oracle: Oracle) -> Iterator[Cause]:
    """Causes that share no line: each is what still fails once the earlier ones are gone."""
    changed: set[int] = set()
    while not isinstance((reducer := Reducer(outline, oracle, changed)).failure, Outcome):
        cause = reducer.reduce()
        if not cause.lines:
            return
        yield cause
        changed.update(cause.lines)


def _fewest_to_change(outline: Outline, oracle: Oracle, causes: list[Cause]) -> frozenset[int]:
    changed = _first_to_pass(outline, oracle, causes) or frozenset(line for cause in causes for line in cause.lines)
    for line in sorted(changed) if len(changed) > len(causes) else ():
        changed = changed - {line} if _passes(outline, oracle, changed - {line}) else changed
    return changed


def _first_to_pass(outline: Outline, oracle: Oracle, causes: list[Cause]) -> frozenset[int] | None:
    """Follow each line of the first cause, and all that take its place, a step at a time."""
    attempts = [_attempt(outline, oracle, causes[0], line) for line in reversed(causes[0].lines)]
    # More steps than this could not beat changing every line of every cause.
    for _ in range(sum(len(cause.lines) for cause in causes)):
        for changed in filter(None, (next(attempt, None) for attempt in attempts)):
            if _passes(outline, oracle, changed):
                return changed
    return None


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
