"""Judges other content for a file by the sync of an Application that reads it."""

from __future__ import annotations

import dataclasses
import re
import threading
from collections.abc import Hashable

from preflight.bisect.oracle import Judge, Outcome
from preflight.bisect.predicates import Rejection
from preflight.jobs.rendering import Rendering
from preflight.jobs.sync.revision import Revision, ask
from preflight.model.errors import Gap
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.snapshot import Snapshot
from preflight.sync.servers import Servers

# An object's name and an item's place change as lines go, while the failure stays the same.
_INCIDENTAL = re.compile(r'"[^"]*" is (?=invalid|forbidden)|\[\d+\]|\([^()]*Kind=\w+\)')


class SyncTrials:
    def __init__(self, snapshot: Snapshot, rendering: Rendering, servers: Servers) -> None:
        self._snapshot, self._rendering, self._servers = snapshot, rendering, servers
        self._lock = threading.Lock()

    def failure(self, rendered: RenderedApplication, *, is_traced: bool = False) -> Finding | Gap | None:
        """Why the sync fails whatever the cluster holds, with `rendered` in the place of its Application.

        `is_traced` spends trial renders on the finding's line.
        """
        key = rendered.key
        snapshot = dataclasses.replace(self._snapshot, applications={**self._snapshot.applications, key: rendered})
        with self._lock:
            revision = Revision(snapshot, self._rendering.settings, self._rendering.prober if is_traced else None)
            (verdicts,) = ask(self._servers, {key: revision.inquiries[key]})
            findings = revision.judged(verdicts, only=[key]).findings
        errors = (finding for finding in findings if finding.stops_sync and finding.severity is Severity.ERROR)
        return next(errors, gap if isinstance(gap := verdicts[key], Gap) else None)

    def failure_with(self, rendered: RenderedApplication, file: SourceFile) -> Finding | Outcome:
        trial = self._rendering.prober.render(rendered, edits={file.path: file.data})
        if trial.status is not Status.OK or isinstance(failure := self.failure(trial), Gap):
            return Outcome.UNDECIDED
        return failure or Outcome.PASSES

    def judge(self, rendered: RenderedApplication) -> Judge:
        def judge(file: SourceFile) -> Hashable:
            failure = self.failure_with(rendered, file)
            if isinstance(failure, Outcome):
                return failure
            return Rejection(None, f"{failure.rule} {_INCIDENTAL.sub('', failure.tool_error or '')}")

        return judge
