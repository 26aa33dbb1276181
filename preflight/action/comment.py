"""The one comment that the Action keeps on a pull request."""

from __future__ import annotations

from itertools import count
from typing import Any

import requests

from preflight.action.review import Review
from preflight.fetch.tls import SystemTrust

_COMMENT_BYTES = 65_000
_PAGE_SIZE = 100
_SECONDS = 30


class Comments:
    def __init__(self, api: str, repository: str, pull_request: str, token: str) -> None:
        self.api = api.rstrip("/")
        self.issues = f"repos/{repository}/issues"
        self.pull_request = pull_request
        self.token = token

    def publish(self, review: Review, key: str) -> str | None:
        """Update the comment called `key`, or write it if there is news. A failure is returned as a notice."""
        marker = f"<!-- preflight:{key} -->\n"
        body = {"body": marker + review.markdown(_COMMENT_BYTES)}
        try:
            if existing := self._find(marker):
                self._call("PATCH", f"{self.issues}/comments/{existing}", json=body)
            elif review.has_news:
                self._call("POST", f"{self.issues}/{self.pull_request}/comments", json=body)
        except requests.HTTPError as error:
            status = error.response.status_code
            advice = " It needs `pull-requests: write`, which the pull request of a fork never has."
            return f"The comment was not written: GitHub answered {status}.{advice if status in (403, 404) else ''}"
        except (OSError, ValueError, TypeError, KeyError) as error:
            return f"The comment was not written: GitHub's API gave no usable answer ({type(error).__name__})."
        return None

    def _find(self, marker: str) -> int | None:
        for page in count(1):
            query = {"per_page": _PAGE_SIZE, "page": page}
            response = self._call("GET", f"{self.issues}/{self.pull_request}/comments", params=query)
            comments = response.json()
            for comment in comments:
                if (comment["body"] or "").startswith(marker) and self._is_us(comment["user"] or {}):
                    return int(comment["id"])
            if "next" not in response.links and len(comments) < _PAGE_SIZE:
                break
        return None

    def _is_us(self, author: dict[str, Any]) -> bool:
        """Anyone can copy the marker into a comment of their own."""
        if author.get("type") == "Bot" or author.get("login", "").endswith("[bot]"):
            return True
        try:
            return bool(self._call("GET", "user").json()["login"] == author.get("login"))
        except requests.HTTPError:
            # A workflow's token is no user.
            return False

    def _call(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {self.token}", "Accept": "application/vnd.github+json"}
        with requests.Session() as session:
            session.mount("https://", SystemTrust())
            response = session.request(method, f"{self.api}/{path}", headers=headers, timeout=_SECONDS, **options)
        response.raise_for_status()
        return response
