"""trend.json: the totals and changes of past runs. Dates are kept here, so that results.json has none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from preflight.model.results import Status
from preflight.scan.changes import Changes
from preflight.scan.records import QUESTIONS, Results, SourceId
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
    def checked(self) -> int:
        return self.fails + self.ok

    @property
    def share(self) -> str:
        return f"{self.fails / max(1, self.checked):.1%}"


class Run(NamedTuple):
    time: datetime
    totals: Totals
    broken: Sequence[Mapping[str, Any]]
    fixed: Sequence[Mapping[str, Any]]
    removed: Sequence[Mapping[str, Any]] | None
    """None for a run of a preflight that did not record it."""

    @property
    def changes(self) -> list[Sequence[Mapping[str, Any]]]:
        return [self.broken, self.fixed, self.removed or []]

    @property
    def has_changes(self) -> bool:
        return any(self.changes)


class Trend(NamedTuple):
    runs: Sequence[Run] = ()
    last_checked: Mapping[tuple[str, str], date] = {}
    """When each stale chart got its result, by source and path."""
    refs_in_addresses: Sequence[SourceId] | None = None
    """Those that the names of pages have held. None for a preflight that put the ref in every name."""

    def before(self, run: Run) -> Sequence[Run]:
        """The runs before this one."""
        is_recorded = self.runs and (self.runs[-1] is run or (run.has_changes and _repeats(run, self.runs[-1])))
        return self.runs[:-1] if is_recorded else self.runs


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


def behaviour_totals(results: Results) -> dict[str, dict[str, int]]:
    """For each question, of the newest version of each chart that was studied. Empty if none was."""
    charts = [chart for chart in results.latest if chart.behaviour]
    words = {"ok": True, "fails": False, "unchecked": None}
    return {
        question: {word: sum(chart.answer(question) is ok for chart in charts) for word, ok in words.items()}
        for question in (QUESTIONS if charts else ())
    }


def run_of(results: Results, changes: Changes, time: datetime) -> Run:
    return Run(time, totals_of(results), *([change.row() for change in kind] for kind in changes))


def read_trend(folder: Path) -> Trend:
    if not (folder / TREND).exists():
        return Trend()
    with opened(folder / TREND) as document:
        runs = [
            Run(
                datetime.fromisoformat(row["time"]),
                Totals(*(row[field] for field in Totals._fields)),
                row["broken"],
                row["fixed"],
                row.get("removed"),
            )
            for row in document["runs"]
        ]
        dates = {(row["source"], row["path"]): date.fromisoformat(row["date"]) for row in document.get("stale", ())}
        refs = document.get("refs_in_addresses")
        return Trend(runs, dates, refs and [SourceId(row["url"], row["ref"]) for row in refs])


def write_trend(folder: Path, trend: Trend) -> None:
    document: dict[str, Any] = {"runs": [_row(run) for run in trend.runs]}
    if dates := trend.last_checked.items():
        document["stale"] = [{"source": url, "path": path, "date": day.isoformat()} for (url, path), day in dates]
    if trend.refs_in_addresses is not None:
        document["refs_in_addresses"] = [source._asdict() for source in trend.refs_in_addresses]
    write_document(folder / TREND, document)


def extended(trend: Trend, run: Run, previous: Results, results: Results) -> Trend:
    """A run that says nothing new on the same day adds no point."""
    is_known = trend.runs and _repeats(run, trend.runs[-1])
    fresh = {(chart.source, chart.path) for chart in previous.latest if not chart.stale}
    known = {**dict.fromkeys(fresh, trend.runs[-1].time.date()), **trend.last_checked} if trend.runs else {}
    stale = [(chart.source, chart.path) for chart in results.latest if chart.stale]
    return trend._replace(
        runs=trend.runs if is_known else [*trend.runs, run],
        last_checked={chart: known[chart] for chart in stale if chart in known},
    )


def _repeats(run: Run, last: Run) -> bool:
    # A run that died just before it stored its results has recorded its changes already.
    is_known = not run.has_changes or run.changes == last.changes
    return is_known and (last.time.date(), last.totals) == (run.time.date(), run.totals)


def _row(run: Run) -> dict[str, Any]:
    changes = {kind: rows for kind in Changes._fields if (rows := getattr(run, kind)) is not None}
    return {"time": run.time.isoformat(timespec="seconds"), **run.totals._asdict(), **changes}
