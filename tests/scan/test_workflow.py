"""The scheduled run: its linters, and its own scripts against a repository on disk."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.harness.tools import program
from tests.servers.content import FAILING_VALUES as BAD
from tests.servers.content import PASSING_VALUES as GOOD
from tests.servers.content import GitRepository, chart_files

pytestmark = pytest.mark.slow

GITHUB = Path(__file__).parents[2] / ".github"
WORKFLOW = GITHUB / "workflows/scan.yml"
SCRIPTS = Path(sys.executable).parent
GH = """#!/bin/sh
echo "$1 $2" >> "$GH_LOG"
if [ "$2" = list ] && grep -q "issue create" "$GH_LOG"; then echo 7; fi
"""


@pytest.mark.real
def test_the_linters_find_nothing():
    for command in (
        [program("actionlint"), WORKFLOW],
        [SCRIPTS / "zizmor", "--offline", "--persona=pedantic", WORKFLOW],
        [program("shellcheck"), GITHUB / "scan-results.sh"],
    ):
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_three_nights(scanner, repository, tmp_path):
    workflow = YAML(typ="safe").load(WORKFLOW)
    project, other = GitRepository(tmp_path / "team/project"), GitRepository(tmp_path / "other")
    other.commit(chart_files("b", BAD))
    scanner.cover(repository.url, other.url)
    (tmp_path / "gh").write_text(GH)
    (tmp_path / "gh").chmod(0o755)

    def job(name, work, **variables):
        shutil.copytree(GITHUB, work / ".github")
        (work / "corpus").mkdir()
        shutil.copy(scanner.corpus, work / "corpus/charts.toml")
        output = work / "output"
        environment = os.environ | workflow["env"] | {"GH_LOG": str(tmp_path / "log"), "RUNNER_TEMP": str(work)}
        environment |= {"PATH": os.pathsep.join([str(tmp_path), str(SCRIPTS), os.defpath])}
        environment |= {"GITHUB_SERVER_URL": tmp_path.as_uri(), "GITHUB_REPOSITORY": "team/project"}
        environment |= {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(work / "summary")}
        for step in workflow["jobs"][name]["steps"]:
            if "name" in step and ("if" not in step or "regressed=1" in output.read_text()):
                command = ["bash", "-eo", "pipefail", "-c", step["run"]]
                subprocess.run(command, cwd=work, env=environment | step.get("env", {}) | variables, check=True)

    for night, values in enumerate([{"a": GOOD}, {"a": BAD}, {"c": BAD}]):
        repository.commit(chart_files(*next(iter(values.items()))))
        merging = tmp_path / f"{night}-merge"
        for shard in (1, 2):
            job("scan", tmp_path / f"{night}-{shard}", SHARD=f"{shard}/2")
            (merging / f"shards/{shard}").mkdir(parents=True)
            shutil.copy(tmp_path / f"{night}-{shard}/out/results.json", merging / f"shards/{shard}")
        job("merge", merging)

    calls = (tmp_path / "log").read_text().splitlines()
    assert calls == ["issue list", "label create", "issue create", "issue list", "issue reopen", "issue comment"]
    assert "`c 1.0.0`" in (merging / "summary").read_text()
    assert len(list(merging.glob("out/chart/*.html"))) == 3
    assert project.git("rev-list", "--count", "scan-results") == "3"
    scanner.run("--argocd=2.12.3", "--argocd=3.4.3")
    assert project.git("show", "scan-results:results.json") == scanner.stored.decode().strip()
