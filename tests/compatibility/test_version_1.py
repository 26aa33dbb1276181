"""What the first release wrote for version-1/repository still holds. The scan's files are in tests/scan."""

import json
import shutil
from pathlib import Path

import pytest

from tests.command import preflight, report

STORED = Path(__file__).with_name("version-1")
BASELINE = STORED / "baseline.json"


@pytest.fixture
def repository(tmp_path):
    return shutil.copytree(STORED / "repository", tmp_path / "repository")


def test_the_baseline_accepts_every_finding(repository):
    assert len(report(repository, "--offline")["findings"]) > 5
    assert report(repository, "--offline", "--baseline", BASELINE)["findings"] == []


def test_a_new_baseline_has_the_same_fingerprints_but_for_the_namesake(repository, tmp_path):
    assert preflight("check", repository, "--offline", "--write-baseline", tmp_path / "new.json").code == 0
    old, new = (json.loads(file.read_text()) for file in (BASELINE, tmp_path / "new.json"))
    assert (new["version"], len(new["findings"])) == (1, len(old["findings"]))
    assert [entry["path"] for entry in old["findings"] if entry not in new["findings"]] == ["dev/manifests/a.yaml"]


def test_the_baseline_does_not_hide_a_namesake_that_fails_later(repository):
    text = (repository / "prod/web.yaml").read_text()
    (repository / "prod/web.yaml").write_text(
        text.replace("prod/manifests", "dev/manifests").replace("in-cluster", "prod")
    )
    assert preflight("check", repository, "--offline", "--baseline", BASELINE).code == 1
