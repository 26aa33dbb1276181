"""`python -m tests.harness.record [NAME...]` records the real tools' verdicts on corpus/cases/ again.

A NAME is the folder of a case, or `files` for files.jsonl. Labels are left as they are.
"""

from __future__ import annotations

import json
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.harness import file_cases
from tests.harness.cases import HELMS, RELEASES, Case, all_cases
from tests.harness.repo_server import RepoServer


def record_case(case: Case, servers: list[RepoServer]) -> None:
    expected = dict(case.expected)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if expected.get("helm"):
            observed = {version: case.observe_helm(version, scratch / f"helm-{version}") for version in HELMS}
            expected["helm"] = {"command": expected["helm"]["command"], **observed}
        # A null says that the case never reaches a repo-server.
        if expected.get("argocd", {}) is not None:
            observed = {server.version: case.observe_argocd(server, scratch / server.version) for server in servers}
            expected["argocd"] = observed if case.applications() else None
    (case.folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n", encoding="utf-8")


def record_files(servers: list[RepoServer]) -> None:
    cases = file_cases.file_cases()
    observed = {
        "argocd": {server.version: file_cases.observe_argocd(cases, server) for server in servers},
        "helm": {version: file_cases.observe_helm(cases, version) for version in HELMS[1:]},
    }
    for number, case in enumerate(cases):
        for tool, by_version in observed.items():
            case[tool] = {version: verdicts[number] for version, verdicts in by_version.items()}
    file_cases.FILES.write_text("".join(json.dumps(case) + "\n" for case in cases), encoding="utf-8")


def main(names: list[str]) -> None:
    cases = {case.name: case for case in all_cases()}
    if unknown := set(names) - {*cases, "files"}:
        sys.exit(f"no such case: {', '.join(sorted(unknown))}")
    with ExitStack() as stack:
        servers = [stack.enter_context(RepoServer(release)) for release in RELEASES]
        for name in names or [*cases, "files"]:
            print(name, flush=True)
            if name == "files":
                record_files(servers)
            else:
                record_case(cases[name], servers)


if __name__ == "__main__":
    main(sys.argv[1:])
