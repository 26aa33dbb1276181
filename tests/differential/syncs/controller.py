"""What the real application controller makes of pairs of commits, kept on disk since it is costly."""

from __future__ import annotations

import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from preflight.kubernetes.surroundings import DEFINITIONS
from tests.builders import write
from tests.cluster.application_controller import Cluster, on_cluster
from tests.cluster.sync_cases import summary
from tests.differential.syncs.charts import CRD, Object
from tests.differential.syncs.commits import CLIENT_SIDE, Pair, commit_of, write_commits
from tests.kubernetes.objects import definition

FAILS, SYNCED, OUT_OF_SYNC = "fails", "Synced", "OutOfSync"
_AT_ONCE = 70
_MARKER = "marker"
_MOST_LOOKS = 300


class Verdict(NamedTuple):
    result: str | None
    """None where preflight gave none."""
    reason: str = ""


class Controller:
    """Asks the real controller, and keeps every answer in `store` under the digest of its pair."""

    def __init__(self, version: str, helm: str | None, store: Path) -> None:
        self.version, self._helm, self._store = version, helm, store.resolve() / version
        self._store.mkdir(parents=True, exist_ok=True)

    def answers(self, pairs: Sequence[Pair], times: int = 1) -> list[list[dict[str, Any]]]:
        """For each pair, what happened on each of at least that many tries."""
        rounds = [[pair for pair in pairs if len(_stored(self._store, pair)) <= done] for done in range(times)]
        if any(rounds):
            on_cluster(_record, rounds, self._store, version=self.version, helm=self._helm, workloads=False)
        return [_stored(self._store, pair) for pair in pairs]


def _stored(store: Path, pair: Pair) -> list[dict[str, Any]]:
    file = store / f"{pair.digest}.jsonl"
    return list(map(json.loads, file.read_bytes().splitlines())) if file.exists() else []


def _record(cluster: Cluster, rounds: list[list[Pair]], store: Path) -> None:
    for pairs in rounds:
        for start in range(0, len(pairs), _AT_ONCE):
            batch = pairs[start : start + _AT_ONCE]
            for pair, answer in zip(batch, _sync_both(cluster, batch), strict=True):
                with (store / f"{pair.digest}.jsonl").open("a", encoding="utf-8") as stream:
                    print(json.dumps(answer), file=stream)
            print(f"  synced {start + len(batch)} of {len(pairs)}", flush=True)
            cluster.wipe()


def _sync_both(cluster: Cluster, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    answers = {pair.name: {"kube_version": cluster.kube_version} for pair in pairs}
    # If the controller made these, each sync would take twice the steps.
    for pair in pairs:
        cluster.api.create("/api/v1/namespaces", {"metadata": {"name": pair.name}})
    with tempfile.TemporaryDirectory() as folder:
        write_commits(pairs, Path(folder))
        for side in ("before", "after"):
            write(Path(folder, side), {f"{_MARKER}/crd.json": json.dumps(_marker(side))})
            cluster.push(Path(folder, side))
            commits = {pair.name: commit for pair in pairs if (commit := getattr(pair, side))}
            for commit in commits.values():
                refusal = cluster.declare(commit.application)
                assert not refusal, refusal
            applications = cluster.sync(list(commits))
            if any(item.get("kind") == CRD for commit in commits.values() for item in commit.objects):
                _wait_for_definitions(cluster, side)
            doubtful = [name for name, found in applications.items() if _is_doubtful(summary(found, cluster.revision))]
            for name, application in (applications | cluster.look(doubtful)).items():
                answers[name][side] = summary(application, cluster.revision)
            _bind_claims(cluster)
    return list(answers.values())


def _bind_claims(cluster: Cluster) -> None:
    """As a provisioner would, before the next commit comes."""
    for claim in cluster.api.items("/api/v1/persistentvolumeclaims"):
        path = "/api/v1/namespaces/{namespace}/persistentvolumeclaims/{name}".format(**claim["metadata"])
        if not claim["spec"].get("volumeName") and "deletionTimestamp" not in claim["metadata"]:
            cluster.api.patch(path, {"spec": {"volumeName": claim["metadata"]["uid"]}})
            status = {"phase": "Bound", "capacity": claim["spec"]["resources"]["requests"]}
            cluster.api.patch(f"{path}/status", {"status": status})


def _marker(side: str) -> Object:
    marker = definition("")
    return marker | {"metadata": marker["metadata"] | {"labels": {"side": side}}}


def _wait_for_definitions(cluster: Cluster, side: str) -> None:
    """The controller reads all schemas again for each change to a CRD, and so sees the later ones late.

    It takes them in order. Once an Application that is never synced matches a last CRD, it has seen them all.
    """
    marker, application = _marker(side), commit_of(_MARKER, [], CLIENT_SIDE).application
    del application["spec"]["syncPolicy"]
    response = cluster.api.apply(f"{DEFINITIONS.path()}/{marker['metadata']['name']}", marker)
    assert response.ok, response.text
    cluster.declare(application)
    for _ in range(_MOST_LOOKS):
        status = cluster.refresh([_MARKER], "hard")[_MARKER]["status"]
        if status["sync"]["status"] == SYNCED:
            return
        time.sleep(1)
    raise TimeoutError(f"the controller does not see the last CRD: {status}")


def _is_doubtful(report: dict[str, Any]) -> bool:
    """Whether the status may be older than the sync."""
    return report.get("phase") != "Failed" and real_verdict(report).result != SYNCED


def real_verdict(report: dict[str, Any]) -> Verdict:
    errors = [text for text in report.get("conditions", []) if text.partition(":")[0].endswith("Error")]
    if errors or report.get("phase", "Succeeded") != "Succeeded":
        return Verdict(FAILS, errors[0] if errors else report["message"])
    return Verdict(report["sync"], ", ".join(report.get("out_of_sync", [])))
