"""The verdicts on one values file, the lines that cause a failure, and the fix."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from preflight.argocd.releases import Release
from preflight.argocd.repo_server.manifests import MARKERS
from preflight.argocd.repo_server.verdicts import argocd_verdict, read_alone
from preflight.bisect.oracle import Oracle
from preflight.bisect.predicates import model_judge
from preflight.bisect.search import Bisection, bisect
from preflight.fix.diff import unified_diff
from preflight.fix.markers import MarkerFix, fix_markers
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from preflight.scan.excerpt import excerpt

# Counted in bytes and not in seconds, so that every machine gets the same results.
_BISECT_BYTES = 100_000_000


class _TooCostly(Exception):
    pass


def examine(path: str, data: bytes, releases: Sequence[Release]) -> dict[str, Any]:
    """Values for `FINDING_FIELDS`. The lines and the fix are for the newest release that rejects the file."""
    file = SourceFile(path, data)
    verdicts = {release: argocd_verdict(file, release) for release in releases}
    rejecting = max((release for release, verdict in verdicts.items() if verdict.ok is False), default=None)
    reading = read_values(file, (rejecting or max(releases)).helm_major, chart_default=True)
    found: dict[str, Any] = {
        "helm": _verdict(reading.error is None, reading.error),
        "argocd": {str(release): _verdict(verdict.ok, verdict.error) for release, verdict in verdicts.items()},
    }
    if rejecting is None:
        return found
    fix = fix_markers(file, reading, rejecting)
    if fix and _holds(fix, file, releases):
        found |= {"fix": unified_diff(fix.edits), "fix_lines": fix.lines}
    bisection = _bisect(file, rejecting)
    if bisection and bisection.causes:
        cause = bisection.causes[0]
        found = {"lines": list(cause.lines), "fix_lines": list(bisection.fix_lines), **found}
        if read_alone(file, rejecting).decoding.by_markers:
            # The context is then whichever key keeps the file from being empty, and has nothing to do with the lines.
            found["excerpt"] = excerpt(file, cause.lines, words=MARKERS)
        else:
            found["excerpt"] = excerpt(file, cause.lines, cause.context)
    return found


def _verdict(ok: bool | None, error: object) -> dict[str, Any]:
    return {"ok": ok} if ok else {"ok": ok, "error": str(error)}


def _holds(fix: MarkerFix, file: SourceFile, releases: Sequence[Release]) -> bool:
    fixed = file.edited(fix.edits)
    return all(argocd_verdict(fixed, release).ok for release in releases)


def _bisect(file: SourceFile, release: Release) -> Bisection | None:
    judge, spent = model_judge(release), 0

    def within_budget(candidate: SourceFile) -> Hashable:
        nonlocal spent
        spent += len(candidate.data)
        if spent > _BISECT_BYTES:
            raise _TooCostly
        return judge(candidate)

    try:
        return bisect(Oracle(file, within_budget))
    except _TooCostly:
        return None
