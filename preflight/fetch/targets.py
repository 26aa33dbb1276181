"""Targets on the command line that are not plain files or folders."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from preflight.fetch import urls
from preflight.fetch.network import Network
from preflight.files.tree import is_archive
from preflight.model.errors import PreflightError, Refused, Stalled

_GIT_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "dev.azure.com")
_UP_TO_PATH = re.compile(r"[a-zA-Z+]+://[^/]*|[^/:]*[:/]")


class ChartReference(NamedTuple):
    repository: str
    name: str
    version: str


def is_remote(target: str) -> bool:
    if os.path.lexists(target):
        return False
    return "://" in target or (
        urls.parse(target).scheme == "ssh" and bool(re.match(r"[^/:]+@[^/:]*[.:]|[^/:]+\.\w+:.*/", target))
    )


def open_remote(target: str, network: Network) -> Path | None:
    """The folder in the cache for an archive, a git URL or a published chart. None for a plain local path."""
    if not is_remote(target):
        return _unpack(Path(target), target) if is_archive(target) and Path(target).is_file() else None
    address = urls.parse(target)
    if is_archive(address.path):
        return _unpack(fetch_archive(target, network), urls.redact(target))
    if chart := chart_reference(target, network):
        from preflight.fetch.charts.chart import fetch_chart

        return fetch_chart(*chart, network, found_in_repository=False).folder
    from preflight.fetch.git.checkout import checkout

    return checkout(*split_ref(target), network, found_in_repository=False).path


def split_ref(target: str) -> tuple[str, str]:
    """`URL@REF`, where the URL may hold `user@` and the ref may hold slashes and more `@`."""
    before_path = _UP_TO_PATH.match(target)
    start = before_path.end() if before_path else 0
    cuts = [index for index in range(start, len(target)) if target[index] == "@"]
    if target.startswith("file://"):
        # A folder's own name may hold an @.
        cuts = [cut for cut in reversed([*cuts, len(target)]) if Path(urls.parse(target[:cut]).path).is_dir()] or cuts
    return (target[: cuts[0]], target[cuts[0] + 1 :]) if cuts else (target, "")


def chart_reference(target: str, network: Network) -> ChartReference | None:
    """The published chart that a URL means, if any. Only its server can tell `REPOSITORY/CHART` from a git URL."""
    if target.startswith("oci://"):
        from preflight.fetch.charts.registry import split_reference

        return ChartReference(*split_reference(target))
    url, version = split_ref(target)
    if not may_be_chart_repository(url):
        return None
    if not urls.parse(url).path.strip("/"):
        _refuse_whole_repository(url, network)
        return None
    repository, _, name = url.rstrip("/").rpartition("/")
    from preflight.fetch.charts.chart import open_publisher

    try:
        publisher = open_publisher(repository, network, found_in_repository=False)
    except Stalled:
        raise
    except PreflightError as no_index:
        _require_git(url, network, no_index)
        return None
    try:
        publisher.versions(name)
    except PreflightError as no_chart:
        _require_git(url, network, no_chart)
        return None
    return ChartReference(repository, name, version)


def may_be_chart_repository(url: str) -> bool:
    address = urls.parse(url)
    is_git = address.host in _GIT_HOSTS or address.path.rstrip("/").endswith(".git")
    return address.scheme in ("http", "https") and not is_git


def _require_git(url: str, network: Network, as_chart: PreflightError) -> None:
    from preflight.fetch.git.remote import open_repository

    try:
        open_repository(url, network, found_in_repository=False).resolve("HEAD")
    except Refused:
        return
    except PreflightError as as_git:
        if not isinstance(as_git, Stalled):
            _refuse_whole_repository(url, network)
        raise PreflightError(f"{as_git}; nor is it a published chart: {as_chart}") from as_git


def _refuse_whole_repository(url: str, network: Network) -> None:
    """The URL of a chart repository, or of its index, names no chart."""
    from preflight.fetch.charts.repository import ChartRepository

    url = url.rstrip("/").removesuffix("/index.yaml")
    try:
        names = ChartRepository(url, network, found_in_repository=False).names()
    except Stalled:
        raise
    except PreflightError:
        return
    shown = urls.redact(url)
    example = f", as in {shown}/{names[0]}" if names else ""
    raise PreflightError(f"{shown} is a chart repository: add /NAME for one of its charts{example}")


def _unpack(archive: Path, shown: str) -> Path:
    from preflight.files.archives import unpack

    return unpack(archive, shown)


def fetch_archive(url: str, network: Network) -> Path:
    address = urls.parse(url)
    if address.scheme == "file":
        return Path(address.path)
    from preflight.fetch.charts.credentials import repository_access
    from preflight.fetch.http import Client

    return Client(url, network, False, repository_access(url.partition("?")[0].rpartition("/")[0])).archive(url, None)
