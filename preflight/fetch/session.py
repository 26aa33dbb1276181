"""The HTTP library, set up to retry, to trust what the system trusts, and to follow no redirect."""

from __future__ import annotations

import requests
import urllib3

from preflight.fetch.tls import SystemTrust

FAULTS = (OSError, ValueError, urllib3.exceptions.HTTPError)
_LONGEST_WAIT_SECONDS = 60
_RATE_LIMIT_SECONDS = 2


class _Retry(urllib3.Retry):
    def get_retry_after(self, response: urllib3.BaseHTTPResponse) -> float | None:
        seconds = super().get_retry_after(response)
        if seconds and seconds > _LONGEST_WAIT_SECONDS:
            raise urllib3.exceptions.ResponseError(f"the server asks for a wait of {seconds:.0f} seconds")
        return seconds

    def get_backoff_time(self) -> float:
        """A rate limit that names no wait takes longer to lift than a passing fault."""
        is_limited = self.history and self.history[-1].status == 429
        return _RATE_LIMIT_SECONDS * 2.0 ** (len(self.history) - 1) if is_limited else super().get_backoff_time()


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Leave redirects to the caller. requests would read the whole body of one, even when told not to follow."""


def new_session(ca_file: str | None) -> requests.Session:
    retry = _Retry(
        total=3, connect=1, read=1, other=0, status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=0.25, raise_on_status=False,
    )  # fmt: skip
    session = _Session()
    for prefix in ("http://", "https://"):
        session.mount(prefix, SystemTrust(ca_file, retry))
    return session
