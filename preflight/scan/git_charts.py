"""The charts of a git repository, read from its objects."""

from __future__ import annotations

import contextlib
import posixpath
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from itertools import islice
from typing import NamedTuple

from preflight.bisect.history.releases import ChartRelease, ChartReleases, chart_label
from preflight.discover.charts import holds_something
from preflight.fetch.git.history import GitHistory
from preflight.fetch.git.remote import LocalRepository, open_repository
from preflight.fetch.git.store import empty_store
from preflight.model.errors import PreflightError
from preflight.scan.behaviour.openers import Earlier
from preflight.scan.corpus import Source
from preflight.scan.examiner import finished
from preflight.scan.git_files import CommittedChart
from preflight.scan.listing import Listing, Services
from preflight.scan.observer import PENDING
from preflight.scan.records import Chart
from preflight.system import cache

_VALUES = "values.yaml"


class _Version(NamedTuple):
    chart: Chart
    values: bytes | None
    """None if the chart has an error."""
    folder: str = ""
    before: Callable[[], ChartRelease | None] | None = None
    """Finds the release before it, where there is a history."""


def list_git(source: Source, services: Services) -> Listing:
    url = source.address
    repository = open_repository(url, services.network, found_in_repository=False)
    commit = services.hosts.call(url, lambda: repository.resolve(source.ref or "HEAD"))
    # One on this machine has its history at no cost.
    has_history = source.releases > 1 or isinstance(repository, LocalRepository)
    tags = services.hosts.call(url, repository.tags) if has_history else {}

    def charts() -> Iterator[Future[Chart]]:
        with empty_store() as store:
            if tags:
                services.hosts.call(url, lambda: repository.supply_tags(store))
            services.hosts.call(url, lambda: repository.supply(store, commit, history=has_history))
            history, started = GitHistory(store), []
            for version in _versions(history, commit, source, tags):
                started.append(_start(version if has_history else _Version(*version[:3]), history, services))
                yield started[-1]
            # They read from the store.
            for future in started:
                future.exception()

    return Listing(f"{commit} {tags}", charts)


def _start(version: _Version, history: GitHistory, services: Services) -> Future[Chart]:
    chart, values, folder, before = version
    if values is None:
        return finished(chart)
    commit, observer = str(chart.commit), services.observer
    try:
        files = CommittedChart(history.store, commit, folder) if _is_installable(history, chart, folder) else None
    except PreflightError as error:
        return finished(chart._replace(error=str(error)))
    if files is None:
        return services.examiner.submit(chart, values)
    made_from = cache.key(files.digest, str(before is not None))
    if known := observer.recall(made_from):
        return services.examiner.submit(chart._replace(behaviour=known), values)
    examined = services.examiner.submit(chart._replace(behaviour=PENDING), values)
    earlier = None
    with contextlib.suppress(PreflightError):  # a partial clone lacks old files
        if release := before and before():
            earlier = Earlier(release.version, CommittedChart(history.store, release.commit, release.folder).open)
    return observer.submit(examined, made_from, files.open, earlier)


def _is_installable(history: GitHistory, chart: Chart, folder: str) -> bool:
    """A subchart is installed with its parent."""
    commit, (above, is_in_charts, _) = str(chart.commit), f"/{folder}".rpartition("/charts/")
    if not chart.is_chart or (is_in_charts and history.blob(commit, f"{above}/Chart.yaml")):
        return False
    return holds_something(history.names(commit, folder), history.read(commit, posixpath.join(folder, "Chart.yaml")))


def _versions(history: GitHistory, commit: str, source: Source, tags: Mapping[str, str]) -> Iterator[_Version]:
    url, ref = source.id
    releases = ChartReleases(history, tags)
    for path in history.store.entries(commit):
        folder, file_name = posixpath.split(path)
        if file_name != _VALUES or not source.wants_folder(folder):
            continue
        chart = Chart(url, path, posixpath.basename(folder or url.rstrip("/").removesuffix(".git")), ref, commit=commit)
        try:
            label = chart_label(history, commit, folder)
            if label:
                chart = chart._replace(name=label.name or chart.name, version=label.version or None)
            chart = chart._replace(is_chart=label is not None)
            if not source.wants_chart(chart.name) or (values := history.read(commit, path)) is None:
                continue
            older = releases.before(label, commit, folder) if label else iter(())
            wanted = list(islice(older, source.releases - 1))
            # The release before the oldest that is listed is looked for only if somebody asks.
            befores = [*(partial(next, iter([release]), None) for release in wanted), partial(next, older, None)]
            found = [_Version(chart, values, folder, befores[0])]
            for release, before in zip(wanted, befores[1:], strict=True):
                if (values := history.read(release.commit, posixpath.join(release.folder, _VALUES))) is not None:
                    row = chart._replace(version=release.version, commit=release.commit, latest=False)
                    found.append(_Version(row, values, release.folder, before))
        except PreflightError as error:
            yield _Version(chart._replace(error=str(error)), None)
        else:
            yield from found
