"""Compares what preflight says of pairs of commits with what the real application controller does."""

from __future__ import annotations

import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from preflight.argocd.releases import Release
from tests.builders import REPO_URL
from tests.cluster.git_host import commit
from tests.command import report
from tests.differential.syncs.commits import Pair, write_commits
from tests.differential.syncs.controller import FAILS, OUT_OF_SYNC, SYNCED, Controller, Verdict, real_verdict
from tests.harness.tools import program

Verdicts = dict[str, Verdict]
"""On `before`, if the pair has that commit, and on `after`."""
_SIDES = ("before", "after")
_AT_ONCE = 100
_TRIES = 3
_NO_REPORT = {"findings": [], "applications": []}
# These rules speak of what other controllers do after the sync. None of those runs on the cluster.
_OF_WHAT_RUNS = ("workflow-", "object-expires", "replicas-autoscaled", "field-taken-over")


class Preflight:
    """Checks many pairs in one repository: the live commit whole, and the next as a pull request."""

    def __init__(self, release: Release) -> None:
        self._release = release

    def verdicts(self, pairs: Sequence[Pair], kube_version: str) -> list[Verdicts]:
        flags = ["--stage", "sync", "--offline", "--repo-url", REPO_URL]
        flags += ["--argocd", self._release, "--kube-version", kube_version]
        flags += ["--kube-apiserver", program("kube-apiserver"), "--etcd", program("etcd")]
        batches = (pairs[start : start + _AT_ONCE] for start in range(0, len(pairs), _AT_ONCE))
        return [verdicts for batch in batches for verdicts in _check(batch, flags)]


def _check(pairs: Sequence[Pair], flags: list[Any]) -> list[Verdicts]:
    with tempfile.TemporaryDirectory() as scratch:
        write_commits(pairs, Path(scratch))
        repository = Path(scratch, "deploy")
        base = commit(Path(scratch, "before"), repository)
        before = report(repository, *flags) if any(pair.before for pair in pairs) else _NO_REPORT
        commit(Path(scratch, "after"), repository)
        after = report(repository, "--since", base, *flags)
    # A pull request's report leaves out the findings that it neither brings nor removes.
    fixed = {finding["fingerprint"] for finding in after["fixed"]}
    after["findings"] += [finding for finding in before["findings"] if finding["fingerprint"] not in fixed]
    # Nor does it judge the sync of an Application whose objects stay the same.
    judged = {entry["name"]: entry for entry in after["applications"] if entry["sync"]}
    after["applications"] = list(({entry["name"]: entry for entry in before["applications"]} | judged).values())
    reports = {"before": before, "after": after}
    return [{side: _verdict(pair.name, reports[side]) for side in _SIDES if getattr(pair, side)} for pair in pairs]


def _verdict(name: str, checked: dict[str, Any]) -> Verdict:
    (application,) = (entry for entry in checked["applications"] if entry["name"] == name)
    findings = [f for f in checked["findings"] if re.match(rf"{name}\b", f["path"]) and f["severity"] != "note"]
    findings = [finding for finding in findings if not finding["rule"].startswith(_OF_WHAT_RUNS)]
    said = " | ".join(f"{f['severity']} {f['rule']}: {f['message']} {f['tool_error'] or ''}" for f in findings)
    if FAILS in (application["status"], application["sync"]):
        return Verdict(FAILS if findings else None, said or "it fails, but no finding says why")
    if application["sync"] != "ok" or any(finding["severity"] == "error" for finding in findings):
        return Verdict(None, f"sync is {application['sync']}: {application['reason'] or said}")
    return Verdict(OUT_OF_SYNC if any(OUT_OF_SYNC in finding["message"] for finding in findings) else SYNCED, said)


class Disagreement(NamedTuple):
    pair: Pair
    ours: Verdicts
    real: Verdicts

    def __str__(self) -> str:
        lines = [f"  {self.pair.name}: {self.pair.story}"]
        for side in (side for side in self.real if self.ours[side].result != self.real[side].result):
            lines += [f"    {side}, preflight: {self.ours[side].result} {self.ours[side].reason!r:.600}"]
            lines += [f"    {side}, real:      {self.real[side].result} {self.real[side].reason!r:.600}"]
        return "\n".join(lines)


@dataclass
class SyncTally:
    version: str
    results: Counter[str | None] = field(default_factory=Counter)
    varying: list[Disagreement] = field(default_factory=list)
    """The real controller ends these in several ways, and preflight's is one of them."""
    wrong: list[Disagreement] = field(default_factory=list)

    @property
    def unchecked(self) -> int:
        """They are among the wrong ones."""
        return sum(any(verdict.result is None for verdict in found.ours.values()) for found in self.wrong)

    @property
    def is_balanced(self) -> bool:
        return 4 * min(self.results[SYNCED], self.results[FAILS] + self.results[OUT_OF_SYNC]) >= self.results.total()

    def __str__(self) -> str:
        results = self.results
        return (
            f"Argo CD {self.version}: {results.total()} pairs, {results[SYNCED]} Synced, {results[FAILS]} failed, "
            f"{results[OUT_OF_SYNC]} OutOfSync; {len(self.varying)} exempt, {len(self.wrong)} wrong, "
            f"{self.unchecked} of them unchecked"
        )


def compare_syncs(
    pairs: Sequence[Pair], controller: Controller, preflight: Preflight, tries: int = _TRIES
) -> SyncTally:
    firsts = [answers[0] for answers in controller.answers(pairs)]
    tally = SyncTally(controller.version, Counter(_real(answer)["after"].result for answer in firsts))
    ours = preflight.verdicts(pairs, firsts[0]["kube_version"])
    each = map(Disagreement, pairs, ours, map(_real, firsts))
    disputed = [found for found in each if not _agree(found.ours, found.real)]
    for found, answers in zip(disputed, controller.answers([found.pair for found in disputed], tries), strict=True):
        varies = any(_agree(found.ours, _real(answer)) for answer in answers)
        (tally.varying if varies else tally.wrong).append(found)
    return tally


def _real(answer: dict[str, Any]) -> Verdicts:
    return {side: real_verdict(answer[side]) for side in _SIDES if side in answer}


def _agree(ours: Verdicts, real: Verdicts) -> bool:
    return all(ours[side].result == real[side].result for side in real)
