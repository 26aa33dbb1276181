"""Each repository in corpus/sync-cases/ gets the verdict that the real controller gave."""

import json
import shutil
from pathlib import Path

import pytest

from preflight.model.findings import Severity
from tests.builders import REPO_URL
from tests.command import report
from tests.servers.content import GitRepository

pytestmark = pytest.mark.real
CASES = sorted(path.parent for path in (Path(__file__).parents[2] / "corpus" / "sync-cases").glob("*/expected.json"))


def check(case, folder, release):
    """`after/` as a pull request to `before/`, where there is one."""
    flags = []
    if (case / "before").is_dir():
        shutil.copytree(case / "before", folder)
        GitRepository(folder).commit({})
        GitRepository(folder).git("rm", "-rq", ".")
        flags = ["--since", "HEAD"]
    shutil.copytree(case / "after", folder, dirs_exist_ok=True)
    return report(folder, "--offline", "--argocd", release, "--repo-url", REPO_URL, *flags)


@pytest.mark.usefixtures("one_api_server")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_verdict_is_the_real_one(case, tmp_path):
    assert_verdict(case, tmp_path)


def assert_verdict(case, tmp_path):
    expected = json.loads((case / "expected.json").read_bytes())
    result = check(case, tmp_path / "repository", expected["release"])
    findings = [(Severity(one["severity"]), f"{one['path']}:{one['line']}", one) for one in result["findings"]]
    if expected["kind"] == "fine":
        assert [one for severity, _, one in findings if severity is not Severity.NOTE] == []
    else:
        worst = Severity(expected["at_least"])
        fitting = [one for severity, at, one in findings if at in expected["culprit"] and severity.rank <= worst.rank]
        assert any(one["fix"] for one in fitting), findings
        assert all(severity.rank >= worst.rank for severity, _, _ in findings), findings
    verdicts = {one["name"]: one["sync"] for one in result["applications"]}
    assert set(verdicts.values()) <= {"ok", "fails"}
    # There the parent is Synced, and the child never is.
    is_stuck = expected["kind"] == "fails" or case.name == "child-outside-argocd-namespace"
    assert ("fails" in verdicts.values()) == is_stuck
    for recorded in expected.get("sync", ()):
        assert recorded["sync"] != "Synced" or verdicts.get(recorded["application"]) != "fails"
