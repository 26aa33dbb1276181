"""Child processes that are bounded in time and output, and never outlive the run."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from preflight.model import limits
from preflight.model.errors import PreflightError, Unchecked

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_WATCH_SECONDS = 0.25
_running: set[subprocess.Popen[bytes]] = set()
_stopping = threading.Event()


class Overran(Unchecked):
    """A program was stopped at the limit on time or output."""


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes


def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    seconds: float = limits.PROCESS_SECONDS,
) -> Finished:
    """Run a program in a session of its own, so that it has no terminal to prompt on and can be killed whole."""
    name = Path(command[0]).name
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=given, stdout=out, stderr=err, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise Unchecked(f"cannot run {name}: {getattr(error, 'strerror', error)}") from error
        _running.add(process)
        try:
            _wait(process, name, seconds, (out, err))
        finally:
            _kill(process)
            process.wait()
            _running.discard(process)
        out.seek(0)
        err.seek(0)
        return Finished(process.returncode, out.read(), err.read())


def stop_all() -> None:
    """Kill every child, and any that a thread starts later. For Ctrl-C, after which the program exits."""
    _stopping.set()
    for process in list(_running):
        _kill(process)


def _wait(process: subprocess.Popen[bytes], name: str, seconds: float, outputs: Sequence[IO[bytes]]) -> None:
    # Popen.wait(timeout) polls with sleeps of up to 50 ms, which is half of a `helm template`.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    deadline = time.monotonic() + seconds
    while True:
        waiter.join(0 if _stopping.is_set() else _WATCH_SECONDS)
        if _stopping.is_set():
            raise PreflightError("interrupted")
        if sum(os.fstat(output.fileno()).st_size for output in outputs) > limits.PROCESS_OUTPUT_BYTES:
            raise Overran(f"{name} wrote more than {limits.PROCESS_OUTPUT_BYTES // 1_000_000} MB and was stopped")
        if not waiter.is_alive():
            return
        if time.monotonic() > deadline:
            raise Overran(f"{name} did not finish in {seconds:g} seconds and was stopped")


def _kill(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
