"""Standard output and standard error: results go to the first, and all else to the second."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, TextIO

from preflight.model.errors import PreflightError
from preflight.model.progress import Progress
from preflight.report.terminal import inert
from preflight.system import log

if TYPE_CHECKING:
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

_QUIET_SECONDS = 0.5


def replace_closed_streams() -> None:
    """A file that is opened later would otherwise take a closed stream's number. Input and output still fail."""
    for name, access, mode in (("stdin", os.O_WRONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))


def write(text: str, stream: TextIO | None = None) -> None:
    """As UTF-8 whatever the locale, with line ends as they are. Standard error that takes nothing stops nothing."""
    stream = stream or sys.stdout
    try:
        stream.flush()
        stream.buffer.write(text.encode(errors="surrogateescape"))
        stream.buffer.flush()
    except OSError as error:
        # Python would try again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stderr:
            return
        if isinstance(error, BrokenPipeError):
            raise
        cause = "it is closed" if error.errno == errno.EBADF else error.strerror
        raise PreflightError(f"cannot write to standard output: {cause}") from error


def complain(message: str) -> None:
    write(f"preflight: {inert(' '.join(message.splitlines()))}\n", sys.stderr)


@contextlib.contextmanager
def verbose() -> Iterator[None]:
    """Inside the block, the log goes to standard error."""
    import logging

    class ToStandardError(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            write(f"[{time.monotonic() - start:6.2f}s] {inert(record.getMessage())}\n", sys.stderr)

    logger, handler, start = logging.getLogger(log.LOGGER), ToStandardError(), time.monotonic()
    level = logger.level
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


class TerminalProgress(Progress):
    """Bars appear only on a terminal, and only once a job has taken a while. Use it in a `with` block."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        has_room = sys.stderr.isatty() and not log.is_on()
        self._draw_from = time.monotonic() + _QUIET_SECONDS if has_room else float("inf")
        self._bars: Bars | None = None
        self._tasks: dict[str, TaskID] = {}

    def __enter__(self) -> TerminalProgress:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._draw_from = float("inf")
            if self._bars:
                self._bars.stop()
                self._bars = None

    def announce(self, message: str) -> None:
        with self._lock:
            if self._bars:
                self._bars.console.out(inert(message), highlight=False)
            else:
                write(f"{inert(message)}\n", sys.stderr)

    def update(self, task: str, done: int, total: int | None) -> None:
        if time.monotonic() < self._draw_from:
            return
        with self._lock:
            bars = self._bars = self._bars or _start_bars()
            if task not in self._tasks:
                self._tasks[task] = bars.add_task(inert(task), total=total)
            bars.update(self._tasks[task], completed=done, total=total)
            if done == total:
                bars.remove_task(self._tasks.pop(task))


def _start_bars() -> Bars:
    from rich import progress
    from rich.console import Console

    title = progress.TextColumn("{task.description}", markup=False)
    columns = (title, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    bars = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bars.start()
    return bars
