"""What an unfinished run has done, a line at a time, so that the next run goes on from there."""

from __future__ import annotations

import contextlib
import json
import threading
from pathlib import Path
from typing import Any

from preflight.scan.records import Chart, Scanned
from preflight.scan.stored import chart_from, source_from, source_row

JOURNAL = ".journal"


class Journal:
    """`basis` names the checker and the releases. Lines that were written on another basis are of no use."""

    def __init__(self, folder: Path, basis: str) -> None:
        self.charts: list[Chart] = []
        self.sources: list[Scanned] = []
        self._path, self._basis = folder / JOURNAL, basis
        self._lock = threading.Lock()
        if self._path.exists():
            with self._path.open("rb") as stream:
                for line in stream:
                    # A kill can leave half a line.
                    with contextlib.suppress(ValueError, LookupError, TypeError):
                        self._recall(json.loads(line))

    def add_chart(self, chart: Chart) -> None:
        self._append({"chart": chart._asdict()})

    def add_source(self, source: Scanned) -> None:
        self._append({"source": source_row(source), "charts": [chart._asdict() for chart in source.charts]})

    def _recall(self, entry: dict[str, Any]) -> None:
        if entry["basis"] != self._basis:
            return
        if "chart" in entry:
            self.charts.append(chart_from(entry["chart"]))
        else:
            self.sources.append(source_from(entry["source"])._replace(charts=list(map(chart_from, entry["charts"]))))

    def _append(self, entry: dict[str, Any]) -> None:
        # The line end comes first, to close what a killed run left open.
        with self._lock, self._path.open("a") as stream:
            stream.write("\n" + json.dumps({"basis": self._basis, **entry}))
