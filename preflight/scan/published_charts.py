"""The charts of a chart repository or a registry, and single archives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

from preflight.discover.charts import holds_something
from preflight.fetch import versions
from preflight.fetch.charts.chart import Publisher, new_publisher
from preflight.fetch.charts.registry import Registry, split_reference
from preflight.fetch.charts.repository import ChartRepository
from preflight.fetch.targets import fetch_archive
from preflight.files import archives
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError, Stalled, Unchecked
from preflight.scan.behaviour.openers import Earlier
from preflight.scan.corpus import Source
from preflight.scan.examiner import finished
from preflight.scan.listing import Listing, Services
from preflight.scan.observer import PENDING
from preflight.scan.records import Chart

_STALLS_TO_GIVE_UP = 3


def list_repository(source: Source, services: Services) -> Listing:
    def read_index() -> tuple[ChartRepository, list[str]]:
        repository = ChartRepository(source.url.rstrip("/"), services.network, found_in_repository=False)
        return repository, repository.names()

    repository, names = services.hosts.call(source.url, read_index)
    downloads = _Downloads(source, repository, services)
    return Listing(repository.fingerprint, lambda: downloads.fetch(downloads.plan(filter(source.wants_chart, names))))


def list_registry(source: Source, services: Services) -> Listing:
    """With `charts`, the URL is the path above them."""
    url, names = source.url.rstrip("/"), sorted(source.charts)
    if not names:
        url, name, _ = split_reference(url)
        names = [name]
    downloads = _Downloads(source, new_publisher(url, services.network, found_in_repository=False), services)
    planned = services.hosts.call(url, lambda: downloads.plan(names))
    if planned and all(chart.error for chart in planned):
        raise Unchecked(str(planned[0].error))
    return Listing(repr(planned), lambda: downloads.fetch(planned))


def list_archive(source: Source, services: Services) -> Listing:
    from preflight.bisect.history.releases import read_label

    archive = services.hosts.call(source.address, lambda: fetch_archive(source.address, services.network))
    metadata, values = archives.top_files(archive, source.id.url)
    name, version = read_label(metadata)
    chart = _chart(source, name or archive.name)._replace(version=version or None, digest=archives.digest_of(archive))
    return Listing(str(chart.digest), lambda: iter([_examined(services, chart, archive, values, None)]))


class _Downloads:
    def __init__(self, source: Source, publisher: Publisher, services: Services) -> None:
        self._source, self._publisher, self._services = source, publisher, services
        self._stalls = 0

    def plan(self, names: Iterable[str]) -> list[Chart]:
        planned = []
        for name in names:
            chart = _chart(self._source, name)
            try:
                planned += [
                    chart._replace(version=version, latest=not age, digest=self._publisher.digest(name, version))
                    for age, version in enumerate(self._versions(name))
                ]
            except Stalled:
                raise
            except PreflightError as error:
                planned.append(chart._replace(error=str(error)))
        return planned

    def fetch(self, planned: list[Chart]) -> Iterator[Future[Chart]]:
        started = [self._start(chart) for chart in planned]
        for chart, download in zip(planned, started, strict=True):
            if isinstance(download, Chart):
                yield finished(download)
                continue
            try:
                archive = download.result()
                values = archives.top_files(archive, f"{chart.name} {chart.version}")[1]
            except PreflightError as error:
                yield finished(chart._replace(error=str(error)))
            else:
                chart = chart._replace(digest=chart.digest or archives.digest_of(archive))
                yield _examined(self._services, chart, archive, values, partial(self._earlier, chart))

    def _earlier(self, chart: Chart) -> Earlier | None:
        published = self._publisher.versions(chart.name)
        published = versions.complete(published) if isinstance(self._publisher, Registry) else published
        own = versions.parse_version(str(chart.version))
        if not own or not (older := versions.matching(f"<{own}", published)):
            return None

        def open_earlier() -> AbstractContextManager[tuple[Tree, str]]:
            before = chart._replace(version=older[0])
            url = self._publisher.archive_url(chart.name, older[0])
            return _unpacked(self._services.hosts.submit(url, partial(self._download, before)).result(), before)

        return Earlier(older[0], open_earlier)

    def _versions(self, name: str) -> list[str]:
        published, wanted = self._publisher.versions(name), self._source.ref
        if wanted and (wanted in published or wanted.startswith("sha256:")):
            return [wanted]
        if isinstance(self._publisher, Registry):
            published = versions.complete(published)
        found = versions.matching(wanted or "*", published) or ([] if wanted else versions.newest_first(published))
        return list(dict.fromkeys(found))[: self._source.releases]

    def _start(self, chart: Chart) -> Chart | Future[Path]:
        """The chart itself, if it needs no download."""
        if chart.error:
            return chart
        if known := self._services.examiner.recall(chart):
            return known
        try:
            url = self._publisher.archive_url(chart.name, str(chart.version))
        except PreflightError as error:
            return chart._replace(error=str(error))
        return self._services.hosts.submit(url, partial(self._download, chart))

    def _download(self, chart: Chart) -> Path:
        if self._stalls >= _STALLS_TO_GIVE_UP:
            raise Unchecked(f"not fetched, since other downloads from {self._publisher.shown} stalled")
        try:
            return self._publisher.archive(chart.name, str(chart.version))[0]
        except Stalled:
            self._stalls += 1
            raise


def _examined(
    services: Services, chart: Chart, archive: Path, values: bytes | None, earlier: Callable[[], Earlier | None] | None
) -> Future[Chart]:
    try:
        files = dict(archives.members(archive, chart.title))
        is_installable = holds_something((path.partition("/")[0] for path in files), files.get("Chart.yaml"))
        before = earlier() if earlier and is_installable else None
    except PreflightError as error:
        return finished(chart._replace(error=str(error)))
    examined = services.examiner.submit(chart._replace(behaviour=PENDING if is_installable else None), values or b"")
    if not is_installable:
        return examined
    return services.observer.submit(examined, str(chart.digest), partial(_unpacked, archive, chart), before)


def _unpacked(archive: Path, chart: Chart) -> AbstractContextManager[tuple[Tree, str]]:
    return nullcontext((Tree(archives.unpack(archive, chart.title), shown_as=chart.name), ""))


def _chart(source: Source, name: str) -> Chart:
    return Chart(source.id.url, f"{name}/values.yaml", name, source.ref)
