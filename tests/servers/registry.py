"""Debian's docker-registry, filled by the real `helm push`."""

from __future__ import annotations

import json
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.harness.processes import LOOPBACK, reserved_port, running
from tests.harness.tools import program


@contextmanager
def registry(folder: Path) -> Iterator[str]:
    """The `host:port` of a registry that speaks plain HTTP and asks for no login."""
    port = reserved_port()
    host = f"{LOOPBACK}:{port}"
    folder.mkdir(parents=True, exist_ok=True)
    storage = {"filesystem": {"rootdirectory": str(folder / "data")}}
    (folder / "config.yml").write_text(json.dumps({"version": "0.1", "storage": storage, "http": {"addr": host}}))
    with running([program("docker-registry"), "serve", "config.yml"], folder, port):
        yield host


@contextmanager
def with_tls(host: str, certificate: Path, key: Path) -> Iterator[str]:
    """One port for HTTPS and HTTP to `host`. On loopback, Helm 3.15 lists with one and pulls with the other."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    def relay(client: socket.socket, *_: object) -> None:
        if client.recv(1, socket.MSG_PEEK) == b"\x16":
            client = context.wrap_socket(client, server_side=True)
        with client, socket.create_connection((LOOPBACK, int(host.rpartition(":")[2]))) as inner:
            while data := (ready := select.select([client, inner], [], [])[0][0]).recv(1 << 16):
                (inner if ready is client else client).sendall(data)

    with socketserver.ThreadingTCPServer((LOOPBACK, 0), relay) as server:
        server.daemon_threads, server.handle_error = True, lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{LOOPBACK}:{server.server_address[1]}"
        finally:
            server.shutdown()


def push(archive: Path, url: str) -> None:
    command = [program("helm"), "push", archive, url, "--plain-http"]
    subprocess.run(command, env={"HOME": str(archive.parent)}, check=True, capture_output=True)
