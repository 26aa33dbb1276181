"""The limit on what is asked of one host at a time."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from preflight.fetch import urls

T = TypeVar("T")


class Hosts:
    """Each host has a queue of its own, so a slow one holds up no other. A job must not wait for another job."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._queues: dict[str, ThreadPoolExecutor] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, url: str, job: Callable[[], T]) -> Future[T]:
        host = urls.parse(url).authority
        with self._lock:
            if self._closed:
                raise RuntimeError("the scan has ended")
            if host not in self._queues:
                self._queues[host] = ThreadPoolExecutor(self._limit)
            return self._queues[host].submit(job)

    def call(self, url: str, job: Callable[[], T]) -> T:
        return self.submit(url, job).result()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for queue in self._queues.values():
                queue.shutdown(wait=False, cancel_futures=True)
