"""What is newly broken, newly fixed and removed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from preflight.scan.carry import earlier_sources, successors
from preflight.scan.records import QUESTIONS, Chart, Results


class Change(NamedTuple):
    chart: Chart
    argocd: list[str]
    """The releases on which the verdict on values.yaml changed."""
    behaviour: Sequence[str] = ()
    """The questions whose answer changed."""

    def row(self) -> dict[str, object]:
        fields = ("source", "ref", "path", "name", "version", "commit", "digest")
        row = {field: getattr(self.chart, field) for field in fields}
        return (
            row
            | {"lines": list(self.chart.lines), "argocd": self.argocd}
            | ({"behaviour": self.behaviour} if self.behaviour else {})
        )


class Changes(NamedTuple):
    broken: list[Change]
    fixed: list[Change]
    removed: list[Change]


def compare(previous: Results, current: Results) -> Changes:
    """Only the newest version of a chart counts, and only on a release for which its source has been scanned.

    A new chart that fails is newly broken. A chart that is gone, stale or unchecked is neither broken nor fixed.
    An answer about its behaviour counts only against an earlier answer to the same question.
    """
    changes = Changes([], [], list(_removed(previous, current)))
    earlier = earlier_sources(previous, [source.id for source in current.sources])
    for source in current.sources:
        before = {chart.path: chart for chart in earlier[source.id].charts if chart.latest}
        scanned_on = {release for chart in before.values() for release in chart.argocd}
        for chart in source.charts:
            if not chart.latest or chart.stale:
                continue
            failed = before[chart.path].failing_releases if chart.path in before else []
            releases = [release for release in chart.failing_releases if release in scanned_on.difference(failed)]
            broken = Change(chart, releases, _turned(before.get(chart.path), chart, to=False))
            # An upgrade that failed stays as it is, whatever the next one does.
            mended = [one for one in _turned(before.get(chart.path), chart, to=True) if one != "upgrade"]
            fixed = Change(chart, [release for release in failed if chart.ok_on(release)], mended)
            changes.broken.extend([broken] * bool(broken.argocd or broken.behaviour))
            changes.fixed.extend([fixed] * bool(fixed.argocd or fixed.behaviour))
    return changes


def _turned(before: Chart | None, chart: Chart, *, to: bool) -> list[str]:
    if not (before and before.behaviour and chart.behaviour) or before.behaviour["argocd"] != chart.behaviour["argocd"]:
        return []
    return [one for one in QUESTIONS if chart.answer(one) is to and before.answer(one) is (not to)]


def _removed(previous: Results, current: Results) -> Iterator[Change]:
    now = successors(previous, [source.id for source in current.sources])
    kept = {(chart.source_id, chart.path) for chart in current.charts}
    return (Change(chart, []) for chart in previous.latest if (now.get(chart.source_id), chart.path) not in kept)
