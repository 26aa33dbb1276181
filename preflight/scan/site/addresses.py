"""The names of the charts' pages. They last from version to version and from ref to ref, so links to them do too."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from preflight.scan.records import Chart, Results, SourceId
from preflight.system.cache import key

PAGE_NAME = re.compile(r"[a-z0-9-]*-[0-9a-f]{12}\.html")


class Addresses:
    """Where the corpus has one chart at several refs, the first has the plain name, and the others add their ref."""

    def __init__(self, results: Results) -> None:
        self._names: dict[tuple[str, str], dict[str | None, str]] = {}
        self._firsts: dict[str, list[Chart]] = {}
        self.refs_in_use: set[SourceId] = set()
        for chart in results.latest:
            by_ref = self._names.setdefault((chart.source, chart.path), {})
            if by_ref:
                self.refs_in_use.add(chart.source_id)
            else:
                self._firsts.setdefault(chart.source, []).append(chart)
            by_ref[chart.ref] = _name(chart, chart.ref if by_ref else None)

    def of(self, chart: Chart) -> str:
        return self._names[chart.source, chart.path][chart.ref]

    def of_change(self, row: Mapping[str, Any]) -> str | None:
        """The page that a chart of some earlier run has today."""
        by_ref = self._names.get((row["source"], row["path"]), {})
        return by_ref.get(row["ref"]) or next(iter(by_ref.values()), None)

    def at_other_refs(self, chart: Chart) -> list[tuple[str | None, str]]:
        return [(ref, name) for ref, name in self._names[chart.source, chart.path].items() if ref != chart.ref]

    def moved(self, refs: Iterable[SourceId]) -> dict[str, str]:
        """Where each name that one of `refs` has been part of now leads."""
        targets = {_name(chart, ref): self.of(chart) for url, ref in refs for chart in self._firsts.get(url, ())}
        taken = {name for by_ref in self._names.values() for name in by_ref.values()}
        return {old: new for old, new in targets.items() if old not in taken}


def _name(chart: Chart, ref: str | None) -> str:
    readable = re.sub("[^a-z0-9]+", "-", chart.name.lower()).strip("-")[:60]
    return f"{readable}-{key(chart.source, ref or '', chart.path)[:12]}.html"
