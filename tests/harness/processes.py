"""Servers on loopback, and the environment that keeps a program off the network."""

from __future__ import annotations

import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: Sequence[object], folder: Path, environment: Mapping[str, str] | None = None) -> Iterator[None]:
    """Run a server in `folder`, with no variables but those given, for the length of the block."""
    arguments = [str(argument) for argument in command]
    with (folder / f"{Path(arguments[0]).name}.log").open("ab") as log:
        process = subprocess.Popen(arguments, cwd=folder, env=environment or {}, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def no_network() -> Iterator[dict[str, str]]:
    """Proxy variables that name a port of our own where nothing listens, so that only loopback can be reached."""
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        proxy = f"http://{LOOPBACK}:{closed.getsockname()[1]}"
        yield {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "http_proxy": proxy, "https_proxy": proxy} | {
            "NO_PROXY": LOOPBACK,
            "no_proxy": LOOPBACK,
        }


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
