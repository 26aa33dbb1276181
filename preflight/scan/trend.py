"""trend.json: the totals and changes of past runs. Dates are kept here, so that results.json has none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from preflight.model.results import Status
from preflight.scan.changes import Changes
from preflight.scan.records import Results
from preflight.scan.stored import opened, write_document

TREND = "trend.json"


class Totals(NamedTuple):
    """Of the newest version of each chart. A values.yaml with no Chart.yaml is not counted."""

    charts: int
    fails: int
    ok: int
    unchecked: int
    stale: int
    fails_on: Mapping[str, int]

    @property
    def share(self) -> str:
        """Of the charts with a verdict, those that fail."""
        return f"{self.fails / max(1, self.fails + self.ok):.1%}"


class Run(NamedTuple):
    time: datetime
    totals: Totals
    broken: Sequence[Mapping[str, Any]]
    fixed: Sequence[Mapping[str, Any]]


def totals_of(results: Results) -> Totals:
    charts = [chart for chart in results.latest if chart.is_chart]
    statuses = Counter(chart.status for chart in charts)
    return Totals(
        len(charts),
        statuses[Status.FAILS],
        statuses[Status.OK],
        statuses[Status.UNCHECKED],
        sum(chart.stale for chart in charts),
        {release: sum(chart.ok_on(release) is False for chart in charts) for release in results.argocd},
    )


def read_trend(folder: Path) -> list[Run]:
    if not (folder / TREND).exists():
        return []
    with opened(folder / TREND) as document:
        return [
            Run(
                datetime.fromisoformat(row["time"]),
                Totals(*(row[field] for field in Totals._fields)),
                row["broken"],
                row["fixed"],
            )
            for row in document["runs"]
        ]


def write_trend(folder: Path, runs: Sequence[Run]) -> None:
    rows = [
        {
            "time": run.time.isoformat(timespec="seconds"),
            **run.totals._asdict(),
            "broken": run.broken,
            "fixed": run.fixed,
        }
        for run in runs
    ]
    write_document(folder / TREND, {"runs": rows})


def extended(runs: list[Run], results: Results, changes: Changes, time: datetime) -> list[Run]:
    """A run that says nothing new on the same day adds no point."""
    run = Run(time, totals_of(results), *([change.row() for change in kind] for kind in changes))
    is_repeat = runs and (runs[-1].time.date(), runs[-1].totals) == (time.date(), run.totals)
    # A run that died just before it stored its results has recorded its changes already.
    is_known = runs and (run.broken, run.fixed) in (([], []), (runs[-1].broken, runs[-1].fixed))
    return runs if is_repeat and is_known else [*runs, run]
