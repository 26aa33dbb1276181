"""Standard output and standard error: results go to the first, and all else to the second."""

from __future__ import annotations

import os
import sys
import threading
import time
from typing import TYPE_CHECKING, TextIO

from preflight.model.progress import Progress
from preflight.report.terminal import inert

if TYPE_CHECKING:
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

_QUIET_SECONDS = 0.5


def write(text: str, stream: TextIO | None = None) -> None:
    """As UTF-8 whatever the locale, with line ends as they are."""
    stream = stream or sys.stdout
    stream.flush()
    stream.buffer.write(text.encode(errors="surrogateescape"))
    stream.buffer.flush()


def complain(message: str) -> None:
    write(f"preflight: {inert(' '.join(message.splitlines()))}\n", sys.stderr)


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


class TerminalProgress(Progress):
    """Bars appear only on a terminal, and only once a job has taken a while. Use it in a `with` block."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._draw_from = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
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
