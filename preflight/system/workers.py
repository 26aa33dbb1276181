"""Python processes that share pure work, and never outlive the run."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import TypeVar

from preflight.model.errors import PreflightError
from preflight.system.processes import CORES

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_FORKS = 4


def worker_pool(size: int, method: str) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(size, multiprocessing.get_context(method), _start_worker)


def spread(job: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """On several cores where forking is safe. A fresh interpreter would take longer to start than it saves."""
    if CORES == 1 or sys.platform != "linux" or threading.active_count() > 1:
        return list(map(job, items))
    try:
        with worker_pool(min(CORES, _MOST_FORKS), "fork") as pool:
            return list(pool.map(job, items, chunksize=4))
    except BrokenExecutor as error:
        raise PreflightError("a worker process was killed, perhaps for want of memory") from error


def _start_worker() -> None:
    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=leave_with_parent, daemon=True).start()
