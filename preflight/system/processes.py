"""Child processes that are bounded in time and output, and never outlive the run."""

from __future__ import annotations

import contextlib
import errno
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from pathlib import Path
from types import TracebackType
from typing import IO, NamedTuple

from preflight.model import limits
from preflight.model.errors import GapReason, PreflightError, Unchecked
from preflight.system import log, watchdog

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_WATCH_SECONDS = 0.25

Child = subprocess.Popen[bytes]


class Overran(Unchecked):
    """A program was stopped at the limit on time, output or memory."""

    def __init__(self, message: str) -> None:
        super().__init__(message, GapReason.LIMIT)


class Finished(NamedTuple):
    code: int
    stdout: bytes
    stderr: bytes


class Room(NamedTuple):
    """How many bytes a program may write, if fewer than usual, and how many it may hold."""

    output: int | None = None
    memory: int | None = None


_ANY_MEMORY = Room()


class _Run:
    """The children that one interruption ends."""

    def __init__(self) -> None:
        self.children: set[Child] = set()
        self.is_stopped = False
        # A signal's handler may stop the run in the very thread that holds the lock.
        self.lock = threading.RLock()


_WHOLE_PROCESS = _Run()
_current = ContextVar("run", default=_WHOLE_PROCESS)


class Threads(ThreadPoolExecutor):
    """A pool whose threads belong to the run that made it, so that Ctrl-C ends their children too."""

    def __init__(self, size: int) -> None:
        super().__init__(size, initializer=_current.set, initargs=(_current.get(),))

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        interrupted = isinstance(error, KeyboardInterrupt)
        if interrupted:
            stop_all()
        # A thread may be waiting for a silent server.
        self.shutdown(wait=not interrupted, cancel_futures=interrupted)


@contextlib.contextmanager
def separate_run() -> Iterator[None]:
    """For a caller that lives on: an interruption inside the block leaves other runs, and later ones, alone."""
    outer = _current.set(_Run())
    try:
        yield
    finally:
        stop_all()
        _current.reset(outer)


def stop_all() -> None:
    """Kill every child of the present run, and refuse any that one of its threads would start later."""
    present = _current.get()
    with present.lock:
        present.is_stopped = True
        for child in list(present.children):
            _kill(child)


def raise_if_stopped() -> None:
    """For a thread that waits in a loop, or finds that a child has died."""
    if _current.get().is_stopped:
        raise PreflightError("interrupted")


def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    seconds: float = limits.PROCESS_SECONDS,
    room: Room = _ANY_MEMORY,
) -> Finished:
    """Run a program to its end."""
    name = Path(command[0]).name
    with contextlib.ExitStack() as files:
        try:
            given, out, err = (files.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in range(3))
            with os.fdopen(given.fileno(), "wb", closefd=False) as stream:
                stream.write(stdin)
        except OSError as error:
            message = f"cannot run {name}: no temporary file can be written ({error.strerror})"
            raise Unchecked(message, GapReason.MACHINE) from error
        given.seek(0)
        with _started(command, cwd, env, given, out, err) as child:
            _wait(child, name, seconds, room, (out, err))
        out.seek(0)
        err.seek(0)
        return Finished(child.returncode, out.read(), err.read())


@contextlib.contextmanager
def running(
    command: Sequence[str | Path], *, log: Path, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Iterator[Child]:
    """Keep a server running until the block ends. All that it prints is appended to `log`."""
    with log.open("ab") as stream, _started(command, cwd, env, subprocess.DEVNULL, stream, stream) as child:
        yield child


@contextlib.contextmanager
def _started(
    command: Sequence[str | Path],
    cwd: Path | None,
    env: Mapping[str, str] | None,
    stdin: IO[bytes] | int,
    stdout: IO[bytes],
    stderr: IO[bytes],
) -> Iterator[Child]:
    """In a session of its own, so that it has no terminal to prompt on and can be killed whole."""
    present = _current.get()
    log.say_command(command, cwd)
    with contextlib.ExitStack() as afterwards:
        with present.lock:
            raise_if_stopped()
            try:
                watchdog.start()
                child = subprocess.Popen(
                    command, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
                )
            except (OSError, ValueError) as error:
                raise _cannot_start(Path(command[0]).name, error) from error
            afterwards.callback(child.wait)
            afterwards.enter_context(watchdog.watching_group(child.pid))
            afterwards.callback(present.children.discard, child)
            afterwards.callback(_kill, child)
            present.children.add(child)
        yield child


def _cannot_start(name: str, error: OSError | ValueError) -> Unchecked:
    if isinstance(error, ValueError):
        return Unchecked(f"cannot run {name}: {error}", GapReason.NOT_FOLLOWED)
    reasons = {errno.ENOENT: GapReason.PROGRAM_MISSING, errno.E2BIG: GapReason.LIMIT}
    return Unchecked(f"cannot run {name}: {error.strerror}", reasons.get(error.errno or 0, GapReason.MACHINE))


def _wait(child: Child, name: str, seconds: float, room: Room, outputs: Sequence[IO[bytes]]) -> None:
    # Popen.wait(timeout) polls with sleeps of up to 50 ms, which is half of a `helm template`.
    waiter = threading.Thread(target=child.wait, daemon=True)
    waiter.start()
    deadline, most_output = time.monotonic() + seconds, room.output or limits.PROCESS_OUTPUT_BYTES
    while True:
        waiter.join(_WATCH_SECONDS)
        raise_if_stopped()
        if sum(os.fstat(output.fileno()).st_size for output in outputs) > most_output:
            raise Overran(f"{name} wrote more than {most_output // 1_000_000} MB and was stopped")
        if not waiter.is_alive():
            return
        if room.memory and _resident_bytes(child) > room.memory:
            raise Overran(f"{name} took more than {room.memory // 1_000_000} MB of memory and was stopped")
        if time.monotonic() > deadline:
            raise Overran(f"{name} did not finish in {seconds:g} seconds and was stopped")


def _resident_bytes(child: Child) -> int:
    """0 where the system has no /proc."""
    with contextlib.suppress(OSError):
        return int(Path(f"/proc/{child.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def _kill(child: Child) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
