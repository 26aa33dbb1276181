"""Where the trend's lines and labels go, in the units of the SVG."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from preflight.scan.trend import Run

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 585, 12, 142
_GRID_LINES = 4


class Point(NamedTuple):
    x: float
    y: float
    label: str


class Plot(NamedTuple):
    lines: dict[str, list[Point]]
    """By release of Argo CD."""
    levels: list[Point]
    dates: list[Point]


def plot(runs: Sequence[Run], releases: Sequence[str]) -> Plot | None:
    if not runs:
        return None
    first, last = min(run.time for run in runs), max(run.time for run in runs)
    step = _round_step(max(run.totals.fails for run in runs))

    def x_of(run: Run) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * ((run.time - first) / (last - first) if last > first else 0.5), 1)

    def y_of(charts: int) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * charts / (step * _GRID_LINES), 1)

    def point(run: Run, release: str) -> Point:
        fails = run.totals.fails_on[release]
        return Point(x_of(run), y_of(fails), f"{run.time:%Y-%m-%d}: {fails} of {run.totals.checked} fail on {release}")

    lines = {release: [point(run, release) for run in runs if release in run.totals.fails_on] for release in releases}
    levels = [Point(_LEFT, y_of(step * level), str(step * level)) for level in range(_GRID_LINES + 1)]
    dates = dict.fromkeys(Point(x_of(run), _BOTTOM, f"{run.time:%Y-%m-%d}") for run in (runs[0], runs[-1]))
    return Plot(lines, levels, list(dates))


def _round_step(highest: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * _GRID_LINES >= highest))
