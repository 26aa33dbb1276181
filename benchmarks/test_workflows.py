"""The Argo Workflows rules on upstream's examples and chart, and what they cost."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.builders import REPO_URL
from tests.harness.helm import Helm
from tests.workflows.cases import check_folder, check_text, workflow

RUN = "import sys; from preflight.cli.main import main; sys.argv[0] = 'preflight'; sys.exit(main())"
WITHOUT_RULES = f"from preflight.jobs.check import inspection as i; i._add_workflows = lambda *_: None; {RUN}"
APPLICATION = {
    "apiVersion": "argoproj.io/v1alpha1",
    "kind": "Application",
    "metadata": {"name": "workflows"},
    "spec": {
        "project": "default",
        "destination": {"name": "in-cluster", "namespace": "argo"},
        "source": {"repoURL": REPO_URL, "path": "chart", "helm": {"valueFiles": ["../settings.yaml"]}},
    },
}
FAULTY_VALUES = """\
mainContainer:
  env: [{name: REGION, value: eu-west-1}]
  volumeMounts: [{name: certs, mountPath: /certs}]
controller:
  initialDelay: "30"
  podGCGracePeriodSeconds: 0
  synchronization: {stateTableName: state}
  persistence: {archiveTTL: 1h30m}
  workflowDefaults:
    ttlStrategy: {secondsAfterCompletion: 60}
    spec:
      activeDeadlineSeconds: 1h
useStaticCredentials: false
artifactRepository:
  s3: {bucket: logs, endpoint: s3.example.com, keyFormat: "{{`{{workflow.name}}`}}"}
extraObjects:
  - apiVersion: argoproj.io/v1alpha1
    kind: WorkflowTemplate
    metadata: {name: apply}
    spec:
      templates:
        - name: apply
          resource: {action: get, manifest: "{{`{{=workflow.parameters.my-name}}`}}"}
"""


def findings_of(folder, *arguments):
    command = ["preflight", "check", "--offline", "--format", "json", *arguments]
    result = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)
    return [one for one in result["findings"] if one["rule"].startswith("workflow-")], result


@pytest.fixture
def public_folder(public_repo, tmp_path_factory):
    """One folder of a repository. A mirror may lack the large files of others, so it is not checked out whole."""

    def get(name, ref, path):
        if not (mirrors := os.environ.get("PREFLIGHT_BENCH_REPOS")):
            return public_repo(name, ref) / path
        folder, git = tmp_path_factory.mktemp("public"), ["git", "-C", f"{mirrors}/{name.replace('/', '+')}/repo"]
        archive = subprocess.run([*git, "archive", ref, path], capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        return folder / path

    return get


def test_a_repository_without_workflows_is_checked_no_slower(public_repo, race):
    arguments = ["check", "--offline", str(public_repo("prometheus-community/helm-charts", "HEAD"))]
    cost = race(
        30, now=[sys.executable, "-c", RUN, *arguments], without=[sys.executable, "-c", WITHOUT_RULES, *arguments]
    )
    assert cost["now"].seconds < 1.05 * cost["without"].seconds


@pytest.mark.parametrize(
    "unit",
    ["{{=inputs.parameters.a-b}} ", "{{=item.a" + "-b" * 10 + "}}", "{{=steps.a.b['c'][((", "'a-b == {{x}} \\", "a-"],
)
def test_time_grows_with_the_input(unit, race):
    def check(count):
        text = json.dumps(unit * count + "}}")
        step = f"{{name: s, when: {text}, withParam: {text}}}"
        return lambda: check_text(workflow(f"  templates: [{{name: t, timeout: {text}, steps: [[{step}]]}}]"))

    cost = race(3, small=check(100), large=check(800))
    assert cost["large"].seconds < 20 * max(cost["small"].seconds, 0.01)


@pytest.mark.parametrize("tag", ["v3.5.4", "v4.1.2"])
def test_upstream_examples_are_quiet(tag, public_folder):
    examples = public_folder("argoproj/argo-workflows", tag, "examples")
    for arguments in ([], ["--argo-workflows", tag]):
        assert [one for one in findings_of(examples, *arguments)[0] if one["severity"] != "note"] == []
    # The silence means something only if the files were read.
    with (examples / "hello-world.yaml").open("a") as file:
        file.write("\n  podGC: {deleteDelayDuration: {duration: 30s}}\n")
    assert [one["path"] for one in findings_of(examples)[0] if one["severity"] == "error"] == ["hello-world.yaml"]


@pytest.fixture(params=["0.22.11", "0.26.5", "0.26.6", "0.40.11", "1.0.18"])
def repository(request, public_folder, tmp_path):
    chart = public_folder("argoproj/argo-helm", f"argo-workflows-{request.param}", "charts/argo-workflows")
    shutil.copytree(chart, tmp_path / "chart")
    (tmp_path / "app.yaml").write_text(json.dumps(APPLICATION))
    return tmp_path


def test_the_model_of_the_chart_agrees_with_helm(repository, helm_on_path):
    (repository / "settings.yaml").write_text(FAULTY_VALUES)
    rendered, result = findings_of(repository, "--repo-url", REPO_URL)
    assert [one["status"] for one in result["applications"]] == ["ok"]
    modelled = {(one.path, one.line, one.rule) for one in check_folder(repository)}
    assert {(one["path"], one["line"], one["rule"]) for one in rendered} == modelled
    assert {line for _, line, _ in modelled} >= {3, 5, 6, 8, 10, 12, 23}


@pytest.mark.parametrize("path", ["gcs.keyFormat", "azure.blobNameFormat", "s3.keyFormat", "s3.bucket", None])
def test_a_bare_tag_is_flagged_exactly_when_it_stops_helm(repository, path):
    values = {"extraObjects": [{"kind": "ConfigMap", "data": {"a": "{{workflow.name}}"}}]}
    if path:
        store, key = path.split(".")
        settings = {"bucket": "logs", "endpoint": "example.com", key: "x{{workflow.name}}"}
        values = {
            "useStaticCredentials": False,
            "useDefaultArtifactRepo": True,
            "artifactRepository": {store: settings},
        }
    (repository / "settings.yaml").write_text(json.dumps(values))
    done = Helm().run(["template", "chart", "-f", "settings.yaml"], repository)
    is_flagged = any(one.rule == "workflow-helm-braces" for one in check_folder(repository))
    assert is_flagged == ('function "workflow" not defined' in done.stderr) == bool(done.returncode)
