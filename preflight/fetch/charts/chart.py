"""Published charts, from a chart repository or an OCI registry."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from preflight.fetch import urls, versions
from preflight.fetch.charts.registry import Registry
from preflight.fetch.charts.repository import ChartRepository
from preflight.fetch.network import Network
from preflight.files import archives
from preflight.model.errors import GapReason, Refused, Unchecked

Publisher = ChartRepository | Registry


class FetchedChart(NamedTuple):
    """Both paths are in the cache, which other runs share: never write there."""

    folder: Path
    archive: Path
    version: str
    digest: str


def fetch_chart(
    repo_url: str, name: str, version_or_range: str, network: Network, *, found_in_repository: bool
) -> FetchedChart:
    """As to Argo CD, a URL with no scheme is a registry. No version means the newest that is not a pre-release.

    Raises Refused if there is no such chart or version, and Unchecked if the server cannot be asked.
    """
    publisher = open_publisher(repo_url, network, found_in_repository=found_in_repository)

    def fetch() -> FetchedChart:
        archive, version = publisher.archive(name, _chosen(publisher, name, version_or_range, network))
        folder = archives.unpack(archive, f"{name} {version} of {publisher.shown}")
        return FetchedChart(folder, archive, version, archives.digest_of(archive))

    return network.once(("chart", publisher, name, version_or_range), fetch)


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


def _chosen(publisher: Publisher, name: str, wanted: str, network: Network) -> str:
    # To `helm pull`, 1.2 is a tag if there is one, and otherwise a range.
    is_partial = wanted.partition("-")[0].count(".") < 2 and versions.parse_version(wanted) is not None
    if wanted and not versions.is_range(wanted) and not is_partial:
        return wanted
    published = publisher.versions(name)
    if not wanted:
        wanted, published = "*", versions.complete(published) if isinstance(publisher, Registry) else published
    if found := wanted if wanted in published else versions.highest(wanted, published):
        return found
    message = f"no version of {name} in {publisher.shown} matches {wanted!r}"
    if network.offline:
        raise Unchecked(f"{message} in the cache; run without --offline", GapReason.OFFLINE)
    raise Refused(message)
