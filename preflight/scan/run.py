"""One pass over the sources of a corpus."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from preflight.argocd.releases import Release
from preflight.fetch import urls
from preflight.fetch.network import Network
from preflight.fetch.targets import may_be_chart_repository
from preflight.files.tree import is_archive
from preflight.model.errors import PreflightError, Stalled, Unchecked
from preflight.scan.carry import carried_over, earlier_sources
from preflight.scan.corpus import Source, bundled_corpus
from preflight.scan.examiner import Examiner
from preflight.scan.hosts import Hosts
from preflight.scan.journal import Journal
from preflight.scan.listing import Listing, Services
from preflight.scan.observer import Observer
from preflight.scan.records import Results, Scanned, Shard
from preflight.settings.options import Options
from preflight.system import cache

_SOURCES_AT_ONCE = 16
_TASK = "Scanning sources"


class Settings(NamedTuple):
    releases: Sequence[Release]
    shard: Shard | None = None
    jobs: int = 1
    per_host: int = 4
    options: Options = Options()
    """How charts are rendered and synced."""


def checker_id(package: Path = Path(__file__).parents[1]) -> str:
    """Changes with any of preflight's code or data, wherever it lies, also where the version number does not."""
    files = []
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        files += [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
    # Only a wheel holds the corpus, and its shards must merge with those of a checkout.
    corpus = bundled_corpus()
    return cache.key(*(file.read_bytes() for file in files if file != corpus))[:16]


def scan(corpus: Sequence[Source], previous: Results, folder: Path, settings: Settings, network: Network) -> Results:
    releases = sorted(set(settings.releases))
    results = Results([str(release) for release in releases], checker=checker_id(), shard=settings.shard)
    ids = [source.id for source in corpus]
    own = set(settings.shard.part_of(ids) if settings.shard else ids)
    earlier = earlier_sources(previous, ids)
    options = settings.options._replace(argocd=results.argocd[-1])
    basis = cache.key(results.checker, *results.argocd, options.stage or "sync", options.kube_version or "")
    journal = Journal(folder, basis)
    known = [chart for source in previous.sources if source.basis == basis for chart in source.charts]
    examiner = Examiner(releases, [*known, *journal.charts], journal, settings.jobs)
    observer = Observer(options, network, [*known, *journal.charts], journal, settings.jobs)
    services = Services(network, Hosts(settings.per_host), examiner, observer)
    scanner = _Scanner(services, journal, basis, [*previous.sources, *journal.sources], len(own))
    pool = ThreadPoolExecutor(_SOURCES_AT_ONCE)
    try:
        started = {source.id: pool.submit(scanner.scan, source) for source in corpus if source.id in own}
        sources = [carried_over(started[key].result(), earlier[key]) if key in own else earlier[key] for key in ids]
    except BrokenExecutor as error:
        raise PreflightError("a worker process was killed; run the scan again to go on from here") from error
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        services.hosts.close()
        observer.close()
        examiner.close()
    return results._replace(sources=sources)


class _Scanner:
    def __init__(self, services: Services, journal: Journal, basis: str, known: Sequence[Scanned], total: int) -> None:
        self._services, self._journal, self._basis = services, journal, basis
        self._known = {source.fingerprint: source for source in known if source.fingerprint}
        self._lock = threading.Lock()
        self._done, self._total = 0, total
        services.network.progress.update(_TASK, 0, total)

    def scan(self, source: Source) -> Scanned:
        try:
            return self._scan(source)
        except PreflightError as error:
            return Scanned(source.id, error=str(error))
        except UnicodeEncodeError as error:
            return Scanned(source.id, error=f"{error.object!r} is not {error.encoding}; set a UTF-8 locale")
        finally:
            with self._lock:
                self._done += 1
                self._services.network.progress.update(_TASK, self._done, self._total)

    def _scan(self, source: Source) -> Scanned:
        listing = _listing(source, self._services)
        selection = repr((source.id, source.charts, source.paths, source.releases))
        fingerprint = cache.key(self._basis, selection, listing.state)
        if fingerprint in self._known:
            return self._known[fingerprint]
        progress, task, futures = self._services.network.progress, str(source.id), []
        try:
            for future in listing.charts():
                futures.append(future)
                progress.update(task, len(futures), None)
            charts = sorted((future.result() for future in futures), key=lambda chart: chart.path)
        finally:
            progress.update(task, len(futures), len(futures))
        if not charts:
            raise Unchecked(f"{source.id} holds no chart that the corpus asks for")
        if not all(chart.is_settled for chart in charts):
            return Scanned(source.id, charts, self._basis)
        scanned = Scanned(source.id, charts, self._basis, fingerprint)
        self._journal.add_source(scanned)
        return scanned


def _listing(source: Source, services: Services) -> Listing:
    address = urls.parse(source.url)
    if address.scheme != "oci" and not is_archive(address.path) and not may_be_chart_repository(source.url):
        return _git_listing(source, services)
    from preflight.scan import published_charts

    if address.scheme == "oci":
        return published_charts.list_registry(source, services)
    if is_archive(address.path):
        return published_charts.list_archive(source, services)
    try:
        return published_charts.list_repository(source, services)
    except Stalled:
        raise
    except PreflightError as no_index:
        try:
            return _git_listing(source, services)
        except PreflightError as no_git:
            raise Unchecked(f"{no_index}; as a git repository: {no_git}") from no_git


def _git_listing(source: Source, services: Services) -> Listing:
    from preflight.scan.git_charts import list_git

    return list_git(source, services)
