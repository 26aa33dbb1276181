"""Requests to the API server on loopback, and what it says that it serves.

It uses http.client, which reads no proxy variable and follows no redirect, and costs little for each call.
"""

from __future__ import annotations

import contextlib
import http.client
import json
import ssl
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from preflight.model.errors import GapReason, Unchecked
from preflight.system import processes
from preflight.system.once import Once

Body = dict[str, Any]

ARGO_CD_USER = "system:serviceaccount:argocd:argocd-application-controller"
SETUP_USER = "preflight"
"""Prepares the server. No admission policy applies to it."""
MERGE_PATCH = "application/merge-patch+json"
_SECONDS = 60
_OVERLOADED = (429, 503, 504)


class ServerFault(Unchecked):
    """The server does not start, or stops answering. That says nothing about any object."""

    def __init__(self, message: str, reason: GapReason = GapReason.UNREACHABLE) -> None:
        super().__init__(message, reason)


class Reply(NamedTuple):
    status: int
    body: Body

    @property
    def ok(self) -> bool:
        return self.status < 300

    @property
    def message(self) -> str:
        return "" if self.ok else str(self.body.get("message", ""))


class Endpoint(NamedTuple):
    api_version: str
    plural: str
    is_namespaced: bool

    def path(self, namespace: str = "", name: str = "") -> str:
        scope = f"/namespaces/{quote(namespace, safe='')}" if self.is_namespaced and namespace else ""
        return f"{api_path(self.api_version)}{scope}/{self.plural}" + (f"/{quote(name, safe='')}" if name else "")


def api_path(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def is_path_segment(name: str) -> bool:
    """Any other name could lead a request to a subresource, such as a Service's proxy."""
    return name not in ("", ".", "..") and "/" not in name and "%" not in name and name.isprintable()


class Client:
    """Safe to share between threads."""

    def __init__(self, port: int, certificate: Path, tokens: dict[str, str]) -> None:
        self._port, self._certificate, self._tokens = port, certificate, tokens
        self._idle: list[tuple[http.client.HTTPSConnection, float]] = []
        self._once = Once()

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()

    def send(
        self, method: str, path: str, body: object = None, media: str = "application/json", user: str = SETUP_USER
    ) -> Reply:
        headers = {"Authorization": f"Bearer {self._tokens[user]}", "Content-Type": media}
        data = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        try:
            status, text = self._exchange(method, path, data, headers)
        except (OSError, http.client.HTTPException) as error:
            processes.raise_if_stopped()
            raise ServerFault(f"kube-apiserver stopped answering: {error}") from error
        reply = Reply(status, json.loads(text) if text.startswith("{") else {"message": text})
        if status in _OVERLOADED or (status == 500 and "etcdserver: request timed out" in text):
            raise ServerFault(f"kube-apiserver is overloaded, and answered with status {status}")
        return reply

    def until(self, is_done: Callable[[], object], what: str) -> None:
        """Wait for something that the server does in the background."""
        deadline, pause = time.monotonic() + _SECONDS, 0.004
        while not is_done():
            if time.monotonic() > deadline:
                raise ServerFault(f"kube-apiserver did not {what} in {_SECONDS} seconds", GapReason.LIMIT)
            time.sleep(pause)
            pause = min(pause * 1.5, 0.1)

    def api_versions(self) -> list[str]:
        """The built-in ones, each group's preferred version first. Call it before any CRD is installed."""

        def read() -> list[str]:
            groups = self.send("GET", "/apis").body["groups"]
            return ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]

        return self._once("versions", read)

    def endpoints(self, api_version: str) -> dict[str, Endpoint]:
        """The built-in kinds that can be created in an API version."""

        def read() -> dict[str, Endpoint]:
            return {
                resource["kind"]: Endpoint(api_version, resource["name"], resource["namespaced"])
                for resource in self.send("GET", api_path(api_version)).body["resources"]
                if "/" not in resource["name"] and "create" in resource["verbs"]
            }

        return self._once(("kinds", api_version), read) if api_version in self.api_versions() else {}

    def schemas(self, api_version: str) -> dict[str, Body]:
        """The OpenAPI types of a built-in API version, by name."""

        def read() -> dict[str, Body]:
            reply = self.send("GET", f"/openapi/v3{api_path(api_version)}")
            if reply.ok:
                return dict(reply.body["components"]["schemas"])
            return self._once("before 1.24", lambda: dict(self.send("GET", "/openapi/v2").body["definitions"]))

        return self._once(("schemas", api_version), read)

    def _exchange(self, method: str, path: str, data: bytes | None, headers: dict[str, str]) -> tuple[int, str]:
        connection = self._connection()
        try:
            connection.request(method, path, data, headers)
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
        except BaseException:
            connection.close()
            raise
        self._idle.append((connection, time.monotonic()))
        return response.status, text

    def _connection(self) -> http.client.HTTPSConnection:
        with contextlib.suppress(IndexError):
            connection, last_used = self._idle.pop()
            if time.monotonic() - last_used < _SECONDS:  # the server hangs up after 90
                return connection
            connection.close()
        # Trusting only the server's own certificate keeps the token from whoever else may hold the port.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self._certificate)
        return http.client.HTTPSConnection("127.0.0.1", self._port, context=context, timeout=_SECONDS)
