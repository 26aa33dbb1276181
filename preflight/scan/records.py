"""What a scan knows. The field names are those of results.json."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from preflight.model.errors import GapReason
from preflight.model.results import Status

QUESTIONS = {"render": "renders", "sync": "syncs", "synced": "stays Synced", "upgrade": "upgrades"}
"""The fields of a chart's `behaviour` that hold an answer, and what each asks."""
_PASSING = (
    *(GapReason.OFFLINE, GapReason.HOST_NOT_ALLOWED, GapReason.CREDENTIALS, GapReason.UNREACHABLE),
    *(GapReason.PROGRAM_MISSING, GapReason.LIMIT, GapReason.MACHINE),
)


class SourceId(NamedTuple):
    url: str
    ref: str | None = None

    def __str__(self) -> str:
        return f"{self.url}@{self.ref}" if self.ref else self.url

    @property
    def order(self) -> tuple[str, str]:
        return self.url, self.ref or ""


class Chart(NamedTuple):
    """One version of one chart. But for `behaviour`, every verdict is on its values.yaml as a manifest."""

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
    behaviour: Mapping[str, Any] | None = None
    """What happens when Argo CD installs it. None if there is nothing to install, or that was not measured."""

    def row(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if name != "behaviour" or value}

    def answer(self, question: str) -> bool | None:
        """To one of the `QUESTIONS`."""
        ok: bool | None = (self.behaviour or {}).get(question, {}).get("ok")
        return ok

    @property
    def needs(self) -> Sequence[str]:
        needs: Sequence[str] = (self.behaviour or {}).get("settings", {}).get("needs", ())
        return needs

    @property
    def hindrances(self) -> list[str]:
        """What kept this run from an answer, and may not keep the next."""
        found = self.behaviour or {}
        answers = [*(found.get(question, {}) for question in QUESTIONS), found.get("settings", {}).get("sync", {})]
        return [answer.get("error", "") for answer in answers if answer.get("gap") in _PASSING]

    @property
    def is_settled(self) -> bool:
        return not self.error and not self.hindrances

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
