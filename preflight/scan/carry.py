"""What could not be checked keeps its last result, marked stale."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from preflight.scan.records import Chart, Results, Scanned, SourceId, by_path


def successors(previous: Results, ids: Sequence[SourceId]) -> dict[SourceId, SourceId]:
    """Today's id of each earlier source that is still there. One whose `ref` was edited is still the same source."""
    stored, current = {source.id for source in previous.sources}, set(ids)
    left, came = Counter(key.url for key in stored - current), Counter(key.url for key in current - stored)
    edited = {key.url: key for key in current - stored if left[key.url] == came[key.url] == 1}
    return {key: key if key in current else edited[key.url] for key in stored if key in current or key.url in edited}


def earlier_sources(previous: Results, ids: Sequence[SourceId]) -> dict[SourceId, Scanned]:
    """The last result of each source."""
    earlier, now = {key: Scanned(key) for key in ids}, successors(previous, ids)
    for source in previous.sources:
        if (key := now.get(source.id)) == source.id:
            earlier[key] = source
        elif key:
            earlier[key] = Scanned(key, [chart._replace(ref=key.ref) for chart in source.charts], source.basis)
    return earlier


def carried_over(now: Scanned, before: Scanned) -> Scanned:
    if now.error:
        charts = [chart._replace(stale=bool(chart.argocd), error=now.error) for chart in before.charts or now.charts]
        return now._replace(charts=charts)
    earlier = by_path(chart for chart in before.charts if chart.argocd)
    groups = (_versions(versions, earlier.get(path, [])) for path, versions in by_path(now.charts).items())
    return now._replace(charts=[chart for versions in groups for chart in versions])


def _versions(now: list[Chart], before: list[Chart]) -> list[Chart]:
    """Both lists are of one chart, newest first."""
    if now[0].error and before:
        return [chart._replace(stale=True, error=now[0].error) for chart in before]
    last = {chart.version: chart for chart in before}
    return [
        last[chart.version]._replace(stale=True, error=chart.error, latest=False)
        if chart.error and chart.version in last
        else chart
        for chart in now
    ]
