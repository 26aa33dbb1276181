"""Every repository in ../shared/cases-2 and ../shared/sync-cases is reported on its line, with a fix."""

from pathlib import Path

import pytest

from preflight.model.findings import Severity
from tests.builders import REPO_URL
from tests.command import report
from tests.corpus.test_sync_cases import assert_verdict
from tests.harness.cases import Case

pytestmark = [pytest.mark.real, pytest.mark.shared, pytest.mark.usefixtures("one_api_server")]
SHARED = Path(__file__).resolve().parents[3] / "shared"


def each(name):
    folders = sorted(path.parent for path in (SHARED / name).glob("*/expected.json"))
    return pytest.mark.parametrize("folder", folders, ids=lambda folder: folder.name)


@each("cases-2")
def test_a_reported_fault_is_the_first_finding(folder, tmp_path):
    expected = Case(folder).expected
    flags = ("--offline", "--argocd", expected["release"], "--repo-url", REPO_URL)
    findings = report(Case(folder).copy_to(tmp_path), *flags)["findings"]
    # No case commits its namespace.
    findings = [one for one in findings if (one["rule"], one["severity"]) != ("namespace-missing", "note")]
    if expected["kind"] == "fine":
        assert findings == []
        return
    first, *others = findings
    assert f"{first['path']}:{first['line']}" in expected["culprit"]
    assert Severity(first["severity"]).rank <= Severity(expected["at_least"]).rank
    assert first["fix"]
    assert [one for one in others if one["severity"] != "note"] == []


@each("sync-cases")
def test_a_sync_gets_the_controllers_verdict(folder, tmp_path):
    assert_verdict(folder, tmp_path)
