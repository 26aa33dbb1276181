"""A web server for a folder: static files, and git's smart protocol through the real `git http-backend`."""

from __future__ import annotations

import gzip
import hashlib
import os
import ssl
import subprocess
import threading
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote, urlsplit

from tests.harness.processes import LOOPBACK
from tests.harness.tools import program


class Request(NamedTuple):
    path: str
    headers: Mapping[str, str]
    body: bytes = b""
    method: str = "GET"


class Reply(NamedTuple):
    status: int = 200
    body: bytes = b""
    headers: Mapping[str, str] = {}


class WebServer:
    """Runs for the length of a `with` block.

    `intercept` sees each request first, and may answer it. `log` holds the requests and their statuses.
    With `tls`, `certificate` is the file that a client has to trust.
    """

    def __init__(self, folder: Path, *, tls: bool = False) -> None:
        self.folder = folder
        self.intercept: Callable[[Request], Reply | None] = lambda request: None
        self.log: list[tuple[Request, int]] = []
        self.stalled = threading.Event()
        self._closing = threading.Event()
        folder.mkdir(parents=True, exist_ok=True)
        self._server = ThreadingHTTPServer((LOOPBACK, 0), _handler(self))
        self._server.handle_error = lambda *_: None
        self.host = f"{LOOPBACK}:{self._server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        if tls:
            self.certificate, key = make_certificate(folder.parent / f"{folder.name}-tls")
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.certificate, key)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self) -> list[str]:
        return [request.path for request, _ in self.log]

    def stall(self, request: Request) -> Reply:
        """For `intercept`: say nothing until the server closes."""
        self.stalled.set()
        self._closing.wait()
        return Reply(503)

    def answer(self, request: Request) -> Reply:
        url = urlsplit(request.path)
        is_git = url.path.endswith(("/info/refs", "/git-upload-pack"))
        reply = self.intercept(request) or (self._git(request) if is_git else self._file(request))
        self.log.append((request, reply.status))
        return reply

    def _file(self, request: Request) -> Reply:
        file = self.folder / unquote(urlsplit(request.path).path).lstrip("/")
        if not file.is_file():
            return Reply(404)
        body = file.read_bytes()
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        return Reply(304) if request.headers.get("If-None-Match") == tag else Reply(200, body, {"ETag": tag})

    def _git(self, request: Request) -> Reply:
        url = urlsplit(request.path)
        environment = {
            "PATH": os.defpath,
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        body = gzip.decompress(request.body) if request.headers.get("Content-Encoding") == "gzip" else request.body
        done = subprocess.run([program("git"), "http-backend"], input=body, env=environment, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(headers.pop("Status", "200")[:3]), content, headers)


def make_certificate(folder: Path) -> tuple[Path, Path]:
    """A self-signed certificate for the loopback address, and its key."""
    folder.mkdir(parents=True, exist_ok=True)
    request = "req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=test", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    subprocess.run([program("openssl"), *request.split(), *names], cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem", folder / "key.pem"


def _handler(server: WebServer) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = server.answer(Request(self.path, dict(self.headers), body, self.command))
            self.send_response(reply.status)
            for name, value in {"Content-Length": str(len(reply.body)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

        def do_POST(self) -> None:
            self.do_GET()

        def do_PATCH(self) -> None:
            self.do_GET()

        def log_message(self, *_: object) -> None:
            pass

    return Handler
