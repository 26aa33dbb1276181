"""Debian's docker-registry, filled by the real `helm push`."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.harness.processes import LOOPBACK, reserved_port, running
from tests.harness.tools import program


@contextmanager
def registry(folder: Path, tls: tuple[Path, Path] | None = None) -> Iterator[str]:
    """The `host:port` of a registry that asks for no login. Without a certificate and key, it speaks plain HTTP."""
    port = reserved_port()
    host = f"{LOOPBACK}:{port}"
    folder.mkdir(parents=True, exist_ok=True)
    storage = {"filesystem": {"rootdirectory": str(folder / "data")}}
    http = {"addr": host} | ({"tls": {"certificate": str(tls[0]), "key": str(tls[1])}} if tls else {})
    (folder / "config.yml").write_text(json.dumps({"version": "0.1", "storage": storage, "http": http}))
    with running([program("docker-registry"), "serve", "config.yml"], folder, port):
        yield host


def push(archive: Path, url: str, certificate: Path | None = None) -> None:
    command = [program("helm"), "push", archive, url, f"--ca-file={certificate}" if certificate else "--plain-http"]
    subprocess.run(command, env={"HOME": str(archive.parent)}, check=True, capture_output=True)
