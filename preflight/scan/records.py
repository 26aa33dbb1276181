"""What a scan knows. The field names are those of results.json."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from preflight.model.results import Status


class SourceId(NamedTuple):
    url: str
    ref: str | None = None

    def __str__(self) -> str:
        return f"{self.url}@{self.ref}" if self.ref else self.url

    @property
    def order(self) -> tuple[str, str]:
        return self.url, self.ref or ""


class Chart(NamedTuple):
    """One version of one chart's values.yaml."""

    source: str
    path: str
    name: str
    ref: str | None = None
    version: str | None = None
    latest: bool = True
    is_chart: bool = True
    """False for a values.yaml with no Chart.yaml beside it."""
    commit: str | None = None
    digest: str | None = None
    """Of the archive."""
    sha256: str | None = None
    """Of the values file."""
    helm: Mapping[str, Any] = {"ok": None}
    argocd: Mapping[str, Mapping[str, Any]] = {}
    lines: Sequence[int] = ()
    fix_lines: Sequence[int] = ()
    excerpt: Sequence[Mapping[str, Any]] = ()
    fix: str | None = None
    stale: bool = False
    error: str | None = None
    """Why this run could not check it."""

    @property
    def source_id(self) -> SourceId:
        return SourceId(self.source, self.ref)

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}" if self.version else self.name

    def ok_on(self, release: str) -> bool | None:
        ok: bool | None = self.argocd.get(release, {}).get("ok")
        return ok

    @property
    def failing_releases(self) -> list[str]:
        return [release for release in self.argocd if self.ok_on(release) is False]

    @property
    def status(self) -> Status:
        if self.failing_releases:
            return Status.FAILS
        return Status.OK if self.argocd and all(map(self.ok_on, self.argocd)) else Status.UNCHECKED


FINDING_FIELDS = ("helm", "argocd", "lines", "fix_lines", "excerpt", "fix")
"""The fields of a chart that follow from its values file alone."""


class Scanned(NamedTuple):
    """One source and its charts: by path, and then newest first."""

    id: SourceId
    charts: Sequence[Chart] = ()
    basis: str | None = None
    """Names the checker and the releases behind those of the charts that are not stale."""
    fingerprint: str | None = None
    """Of all that the charts depend on. None if the next run has to look again."""
    error: str | None = None
    """Why this run could not list the charts."""


class Shard(NamedTuple):
    number: int
    total: int

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    def part_of(self, ids: Sequence[SourceId]) -> Sequence[SourceId]:
        return ids[self.number - 1 :: self.total]


class Results(NamedTuple):
    argocd: Sequence[str] = ()
    sources: Sequence[Scanned] = ()
    checker: str = ""
    """Names the code that gave the verdicts."""
    shard: Shard | None = None
    """Set if only these of the sources were scanned. The others are as they were before."""

    @property
    def charts(self) -> list[Chart]:
        return [chart for source in self.sources for chart in source.charts]

    @property
    def own_sources(self) -> list[Scanned]:
        """Those that are not left to another shard."""
        ids = [source.id for source in self.sources]
        own = set(self.shard.part_of(ids) if self.shard else ids)
        return [source for source in self.sources if source.id in own]

    @property
    def unreached(self) -> list[Scanned]:
        """One that was never read has no charts, so no total of charts shows it."""
        return [source for source in self.own_sources if source.error]

    @property
    def latest(self) -> list[Chart]:
        return [chart for chart in self.charts if chart.latest]


def by_path(charts: Iterable[Chart]) -> dict[str, list[Chart]]:
    versions = defaultdict(list)
    for chart in charts:
        versions[chart.path].append(chart)
    return dict(versions)
