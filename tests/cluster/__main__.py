"""`python -m tests.cluster record|verify [CASE...]` gives cases to the real application controller.

A CASE is a name in corpus/sync-cases/ or a folder, which holds the commit `after/` and perhaps the live one, `before/`.
The AppProjects and Applications in the top-level files of each commit are applied, and then synced one by one.
"""

import argparse
import json
import sys
from pathlib import Path

from preflight.argocd.releases import DEFAULT
from tests.cluster.sync_cases import SYNC_CASES, lasting, observe
from tests.harness.repo_server import HELM_FOR


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.cluster", description=__doc__)
    parser.add_argument("action", choices=("record", "verify"))
    parser.add_argument("cases", nargs="*", type=Path, metavar="CASE", help="default: all")
    parser.add_argument("--argocd", choices=HELM_FOR, default=DEFAULT)
    options = parser.parse_args()
    cases = [case if case.is_dir() else SYNC_CASES / case for case in options.cases]
    cases = cases or sorted(after.parent for after in SYNC_CASES.glob("*/after"))
    if unknown := [case.name for case in cases if not (case / "after").is_dir()]:
        parser.error(f"no such case: {', '.join(unknown)}")
    differing = 0
    for case, observed in zip(cases, observe(cases, options.argocd), strict=True):
        file = case / "expected.json"
        expected = json.loads(file.read_bytes()) if file.exists() else {}
        if options.action == "record":
            file.write_text(json.dumps(expected | observed, indent=1) + "\n", encoding="utf-8")
        elif lasting(observed["sync"]) != lasting(expected.get("sync", [])):
            differing += 1
            print(f"{case.name} is not as recorded: {json.dumps(observed['sync'], indent=1)}")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
