"""Studies charts under Argo CD in a few threads, with one API server for all, and none twice."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Any

from preflight.fetch.network import Network
from preflight.model import limits
from preflight.model.errors import Gap, GapReason, PreflightError
from preflight.scan.journal import Journal
from preflight.scan.records import Chart
from preflight.settings.options import Options
from preflight.system import processes

if TYPE_CHECKING:
    from preflight.scan.behaviour.installs import Bench
    from preflight.scan.behaviour.openers import Earlier, Opener

PENDING: dict[str, Any] = {"render": {"ok": None, "gap": str(GapReason.MACHINE)}}
"""What the journal holds for a chart between the verdict on its values and this study."""


class Observer(contextlib.ExitStack):
    """`known` are charts that this same code has studied, with these same options."""

    def __init__(self, options: Options, network: Network, known: Iterable[Chart], journal: Journal, jobs: int) -> None:
        super().__init__()
        self._options, self._network, self._journal = options, network, journal
        self._known = {one.behaviour["made_from"]: one.behaviour for one in known if one.behaviour and one.is_settled}
        self._lock = threading.Lock()
        self._bench: Bench | None = None
        self._pool = processes.Threads(jobs)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        super().close()

    def recall(self, made_from: str) -> Mapping[str, Any] | None:
        return self._known.get(made_from)

    def submit(self, examined: Future[Chart], made_from: str, chart: Opener, earlier: Earlier | None) -> Future[Chart]:
        """`made_from` names the chart's content."""

        def observed() -> Chart:
            found = self._study(chart, earlier)
            known = {"made_from": made_from, "argocd": self._options.argocd}
            done = examined.result()._replace(behaviour=found and known | found)
            if done.is_settled:
                self._journal.add_chart(done)
            return done

        return self._pool.submit(observed)

    def _study(self, chart: Opener, earlier: Earlier | None) -> dict[str, Any] | None:
        from preflight.scan.behaviour.answers import unknown
        from preflight.scan.behaviour.study import study

        try:
            return study(self._shared_bench(), chart, earlier)
        except PreflightError as error:
            gap = error.gap
        except Exception as error:
            # One stranger's chart must not cost the whole corpus its results.
            gap = Gap(GapReason.NOT_FOLLOWED, f"cannot study the chart: {type(error).__name__}: {error}")
        processes.raise_if_stopped()
        return {"kubernetes": None, "render": unknown(gap), "sync": {"ok": None}, "synced": {"ok": None}}

    def _shared_bench(self) -> Bench:
        """No config is read: neither a scanned repository's, nor one that happens to lie here."""
        from preflight.files.tree import Tree
        from preflight.jobs.sync.stage import SyncStage
        from preflight.model.files import SourceFile
        from preflight.scan.behaviour.installs import Bench
        from preflight.settings.config import Config
        from preflight.settings.environments import ConfigFile
        from preflight.settings.resolved import settings_for
        from preflight.settings.target import Target

        with self._lock:
            if self._bench is None:
                config = ConfigFile(Config(), SourceFile("", b""), Path)
                settings = settings_for(Target(Tree(Path.cwd())), self._options, config)
                runtime = settings.runtime._replace(network=self._network, output_bytes=limits.SCAN_OUTPUT_BYTES)
                settings = settings._replace(runtime=runtime)
                self._bench = Bench(settings, self.enter_context(SyncStage(settings)).servers)
            return self._bench
