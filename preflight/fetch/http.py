"""Downloads that are bounded in time and size, and that apply the network rule to every redirect."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from preflight.fetch import urls
from preflight.fetch.charts.credentials import Access
from preflight.fetch.network import Network
from preflight.files.archives import digest_of
from preflight.model import limits
from preflight.model.errors import GapReason, Stalled, Unchecked
from preflight.model.version import __version__
from preflight.system import cache, log

if TYPE_CHECKING:
    import requests

_REDIRECTS = 10
_CHUNK_BYTES = 1 << 16
_DOCUMENT_BYTES = 10_000_000


class BadStatus(Unchecked):
    def __init__(self, response: requests.Response) -> None:
        self.status = response.status_code
        self.url = response.url
        self.challenge = response.headers.get("WWW-Authenticate", "")
        message = f"cannot fetch {urls.redact(self.url)}: the server answered {self.status}"
        if self.status in (401, 403):
            super().__init__(f"{message}; log in with `helm repo add` or `helm registry login`", GapReason.CREDENTIALS)
        else:
            super().__init__(message, GapReason.UNREACHABLE)


class NoTls(Unchecked):
    """Nothing that speaks TLS listens there. A bad certificate is not this."""


class Client:
    """Talks to the server of `home`, which alone is sent `access`. Any other server counts as found in a repository."""

    def __init__(self, home: str, network: Network, found_in_repository: bool, access: Access) -> None:
        self.origin = urls.parse(home).origin
        self.network = network
        self.found_in_repository = found_in_repository
        self.access = access

    @contextlib.contextmanager
    def open(
        self, url: str, headers: Mapping[str, str] | None = None, form: Mapping[str, str] | None = None
    ) -> Iterator[requests.Response]:
        """A response of status 200 or 304 whose body is still to be read."""
        # Loading the HTTP library takes longer than a check that has all that it needs in the cache.
        from preflight.fetch.session import FAULTS, new_session

        try:
            with new_session(self.access.ca_file) as session, self._follow(session, url, headers or {}, form) as got:
                if got.status_code not in (200, 304):
                    raise BadStatus(got)
                yield got
        except FAULTS as error:
            raise _failure(url, error, self.network.seconds) from error

    def read(self, response: requests.Response) -> bytes:
        return b"".join(self._chunks(response, _DOCUMENT_BYTES))

    def save(self, response: requests.Response, file: Path, limit: int, *, decode: bool = True) -> None:
        """A fault of the disk is told apart from one of the server."""
        with cache.writing():
            file.write_bytes(b"")
        for chunk in self._chunks(response, limit, decode):
            with cache.writing(), file.open("ab") as stream:
                stream.write(chunk)

    def archive(self, url: str, digest: str | None, accept: str = "application/gzip,application/octet-stream") -> Path:
        """A packaged chart in the cache. With no digest to go by, it is fetched on every run that may."""
        self.network.permit_cached(url, found_in_repository=self._is_foreign(url))
        name = f"{cache.key(digest or urls.redact(url))}.tgz"
        if (digest or self.network.offline) and (kept := cache.find("archives", name)):
            return kept
        self.announce(url)
        with cache.scratch() as work, self.open(url, {"Accept": accept, "Accept-Encoding": "identity"}) as response:
            # Some servers label a .tgz as gzip-encoded; Helm takes the bytes as they come.
            self.save(response, work / name, limits.ARCHIVE_BYTES, decode=False)
            if digest and digest_of(work / name) != digest:
                message = f"{urls.redact(url)} does not have the digest that its repository gives for it"
                raise Unchecked(message, GapReason.UNREACHABLE)
            return cache.keep(work / name, "archives", name)

    def announce(self, url: str) -> None:
        self.network.permit(url, found_in_repository=self._is_foreign(url))
        self.network.announce(url)

    def _is_foreign(self, url: str) -> bool:
        return self.found_in_repository or urls.parse(url).origin != self.origin

    def _follow(
        self, session: requests.Session, url: str, headers: Mapping[str, str], form: Mapping[str, str] | None
    ) -> requests.Response:
        earlier: list[requests.Response] = []
        for _ in range(_REDIRECTS):
            self.network.permit(url, found_in_repository=self._is_foreign(url))
            response = self._send(session, url, headers, form)
            log.say(f"fetch: {response.request.method} {url} answered {response.status_code}")
            if not response.is_redirect:
                response.history = earlier
                return response
            response.close()
            earlier.append(response)
            url, form = urljoin(url, response.headers["Location"]), None
        raise Unchecked(f"cannot fetch {urls.redact(url)}: too many redirects", GapReason.UNREACHABLE)

    def _send(
        self, session: requests.Session, url: str, headers: Mapping[str, str], form: Mapping[str, str] | None
    ) -> requests.Response:
        access = self.access if urls.parse(url).origin == self.origin else Access()

        # As `auth`, this also keeps requests from adding a login out of ~/.netrc.
        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if access.authorization:
                request.headers["Authorization"] = access.authorization
            return request

        return session.request(
            "POST" if form else "GET",
            url,
            data=form,
            headers={"User-Agent": f"preflight/{__version__}", **headers},
            auth=authorise,
            verify=access.ca_file or True,
            cert=access.client_certificate,
            timeout=self.network.seconds,
            allow_redirects=False,
            stream=True,
        )

    def _chunks(self, response: requests.Response, limit: int, decode: bool = True) -> Iterator[bytes]:
        deadline, size = time.monotonic() + self.network.transfer_seconds, 0
        # read1 returns whatever has arrived, so a server that drips bytes still meets the deadline.
        while chunk := response.raw.read1(_CHUNK_BYTES, decode_content=decode):
            if not size and response.history and chunk.lstrip().startswith(b"<"):
                raise _sign_in_page(response)
            size += len(chunk)
            if size > limit:
                message = f"{urls.redact(response.url)} is larger than the limit of {limit // 1_000_000} MB"
                raise Unchecked(message, GapReason.LIMIT)
            if time.monotonic() > deadline:
                raise Stalled(f"{urls.redact(response.url)} took over {self.network.transfer_seconds:g} seconds")
            yield chunk


def _sign_in_page(response: requests.Response) -> Unchecked:
    asked, page = urls.redact(response.history[0].url), urls.redact(response.url)
    return Unchecked(
        f"cannot fetch {asked}: it leads to the web page {page}, so it may want a login; log in with `helm repo add`",
        GapReason.CREDENTIALS,
    )


def _failure(url: str, error: BaseException, seconds: float) -> Unchecked:
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    if isinstance(error, TimeoutError):
        return Stalled(f"cannot fetch {urls.redact(url)}: no answer in {seconds:g} seconds")
    speaks_no_tls = getattr(error, "reason", None) in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")
    kind = NoTls if speaks_no_tls or isinstance(error, ConnectionRefusedError) else Unchecked
    return kind(urls.redact(f"cannot fetch {url} ({getattr(error, 'strerror', None) or error})"), GapReason.UNREACHABLE)
