"""Single files that a repository names by URL."""

from __future__ import annotations

from preflight.fetch import urls
from preflight.fetch.charts.credentials import Access
from preflight.fetch.http import BadStatus, Client
from preflight.fetch.network import Network
from preflight.model.errors import Refused
from preflight.model.files import SourceFile
from preflight.system import cache


def download(url: str, network: Network) -> SourceFile:
    """Raises Refused if the server has no such file."""
    network.permit_cached(url, found_in_repository=True)
    data = cache.read_blob("files", cache.key(url)) if network.offline else None
    if data is None:
        client = Client(url, network, True, Access())
        client.announce(url)
        try:
            with client.open(url) as response:
                data = client.read(response)
        except BadStatus as answer:
            if answer.status != 404:
                raise
            raise Refused(f"failed to fetch {urls.redact(url)} : 404 Not Found") from None
        cache.write_blob("files", cache.key(url), data)
    return SourceFile(urls.redact(url), data)
