"""Published charts, from a chart repository or an OCI registry."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from preflight.fetch import urls, versions
from preflight.fetch.charts.askers import Asker
from preflight.fetch.charts.registry import NoSuchTag, Registry, split_reference
from preflight.fetch.charts.repository import ChartRepository
from preflight.fetch.network import Network
from preflight.fetch.versions import NEWEST, Dialect
from preflight.files import archives
from preflight.model.errors import GapReason, Refused, Unchecked

Publisher = ChartRepository | Registry


class FetchedChart(NamedTuple):
    """Both paths are in the cache, which other runs share: never write there."""

    folder: Path
    archive: Path
    version: str
    digest: str
    revision: str
    """What Argo CD calls it: the version, or for an artifact the digest of its manifest."""


def fetch_chart(
    repo_url: str,
    name: str,
    version_or_range: str,
    network: Network,
    *,
    found_in_repository: bool,
    asker: Asker = Asker.USER,
    dialect: Dialect = NEWEST,
) -> FetchedChart:
    """As to Argo CD, a URL with no scheme is a registry. No version means the newest that is not a pre-release.

    Raises Refused if there is no such chart or version, and Unchecked if the server cannot be asked.
    """
    publisher = open_publisher(repo_url, network, found_in_repository=found_in_repository)

    def fetch() -> FetchedChart:
        choice = _Choice(publisher, name, asker, dialect, network.offline)
        chosen = choice.tag(version_or_range) if isinstance(publisher, Registry) else choice.entry(version_or_range)
        archive, version = publisher.archive(name, chosen)
        folder = archives.unpack(archive, f"{name} {version} of {publisher.shown}")
        revision = version
        if asker is Asker.ARTIFACT and isinstance(publisher, Registry):
            revision = publisher.manifest_digest(name, chosen)
        return FetchedChart(folder, archive, version, archives.digest_of(archive), revision)

    return network.once(("chart", publisher, name, version_or_range, asker, dialect), fetch)


def open_publisher(repo_url: str, network: Network, *, found_in_repository: bool) -> Publisher:
    url = (repo_url if "://" in repo_url else f"oci://{repo_url}").strip().rstrip("/")
    return network.once(
        ("publisher", url, found_in_repository), lambda: new_publisher(url, network, found_in_repository)
    )


def new_publisher(url: str, network: Network, found_in_repository: bool) -> Publisher:
    network.permit_cached(url, found_in_repository=found_in_repository)
    scheme = urls.parse(url).scheme
    if scheme not in ("oci", "http", "https"):
        raise Unchecked(f"{urls.redact(url)} is neither a chart repository nor a registry", GapReason.NOT_FOLLOWED)
    return (Registry if scheme == "oci" else ChartRepository)(url, network, found_in_repository)


class _Choice(NamedTuple):
    publisher: Publisher
    name: str
    asker: Asker
    dialect: Dialect
    offline: bool

    def entry(self, wanted: str) -> str:
        """To a chart repository, 1.2 is that very version if there is one, and otherwise a range."""
        published, wanted = self.publisher.versions(self.name), wanted or "*"
        is_open = wanted not in published and (versions.is_range(wanted) or versions.is_partial(wanted))
        chosen = self._highest(wanted, published) if is_open else wanted
        if self.dialect.repeats_oci_tag and self.asker in (Asker.SOURCE, Asker.KUSTOMIZE):
            url = self.publisher.archive_url(self.name, chosen)
            if url.startswith("oci://") and (reference := split_reference(url))[2]:
                registry = urls.redact(reference[0]).removeprefix("oci://" if self.asker is Asker.SOURCE else "")
                raise Refused(
                    f"invalid_reference: invalid tag (Helm before 3.17 cannot follow the index's {urls.redact(url)}; "
                    f"name the registry itself: {registry})"
                )
        return chosen

    def tag(self, wanted: str) -> str:
        if self.asker is Asker.ARTIFACT:
            return self._artifact_tag(wanted)
        if self.asker is Asker.USER:
            if wanted and not versions.is_range(wanted) and not versions.is_partial(wanted):
                return wanted
            published = self.publisher.versions(self.name)
            return wanted if wanted in published else self._highest(wanted or "*", versions.complete(published))
        wanted = wanted or "*"
        if versions.parse_version(wanted) is not None:
            return wanted
        if not versions.is_range(wanted):
            raise Refused(f"improper constraint: {wanted}")
        published = self.publisher.versions(self.name)
        if self.asker is Asker.SOURCE:
            found = self._highest(wanted, published)
            return _spelt_out(found) if self.dialect.range_drops_v else found
        listed = list(filter(versions.is_strict, published))
        if published and not listed and not self.offline:
            raise Refused(
                f"Unable to locate any tags in provided repository: {self.publisher.shown}/{self.name} "
                f"(Helm passes over tags such as {published[-1]!r}, so name one of them exactly)"
            )
        return self._highest(wanted, listed)

    def _artifact_tag(self, wanted: str) -> str:
        if not wanted:
            raise NoSuchTag("invalid reference: an oci:// source needs a targetRevision")
        if "@" in wanted:
            return wanted.rpartition("@")[2]
        if versions.is_range(wanted) and wanted not in (published := self.publisher.versions(self.name)):
            wanted = self._highest(wanted, published)
        if "+" in wanted:
            raise NoSuchTag(f'invalid reference: invalid tag "{wanted}" (write {wanted.replace("+", "_")})')
        return wanted

    def _highest(self, wanted: str, published: list[str]) -> str:
        if found := versions.highest(wanted, published, self.dialect):
            return found
        message = f"no version of {self.name} in {self.publisher.shown} matches {wanted!r}"
        if self.offline:
            raise Unchecked(f"{message} in the cache; run without --offline", GapReason.OFFLINE)
        raise NoSuchTag(message) if isinstance(self.publisher, Registry) else Refused(message)


def _spelt_out(tag: str) -> str:
    return f"{versions.parse_version(tag)}{''.join(tag.partition('+')[1:])}"
