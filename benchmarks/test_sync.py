"""What the sync costs beside rendering, and how that grows with the number of objects."""

import json
import subprocess

import pytest

from benchmarks.gitops import GOVUK
from tests.builders import REPO_URL, write
from tests.kubernetes.objects import app, deployment, thing

pytestmark = pytest.mark.usefixtures("programs_at_hand")


def verdicts(check):
    report = json.loads(subprocess.run([*check, "--format", "json"], capture_output=True).stdout)
    return [application["sync"] for application in report["applications"] if application["status"] == "ok"]


def test_the_sync_of_govuk(race, public_repo, tmp_path):
    root = write(tmp_path, {"root.yaml": GOVUK.root}) / "root.yaml"
    folder = public_repo(GOVUK.name, GOVUK.commit)
    check = ["preflight", "check", folder, "--app", root, "--repo-url", GOVUK.url, "--offline"]
    judged = verdicts(check)
    assert len(judged) == 68 and set(judged) <= {"ok", "fails"}
    costs = race(3, render=[*check, "--stage", "render"], sync=check)
    assert costs["sync"].seconds <= 1.7 * costs["render"].seconds


def test_ten_times_the_objects(race, tmp_path):
    def check(applications):
        """Each has 100 objects, and no two objects are alike."""
        files = {}
        for team in (f"team-{number}" for number in range(applications)):
            names = [f"{team}-{number}" for number in range(50)]
            objects = [deployment(name=name) for name in names] + [
                thing("v1", "ConfigMap", name=name) for name in names
            ]
            files |= app(team, *objects)
        return ["preflight", "check", write(tmp_path / str(applications), files), "--repo-url", REPO_URL, "--offline"]

    thousand, ten_thousand = check(10), check(100)
    assert verdicts(thousand) == ["ok"] * 10
    costs = race(1, thousand=thousand, ten_thousand=ten_thousand)
    assert costs["ten_thousand"].seconds <= 12 * costs["thousand"].seconds
