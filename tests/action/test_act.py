"""The manual's workflows and the real action.yml, run by act on a shallow merge commit."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from typing import NamedTuple

import pytest
from ruamel.yaml import YAML

from preflight.argocd.releases import find_release
from preflight.model.version import __version__
from preflight.programs.downloads import CHANNEL_VARIABLE
from preflight.programs.needs import HELM
from tests.action.commands import commands
from tests.action.github import NAME, TOKEN
from tests.action.manual import ROOT, example
from tests.action.samples import BROKEN, TEMPLATE, THIRD_MARKER, TWO_MARKERS
from tests.builders import application, chart, config_map
from tests.harness.processes import no_network
from tests.harness.tools import program
from tests.programs.channel import Channel
from tests.servers.content import GitRepository

pytestmark = pytest.mark.real

CHARTS, GITOPS = "A chart repository", "A GitOps repository"
NEW, OLD = "charts/new/values.yaml", "charts/old/values.yaml"
PATHS = {"addons": "addons", "web": "charts/new"}
REPORT = {"if": "always()", "env": {"OUTPUTS": "${{ toJSON(steps.it.outputs) }}"}, "run": 'echo "$OUTPUTS" > "$KEPT"'}
LOCAL_ACTION = ROOT / "preflight/action/program_cache.yml"
CACHE_SCRIPTS = {
    "restore": 'for file in "$STORE/$KEY"*.tar; do [ -f "$file" ] || continue; tar -xPf "$file"; '
    'echo "cache-matched-key=$(basename "$file" .tar)" >> "$GITHUB_OUTPUT"; done',
    "save": 'echo "$KEY" >> "$STORE/saves"; echo "$FOLDERS" | tar -cPf "$STORE/$KEY.tar" -T -',
}


class Job(NamedTuple):
    passed: bool
    annotations: list
    summary: str
    outputs: dict[str, str]


@pytest.fixture
def act(github, release, offline_pip, tmp_path):
    github.repository.commit(chart(TEMPLATE, TWO_MARKERS, "charts/new") | chart(TEMPLATE, BROKEN, "charts/old"))
    # Without containers, act takes the path of a local action beside the workspace for one inside it.
    bridge = f'mkdir -p ".{tmp_path}"; ln -s "$PWD/../.preflight-cache" ".{tmp_path}"; '
    bridge += f"echo /{tmp_path.parts[1]} >> .git/info/exclude"

    def run(heading, cache_action=None, **inputs):
        workflow = YAML(typ="safe").load(example("action.md", heading))
        steps = workflow["jobs"]["preflight"]["steps"]
        steps[-1] |= {"id": "it", "with": steps[-1].get("with", {}) | {"helm-mirror": github.web.url} | inputs}
        steps[-1:] = [{"run": bridge}, steps[-1], REPORT]
        (tmp_path / "workflow.yml").write_text(json.dumps(workflow))
        (tmp_path / "event.json").write_text(json.dumps(github.event))
        command = [program("act"), github.event_name, "--json", "--platform", "ubuntu-latest=-self-hosted"]
        command += ["--workflows", tmp_path / "workflow.yml", "--eventpath", tmp_path / "event.json"]
        command += [
            "--local-repository",
            f"OWNER/preflight@v{__version__}={release.path}",
            "--secret",
            f"GITHUB_TOKEN={TOKEN}",
        ]
        command += ["--no-cache-server", "--container-daemon-socket", "-"]
        if cache_action:
            pinned = re.search(r"actions/cache/save(@\w+)", LOCAL_ACTION.read_text())[1]
            command += ["--local-repository", f"actions/cache{pinned}={cache_action}"]
        command += [f"--env={name}={value}" for name, value in github.variables.items()]
        with no_network() as proxies:
            variables = {
                "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),  # noqa: PTH120
                "HOME": str(tmp_path / "home"),
                CHANNEL_VARIABLE: os.environ[CHANNEL_VARIABLE],
                "KUBEBUILDER_ASSETS": os.environ.get("KUBEBUILDER_ASSETS", ""),
                "KEPT": str(tmp_path / "outputs.json"),
                "ACT_DISABLE_VERSION_CHECK": "1",
                "DOCKER_HOST": f"unix://{tmp_path}/absent",
            }
            environment = variables | proxies | offline_pip
            done = subprocess.run(command, cwd=github.workspace, env=environment, capture_output=True, text=True)
        entries = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        print(*(entry["msg"].rstrip() for entry in entries), done.stderr, sep="\n")
        annotations = commands("\n".join(entry.get("raw", "") for entry in entries))
        return Job(
            done.returncode == 0,
            [found for found in annotations if found.name in ("error", "warning") or "file" in found.properties],
            "".join(entry["content"] for entry in entries if entry.get("command") == "summary"),
            json.loads((tmp_path / "outputs.json").read_text()),
        )

    return run


def test_a_pull_request_that_adds_the_third_marker_fails_on_that_line(github, act):
    github.pull_request({NEW: THIRD_MARKER + TWO_MARKERS}, meanwhile=chart(TEMPLATE, BROKEN, "charts/later"))
    job = act(CHARTS)
    [found] = job.annotations
    assert (job.passed, found.name, found.properties["file"], found.properties["line"]) == (False, "warning", NEW, "1")
    assert "Fix: " in found.message
    assert "```diff" in job.summary
    assert job.outputs["warnings"] == "1"


def test_an_unrelated_one_beside_an_old_finding_passes(github, act):
    github.pull_request({OLD: f"image: web\n{BROKEN}"})
    job = act(CHARTS)
    assert (job.passed, job.annotations) == (True, [])
    assert "1 old or ignored finding" in job.summary


def test_one_that_fixes_an_application_passes_and_says_so(github, act, programs_at_hand):
    url = f"{github.web.url}/{NAME}"
    applications = {f"{name}.yaml": application(name=name, path=path, repoURL=url) for name, path in PATHS.items()}
    github.repository.commit(applications | {"addons/values.yaml": BROKEN, NEW: 'replicas: ""\n'})
    github.pull_request({"addons/values.yaml": TWO_MARKERS, NEW: TWO_MARKERS})
    job = act(GITOPS)
    assert (job.passed, job.outputs["errors"], job.outputs["unchecked"]) == (True, "0", "0")
    [comment] = github.comments
    for report in (job.summary, comment["body"]):
        fixed = report.partition("### Fixed")[2]
        assert "`values-read-as-manifest` at `addons/values.yaml:5`" in fixed
        assert "`render-fails`" in fixed
    assert any(path.startswith(f"/helm-v{find_release('3.4.3').helm}-") for path in github.web.paths)


def stand_in_for_the_cache_action(folder, store):
    variables = {"STORE": str(store), "KEY": "${{ inputs.key }}", "FOLDERS": "${{ inputs.path }}"}
    actions = {
        f"{job}/action.yml": json.dumps(
            {
                "inputs": {"path": {}, "key": {}, "restore-keys": {}},
                "outputs": {"cache-matched-key": {"value": "${{ steps.it.outputs.cache-matched-key }}"}},
                "runs": {"using": "composite", "steps": [{"id": "it", "shell": "bash", "env": variables, "run": run}]},
            }
        )
        for job, run in CACHE_SCRIPTS.items()
    }
    GitRepository(folder).commit(actions)
    store.mkdir()
    return folder


def test_a_fresh_runner_gets_the_programs_from_the_cache_which_holds_nothing_rendered(
    github, act, tmp_path, monkeypatch
):
    helm = f'#!/bin/sh\nexec {program("helm")} "$@"\n'
    Channel(github.web.folder / "conda").publish(HELM, "3.19.0", files={"bin/helm": helm})
    monkeypatch.setenv(CHANNEL_VARIABLE, f"{github.web.url}/conda")
    monkeypatch.setenv("PATH", os.defpath)
    cache_action = stand_in_for_the_cache_action(tmp_path / "cache-action", tmp_path / "store")
    own = application(name="web", path="charts/new", repoURL=f"{github.web.url}/{NAME}")
    github.pull_request({"web.yaml": own, NEW: "replicas: hunter2\n"})
    for _ in range(2):
        job = act(GITOPS, cache_action, stage="render", **{"helm-mirror": ""})
        assert (job.passed, job.outputs["errors"], job.outputs["applications-added"]) == (True, "0", "1")
        assert job.outputs["diff-html-file"].endswith(".html")
        [comment] = github.comments
        assert all(
            "ConfigMap" in report.partition("\n## ")[2] for report in (job.summary, comment["body"].partition("\n")[2])
        )
        shutil.rmtree(tmp_path / "home")
    assert sum(path.endswith("-0.tar.bz2") for path in github.web.paths) == 1
    [key] = (tmp_path / "store/saves").read_text().split()
    with tarfile.open(tmp_path / "store" / f"{key}.tar") as saved:
        kinds = {name.partition("/preflight/v1/")[2].partition("/")[0] for name in saved.getnames()}
    assert kinds == {"programs", "program-lists", "seals"}
    assert b"hunter2" not in (tmp_path / "store" / f"{key}.tar").read_bytes()


def test_a_plugins_command_runs_without_the_token_and_the_diff_can_be_turned_off(github, act):
    own = application(name="web", path="web", plugin={"name": "own"}, repoURL=f"{github.web.url}/{NAME}")
    github.repository.commit({"web.yaml": own, "web/map.in": config_map(data="size: small")})
    github.pull_request({"web/map.in": config_map(data="size: large")})
    plugins = "other=false\n\nown=! env | grep -E 'GIT_CONFIG|TOKEN' && sed 's/size/made/' map.in\n"
    job = act(GITOPS, stage="render", plugins=plugins)
    assert (job.passed, job.outputs["unchecked"], job.outputs["objects-changed"]) == (True, "0", "1")
    assert all("data.made" in report for report in (job.summary, github.comments[0]["body"]))
    job = act(GITOPS, stage="render", plugins=plugins, diff="false")
    assert (job.passed, job.outputs["objects-changed"], "data.made" in job.summary) == (True, "", False)
