"""Single files that a source names by URL. They are fetched here, by the network rule, and never by the tools."""

from __future__ import annotations

from preflight.documents.nodes import Node
from preflight.model.files import SourceFile
from preflight.render.job import Failed
from preflight.render.results import Stage
from preflight.sources import cache, urls
from preflight.sources.network import Network


def download(url: str, network: Network, named_at: Node) -> SourceFile:
    from preflight.sources.credentials import Access
    from preflight.sources.http import BadStatus, Client

    def fetch() -> SourceFile:
        network.permit_cached(url, found_in_repository=True)
        data = cache.read_blob("files", cache.key(url)) if network.offline else None
        if data is None:
            client = Client(url, network, True, Access())
            client.announce(url)
            with client.open(url) as response:
                data = client.read(response)
            cache.write_blob("files", cache.key(url), data)
        return SourceFile(urls.redact(url), data)

    try:
        return network.once(("file", url), fetch)
    except BadStatus as answer:
        if answer.status != 404:
            raise
        raise Failed(Stage.SOURCE, f"Error: failed to fetch {urls.redact(url)} : 404 Not Found", named_at) from None
