"""Which URLs a run may fetch, and what it has fetched already."""

from __future__ import annotations

from collections.abc import Iterable

from preflight.fetch import urls
from preflight.model.errors import GapReason, Unchecked
from preflight.model.progress import SILENT, Progress
from preflight.system.once import Once

STALL_SECONDS = 30.0
_ENCRYPTED = ("https", "ssh", "oci")
_KNOWN = (*_ENCRYPTED, "http", "git", "file")


class Network:
    """One run's view of the network. Safe to share between threads.

    With no `allowed_hosts`, a URL found in a repository may name any host, over HTTPS or SSH. Otherwise it may name
    only these, and over plain HTTP too. A server may stay silent for `seconds`, and take twenty times that in all.
    """

    def __init__(
        self,
        offline: bool = False,
        allowed_hosts: Iterable[str] = (),
        progress: Progress = SILENT,
        seconds: float = STALL_SECONDS,
    ) -> None:
        self.offline = offline
        self.allowed_hosts = tuple(allowed_hosts)
        self.progress = progress
        self.seconds = seconds
        self.transfer_seconds = 20 * seconds
        self.once = Once()

    def permit(self, url: str, *, found_in_repository: bool) -> None:
        """Raise Unchecked unless `url` may be fetched now."""
        self.permit_cached(url, found_in_repository=found_in_repository)
        if self.offline and urls.parse(url).scheme != "file":
            message = f"{urls.redact(url)} is not in the cache, and --offline forbids fetching it"
            raise Unchecked(message, GapReason.OFFLINE)

    def permit_cached(self, url: str, *, found_in_repository: bool) -> None:
        """The same but for --offline. A copy in the cache does not make a forbidden URL allowed."""
        address, shown = urls.parse(url), urls.redact(url)
        if address.scheme not in _KNOWN:
            raise Unchecked(f"{shown!r} is not a URL that preflight can fetch", GapReason.NOT_FOLLOWED)
        if not found_in_repository:
            return
        if address.scheme not in (*_ENCRYPTED, "http"):
            raise Unchecked(
                f"{shown} is not followed: a URL in a repository must use HTTPS or SSH "
                "(if it means this checkout, pass it with --repo-url)",
                GapReason.NOT_FOLLOWED,
            )
        if self.names_host(address):
            return
        if self.allowed_hosts or address.scheme == "http":
            fault = "is not on an allowed host" if self.allowed_hosts else "uses plain HTTP"
            raise Unchecked(f"{shown} {fault}; pass --allow-host {address.authority}", GapReason.HOST_NOT_ALLOWED)

    def names_host(self, address: urls.Address) -> bool:
        """A host that is allowed without a port is allowed on every port."""
        names = {address.host, f"{address.host}:{address.port or {'http': 80, 'ssh': 22}.get(address.scheme, 443)}"}
        return any(host.lower() in names for host in self.allowed_hosts)

    def announce(self, what: str) -> None:
        self.progress.announce(f"fetching {urls.redact(what)}")
