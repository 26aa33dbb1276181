"""Examines values files on every core, and none twice."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

from preflight.argocd.releases import Release
from preflight.scan.journal import Journal
from preflight.scan.records import FINDING_FIELDS, Chart
from preflight.system.workers import worker_pool

# Starting a worker costs about as much as examining this much.
_BYTES_BEFORE_WORKERS = 300_000
_WAITING_FOR_EACH_JOB = 4


class Examiner:
    """`known` are charts that this same code has examined, for these same releases."""

    def __init__(self, releases: Sequence[Release], known: Iterable[Chart], journal: Journal, jobs: int) -> None:
        self._releases, self._journal, self._jobs = releases, journal, jobs
        usable = [chart for chart in known if chart.sha256 and not chart.error]
        self._by_content = {(chart.path, chart.sha256): chart for chart in usable}
        self._by_archive = {(chart.path, chart.digest): chart for chart in usable if chart.digest and chart.is_settled}
        self._room = threading.Semaphore(jobs * _WAITING_FOR_EACH_JOB)
        self._lock = threading.Lock()
        self._here = ThreadPoolExecutor(1)
        self._workers: Executor | None = None
        self._bytes = 0

    def recall(self, chart: Chart) -> Chart | None:
        """The chart with its findings, if its archive has been examined."""
        earlier = self._by_archive.get((chart.path, chart.digest or ""))
        return _with_findings_of(earlier, chart)._replace(behaviour=earlier.behaviour) if earlier else None

    def submit(self, chart: Chart, values: bytes) -> Future[Chart]:
        """Blocks while enough files are waiting, which bounds memory."""
        chart = chart._replace(sha256=hashlib.sha256(values).hexdigest())
        if earlier := self._by_content.get((chart.path, chart.sha256)):
            return finished(_with_findings_of(earlier, chart))
        self._room.acquire()
        try:
            future = self._pool(len(values)).submit(_examined, chart, values, self._releases)
        except RuntimeError:
            self._room.release()
            raise
        future.add_done_callback(self._note)
        return future

    def close(self) -> None:
        for pool in filter(None, (self._here, self._workers)):
            pool.shutdown(cancel_futures=True)

    def _note(self, future: Future[Chart]) -> None:
        self._room.release()
        if not future.cancelled() and not future.exception() and not (chart := future.result()).error:
            self._by_content[chart.path, chart.sha256] = chart
            self._journal.add_chart(chart)

    def _pool(self, size: int) -> Executor:
        with self._lock:
            self._bytes += size
            if self._workers is None and self._jobs > 1 and self._bytes > _BYTES_BEFORE_WORKERS:
                self._workers = worker_pool(self._jobs, "spawn")
            return self._workers or self._here


def finished(chart: Chart) -> Future[Chart]:
    future: Future[Chart] = Future()
    future.set_result(chart)
    return future


def _with_findings_of(earlier: Chart, chart: Chart) -> Chart:
    findings: dict[str, Any] = {field: getattr(earlier, field) for field in FINDING_FIELDS}
    return chart._replace(sha256=earlier.sha256, **findings)


def _examined(chart: Chart, values: bytes, releases: Sequence[Release]) -> Chart:
    from preflight.scan.examine import examine

    try:
        return chart._replace(**examine(chart.path, values, releases))
    except Exception as error:
        # One stranger's file must not cost the whole corpus its results.
        return chart._replace(error=f"cannot examine {chart.path}: {type(error).__name__}: {error}")
