"""Servers on loopback, and the environment that keeps a program off the network."""

from __future__ import annotations

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ephemeral_port_reserve import reserve

LOOPBACK = "127.0.0.1"
SELDOM_COLLECTING = {"GOGC": "600", "GOMEMLIMIT": "1500MiB"}
"""Variables with which a Go server spends memory to save time."""
_WAIT_SECONDS = 120


def reserved_port() -> int:
    """A port that the system gives to nobody else for a minute. One that is merely free may be given out again."""
    return reserve(LOOPBACK)


@contextmanager
def running(
    command: Sequence[object], folder: Path, port: int, environment: Mapping[str, str] | None = None
) -> Iterator[Callable[[], None]]:
    """Run a server in `folder`, with no variables but those given. The block starts once it listens on `port`.

    It gives a check that fails with the server's log once that has ended, for a caller that has more to wait for.
    """
    arguments = [str(argument) for argument in command]
    name = Path(arguments[0]).name
    log = folder / f"{name}.log"
    with log.open("ab") as stream:
        process = subprocess.Popen(arguments, cwd=folder, env=environment or {}, stdout=stream, stderr=stream)

    def assert_alive() -> None:
        assert process.poll() is None, f"{name} has ended: {log.read_text(errors='replace')[-2000:]}"

    def listens() -> bool:
        assert_alive()
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    try:
        wait_for(listens, name)
        yield assert_alive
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


def wait_for(condition, what):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {_WAIT_SECONDS} seconds for {what}")
        time.sleep(0.05)
    return result


def is_alive(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def number_in(log):
    """The process id that a program writes once it has started."""
    return int(wait_for(lambda: log.exists() and log.read_text(), "the program"))
