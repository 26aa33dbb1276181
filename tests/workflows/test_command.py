"""The rules as a user meets them: through `preflight check`, with Applications rendered by the real tools."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from preflight.settings.config import NAME
from tests.builders import REPO_URL
from tests.command import preflight
from tests.workflows.cases import CASES, CORPUS, expected

WITH_APPLICATIONS = [case for case in CASES if any(case.glob("app*.yaml"))]


def check(folder, *arguments):
    command = [Path(sys.executable).with_name("preflight"), "check", "--offline", "--format", "json", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    findings = json.loads(done.stdout)["findings"]
    return {(one["path"], one["line"], one["severity"], one["rule"]) for one in findings if "workflow-" in one["rule"]}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.yaml")}


@pytest.mark.real
@pytest.mark.parametrize("case", WITH_APPLICATIONS, ids=lambda case: case.name)
def test_findings_and_fixes_land_in_the_written_files(case, tmp_path, helm_on_path):
    folder = shutil.copytree(case, tmp_path / "repo")
    assert check(folder, "--repo-url", REPO_URL) == expected(case)
    fixed = {path.relative_to(case).with_suffix("").as_posix(): path.read_bytes() for path in case.rglob("*.fixed")}
    for _ in range(2 if fixed else 0):
        check(folder, "--repo-url", REPO_URL, "--fix")
        assert contents(folder) == contents(case) | fixed


def test_named_files_are_joined(tmp_path):
    folder = shutil.copytree(CORPUS / "env-unknown-version", tmp_path / "repo")
    found = check(folder, "values.yaml", "workflow.yaml", "--argo-workflows", "3.4.5")
    assert found == {("values.yaml", 3, "error", "workflow-env-conflict")}


def test_a_repository_without_workflows_loads_none_of_the_rules(tmp_path):
    (tmp_path / "values.yaml").write_text("controller:\n  replicas: 2\n")
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("preflight"), "check"]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert set(re.findall(r"preflight\.\S*\bworkflows\b\S*", imports)) == set()


@pytest.mark.parametrize("name", ["values.yaml", "values-prod.yaml"])
@pytest.mark.parametrize(("version", "is_refused"), [("0.35.0", True), ("0.42.3", False)])
def test_a_named_values_file_takes_the_version_from_the_chart_beside_it(tmp_path, name, version, is_refused):
    (chart := tmp_path / "chart").mkdir()
    (chart / "Chart.yaml").write_text(f"name: ci\ndependencies: [{{name: argo-workflows, version: {version}}}]\n")
    (chart / name).write_text(
        "argo-workflows:\n  controller:\n    workflowDefaults: {spec: {podGC: {deleteDelayDuration: '30'}}}\n"
    )
    for folder, path in ((tmp_path, f"chart/{name}"), (chart, name), (tmp_path, str(chart / name))):
        assert check(folder, path) == ({(path, 3, "error", "workflow-duration")} if is_refused else set())


@pytest.mark.parametrize("in_config", [False, True])
def test_a_version_that_is_none_is_refused_even_without_workflows(tmp_path, monkeypatch, in_config):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "values.yaml").write_text("replicas: 2\n")
    (tmp_path / NAME).write_text('argo-workflows = "zz"\n' * in_config)
    done = preflight("check", "values.yaml", *([] if in_config else ["--argo-workflows", "zz"]))
    source = f"{NAME}: argo-workflows" if in_config else "--argo-workflows"
    assert done.code == 2
    assert f"{source}: 'zz' is not a version" in done.out + done.err
