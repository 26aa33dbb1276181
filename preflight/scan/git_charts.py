"""The charts of a git repository, read from its objects with no checkout."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from itertools import islice

from preflight.fetch.git.history import GitHistory
from preflight.fetch.git.remote import open_repository
from preflight.fetch.git.store import empty_store
from preflight.model.errors import PreflightError
from preflight.scan.corpus import Source
from preflight.scan.examiner import finished
from preflight.scan.listing import Listing, Services
from preflight.scan.records import Chart

_VALUES = "values.yaml"


def list_git(source: Source, services: Services) -> Listing:
    url = source.address
    repository = open_repository(url, services.network, found_in_repository=False)
    commit = services.hosts.call(url, lambda: repository.resolve(source.ref or "HEAD"))
    tags = services.hosts.call(url, repository.tags) if source.releases > 1 else {}

    def charts() -> Iterator[Future[Chart]]:
        with empty_store() as store:
            if tags:
                services.hosts.call(url, lambda: repository.supply_tags(store))
            services.hosts.call(url, lambda: repository.supply(store, commit, history=source.releases > 1))
            for chart, values in _charts(GitHistory(store), commit, source, tags):
                yield finished(chart) if values is None else services.examiner.submit(chart, values)

    return Listing(f"{commit} {tags}", charts)


def _charts(
    history: GitHistory, commit: str, source: Source, tags: Mapping[str, str]
) -> Iterator[tuple[Chart, bytes | None]]:
    """Each with its values, or else with an error."""
    from preflight.bisect.history.releases import ChartReleases, chart_label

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
            found = [(chart, values)]
            for release in islice(releases.before(label, commit, folder), source.releases - 1) if label else ():
                if (values := history.read(release.commit, posixpath.join(release.folder, _VALUES))) is not None:
                    found.append((chart._replace(version=release.version, commit=release.commit, latest=False), values))
        except PreflightError as error:
            yield chart._replace(error=str(error)), None
        else:
            yield from found
