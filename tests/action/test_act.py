"""The manual's workflows and the real action.yml, run by act on a shallow merge commit."""

import json
import os
import subprocess
import sys
from typing import NamedTuple

import pytest
from ruamel.yaml import YAML

from preflight.argocd.releases import find_release
from tests.action.commands import commands
from tests.action.github import NAME, TOKEN
from tests.action.manual import example
from tests.action.samples import BROKEN, THIRD_MARKER, TWO_MARKERS, application, chart
from tests.harness.processes import no_network
from tests.harness.tools import program

pytestmark = pytest.mark.real

CHARTS, GITOPS = "A chart repository", "A GitOps repository"
NEW, OLD = "charts/new/values.yaml", "charts/old/values.yaml"
PATHS = {"addons": "addons", "web": "charts/new"}
REPORT = {"if": "always()", "env": {"OUTPUTS": "${{ toJSON(steps.it.outputs) }}"}, "run": 'echo "$OUTPUTS" > "$KEPT"'}


class Job(NamedTuple):
    passed: bool
    annotations: list
    summary: str
    outputs: dict[str, str]


@pytest.fixture
def act(github, release, offline_pip, tmp_path):
    github.repository.commit(chart("charts/new") | chart("charts/old", BROKEN))

    def run(heading):
        workflow = YAML(typ="safe").load(example("action.md", heading))
        steps = workflow["jobs"]["preflight"]["steps"]
        steps[-1] |= {"id": "it", "with": steps[-1].get("with", {}) | {"helm-mirror": github.web.url}}
        steps.append(REPORT)
        (tmp_path / "workflow.yml").write_text(json.dumps(workflow))
        (tmp_path / "event.json").write_text(json.dumps(github.event))
        command = [program("act"), github.event_name, "--json", "--platform", "ubuntu-latest=-self-hosted"]
        command += ["--workflows", tmp_path / "workflow.yml", "--eventpath", tmp_path / "event.json"]
        command += ["--local-repository", f"OWNER/preflight@v0.1.0={release.path}", "--secret", f"GITHUB_TOKEN={TOKEN}"]
        command += ["--no-cache-server", "--container-daemon-socket", "-"]
        command += [f"--env={name}={value}" for name, value in github.variables.items()]
        with no_network() as proxies:
            variables = {
                "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),  # noqa: PTH120
                "HOME": str(tmp_path / "home"),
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
            [found for found in annotations if found.name in ("error", "warning", "notice")],
            "".join(entry["content"] for entry in entries if entry.get("command") == "summary"),
            json.loads((tmp_path / "outputs.json").read_text()),
        )

    return run


def test_a_pull_request_that_adds_the_third_marker_fails_on_that_line(github, act):
    github.pull_request({NEW: THIRD_MARKER + TWO_MARKERS}, meanwhile=chart("charts/later", BROKEN))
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


def test_one_that_fixes_an_application_passes_and_says_so(github, act, helm_on_path):
    url = f"{github.web.url}/{NAME}"
    applications = {f"{name}.yaml": application(name, path, url=url) for name, path in PATHS.items()}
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
