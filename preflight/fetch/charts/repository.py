"""A chart repository: an index.yaml and the archives that it lists."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from preflight.fetch import urls, versions
from preflight.fetch.charts.credentials import repository_access
from preflight.fetch.charts.index import ChartIndex, Published
from preflight.fetch.charts.registry import Registry, split_reference
from preflight.fetch.http import BadStatus, Client
from preflight.fetch.network import Network
from preflight.files.archives import digest_of
from preflight.model.errors import GapReason, PreflightError, Refused, Unchecked
from preflight.system import cache

_INDEX_BYTES = 250_000_000
# These answer 404, not 401, when a login is missing.
_HIDES_PRIVATE = ("raw.githubusercontent.com/", "/api/v4/projects/")


class NoIndex(Refused):
    """The server has no index.yaml at this URL."""


class ChartRepository:
    def __init__(self, url: str, network: Network, found_in_repository: bool) -> None:
        parts = urlsplit(url)
        self.shown = urls.redact(url)
        self._network = network
        self._index_url = parts._replace(path=f"{parts.path.rstrip('/')}/index.yaml").geturl()
        self._client = Client(url, network, found_in_repository, repository_access(url))
        self._index = ChartIndex(self._index_file(), urls.redact(self._index_url))
        self._releases: dict[str, list[Published]] = {}

    @property
    def fingerprint(self) -> str:
        """Changes whenever the index does."""
        return self._index.fingerprint

    def names(self) -> list[str]:
        return self._index.names()

    def versions(self, name: str) -> list[str]:
        return [release.version for release in self._published(name)]

    def digest(self, name: str, version: str) -> str | None:
        return self._find(name, version).digest

    def archive_url(self, name: str, version: str) -> str:
        """A relative URL takes the repository's query, which may be a signature that grants access."""
        listed = self._find(name, version).url
        try:
            joined = urlsplit(urljoin(self._index_url, listed))
            # Not for `//host/path`, which would hand the signature to another server.
            return (
                joined._replace(query=urlsplit(self._index_url).query) if not urlsplit(listed).netloc else joined
            ).geturl()
        except ValueError as error:
            raise Refused(f"{self.shown} lists no valid URL for {name} {version}") from error

    def archive(self, name: str, version: str) -> tuple[Path, str]:
        """The file, and the version as the index spells it."""
        release = self._find(name, version)
        if release.url.startswith("oci://"):
            repository, chart, tag = split_reference(release.url)
            self._network.permit_cached(release.url, found_in_repository=True)
            registry = Registry(repository, self._network, found_in_repository=True)
            return registry.archive(chart, tag or release.version)[0], release.version
        try:
            return self._client.archive(self.archive_url(name, version), release.digest), release.version
        except BadStatus as error:
            raise self._judged(error, Refused) from error

    def _published(self, name: str) -> list[Published]:
        if name not in self._releases:
            self._releases[name] = self._index.releases(name)
        if not self._releases[name]:
            raise self._absent(f"chart {name!r} not found in the index of {self.shown}")
        return self._releases[name]

    def _find(self, name: str, version: str) -> Published:
        """As `helm pull --version`, to which 1.2 means the newest 1.2.x and v1.2.3 is 1.2.3."""
        releases = {release.version: release for release in reversed(self._published(name))}
        found = version if version in releases else versions.highest(version, releases)
        if found is None:
            raise self._absent(f'chart "{name}" version "{version}" not found in {self.shown} repository')
        return releases[found]

    def _absent(self, message: str) -> PreflightError:
        if self._network.offline:
            return Unchecked(f"{message} as it was cached; run without --offline", GapReason.OFFLINE)
        return Refused(message)

    def _judged(self, error: BadStatus, refusal: type[Refused]) -> PreflightError:
        if error.status not in (404, 410):
            return error
        may_be_private = any(sign in error.url for sign in _HIDES_PRIVATE)
        return Unchecked(str(error), GapReason.CREDENTIALS) if may_be_private else refusal(str(error))

    def _index_file(self) -> Path:
        name = cache.key(self._index_url)
        kept = cache.find("indexes", name)
        if self._network.offline and kept:
            return kept
        # Named after the content, so that they cannot vouch for an index that another run has put there since.
        conditions = json.loads((kept and cache.read_blob("index-validators", _with_content(name, kept))) or b"{}")
        self._client.announce(self._index_url)
        try:
            with cache.scratch() as work, self._client.open(self._index_url, conditions) as response:
                if response.status_code == 304 and kept and conditions:
                    return kept
                self._client.save(response, work / name, _INDEX_BYTES)
                validators = json.dumps(_conditions(response.headers)).encode()
                cache.write_blob("index-validators", _with_content(name, work / name), validators)
                return cache.keep(work / name, "indexes", name)
        except BadStatus as error:
            raise self._judged(error, NoIndex) from error


def _with_content(name: str, index: Path) -> str:
    return cache.key(name, digest_of(index))


def _conditions(headers: Mapping[str, str]) -> dict[str, str]:
    if "ETag" in headers:
        return {"If-None-Match": headers["ETag"]}
    # A date counts whole seconds, so it cannot vouch for a file that was written in the second of the answer.
    if headers.get("Last-Modified", headers.get("Date")) != headers.get("Date"):
        return {"If-Modified-Since": headers["Last-Modified"]}
    return {}
