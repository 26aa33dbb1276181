"""Judges for the reducer: the model of Helm and Argo CD, and a user's command."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple

from preflight.argocd.releases import Release, Tracking
from preflight.argocd.repo_server.verdicts import read_alone
from preflight.bisect.oracle import Judge, Outcome
from preflight.helm.values import read_values
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile

_SKIP_CODE = 125
_CANNOT_START = (126, 127)
# Positions and an object's name change as lines go, while the failure stays the same.
_INCIDENTAL = re.compile(r"line \d+(?:: )?|offset \d+: |(?<=Kind=)\S* \S*/\S*(?=: )")


class Rejection(NamedTuple):
    """The errors of the two tools; None for one that accepts the file."""

    helm: str | None
    argocd: str | None

    @property
    def verdict(self) -> str:
        return "both" if self.helm and self.argocd else "helm-only" if self.helm else "argocd-only"


def same_way(error: object) -> str:
    return _INCIDENTAL.sub("", str(error))


def model_judge(release: Release, tracking: Tracking | None = None) -> Judge:
    """Where Helm rejects a file, Argo CD is not asked: what it makes of the rest is a cause of its own."""

    def judge(file: SourceFile) -> Hashable:
        if helm := read_values(file, release.helm_major).error:
            # Many syntax errors have one message, so the line tells them apart.
            return Rejection(f"{same_way(helm)} {helm.location.text.strip()}", None)
        argocd = read_alone(file, release, tracking)
        if argocd.verdict.ok is not False:
            return Outcome.PASSES if argocd.verdict.ok else Outcome.UNDECIDED
        # Before 3.1 the error is `<nil>` whatever went wrong, so the cause tells failures apart.
        return Rejection(None, same_way(f"{argocd.verdict.error} {argocd.decoding.cause}"))

    return judge


def command_judge(command: str, seconds: float) -> Judge:
    """As in `git bisect run`. The candidate is at `{}` and on standard input; a time-out skips it."""
    import shlex
    import tempfile

    from preflight.system.processes import Overran, run

    def judge(file: SourceFile) -> Hashable:
        with tempfile.TemporaryDirectory(prefix="preflight-") as folder:
            # A plain name is safe however the user has quoted `{}`.
            candidate = Path(folder, re.sub(r"[^\w.-]", "_", posixpath.basename(file.path), flags=re.ASCII))
            candidate.write_bytes(file.data)
            script = command.replace("{}", shlex.quote(str(candidate)))
            try:
                code, _, complaint = run(["sh", "-c", script], stdin=file.data, seconds=seconds)
            except Overran:
                return Outcome.UNDECIDED
        if code in _CANNOT_START and not file.text:
            raise PreflightError(f"--run: {complaint.decode(errors='replace').strip()[:200] or f'exit code {code}'}")
        return {0: Outcome.PASSES, _SKIP_CODE: Outcome.UNDECIDED}.get(code, "command")

    return judge
