"""The programs as a user of the command line meets them."""

import json
import sys

import pytest

from preflight.cli.main import main
from preflight.programs.needs import API_SERVER, ETCD, HELM, KUSTOMIZE
from tests.action.samples import TEMPLATE, TWO_MARKERS
from tests.builders import REPO_URL, application, chart, write
from tests.harness.tools import program
from tests.programs.channel import write_program

SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"
KUSTOMIZED = {
    "app.yaml": application(name="web", path="web"),
    "web/kustomization.yaml": "resources: [a.yaml]\n",
    "web/a.yaml": SETTINGS,
}
NEW_FIELD_IN_A_SET = f"""\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: sets, namespace: argocd}}
spec:
  brandNew: true
  generators: [{{list: {{elements: [{{name: other}}]}}}}]
  template:
    metadata: {{name: "{{{{name}}}}"}}
    spec:
      project: default
      destination: {{server: "https://kubernetes.default.svc", namespace: other}}
      source: {{repoURL: "{REPO_URL}", path: web}}
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a repository of these files, and gives its exit code and both outputs."""

    def run(files, *words):
        (tmp_path / "repository").mkdir(exist_ok=True)
        monkeypatch.chdir(write(tmp_path / "repository", files))
        return main(words), *capsys.readouterr()

    return run


@pytest.fixture
def check(run):
    def check(files, *flags):
        code, out, _ = run(files, "check", "--format=json", f"--repo-url={REPO_URL}", *flags)
        return code, json.loads(out)

    return check


def table(out):
    return [line.split()[:3] for line in out.splitlines() if not line.startswith(" ")]


def test_tools_fetches_only_with_install_and_serves_every_environment(run, channel, on_path, web):
    for tool, versions in {HELM: ["3.16.4", "3.19.0"], API_SERVER: ["1.31.4", "1.34.3"], ETCD: ["3.4.16"]}.items():
        channel.publish(tool, *versions)
    kustomize = write_program(on_path, KUSTOMIZE, "5.8.1")
    config = '[environments.old]\nargocd = "2.14"\nkube-version = "1.31"\nroots = ["app.yaml"]\n'
    files = KUSTOMIZED | {".preflight.toml": config + '[environments.new]\nroots = ["app.yaml"]\n'}
    code, out, _ = run(files, "tools")
    assert (code, table(out)) == (0, [
        ["helm", "3.16.4", "would"], ["helm", "3.19.0", "would"],
        ["kustomize", "5.8.1", kustomize], ["kustomize", "5.8.1", kustomize],
        ["kube-apiserver", "1.31.4", "would"], ["kube-apiserver", "1.34.3", "would"],
        ["etcd", "3.4.16", "would"],
    ])  # fmt: skip
    assert "bundles Kustomize 5.4.3, so verdicts may differ" in out
    assert not any(path.endswith("-0.tar.bz2") for path in web.paths)
    code, installed, announced = run(files, "tools", "--install")
    assert (code, announced.count(" MB) from ")) == (0, 5)
    assert [row[:2] for row in table(installed)] == [row[:2] for row in table(out)]
    assert table(run(files, "tools", "--offline")[1]) == table(installed)


def test_install_fails_if_a_program_cannot_be_had(run, channel, tmp_path):
    channel.publish(HELM, "3.19.0")
    flags = [f"--{tool.name}={write_program(tmp_path, tool, '5.8.1')}" for tool in (KUSTOMIZE, API_SERVER)]
    assert run({}, "tools", *flags)[0] == 0
    code, out, complaints = run({}, "tools", "--install", *flags)
    assert (code, table(out)[-1][:2]) == (2, ["etcd", "missing"])
    assert complaints.endswith("preflight: not installed: etcd\n")


@pytest.mark.parametrize("flag", ["--helm", "--kustomize", "--kube-apiserver", "--etcd"])
def test_a_flag_that_names_no_program(run, flag):
    assert run(KUSTOMIZED, "check", flag, "absent") == (2, "", f"preflight: {flag} absent: no such program\n")


@pytest.mark.real
def test_a_check_fetches_the_helm_that_it_needs_and_no_kustomize(check, channel, web):
    channel.publish(KUSTOMIZE, "5.8.1")
    channel.publish(HELM, "3.19.0", files={"bin/helm": f'#!/bin/sh\nexec {program("helm")} "$@"\n'})
    files = chart(TEMPLATE, TWO_MARKERS, "web") | {"app.yaml": application(name="web", path="web")}
    [offline] = check(files, "--offline")[1]["applications"]
    assert (offline["status"], offline["gap"], web.log) == ("unchecked", "program-missing", [])
    assert [it["status"] for it in check(files)[1]["applications"]] == ["ok"]
    assert [path.rpartition("/")[2] for path in web.paths if "-0.tar" in path] == ["kubernetes-helm-3.19.0-0.tar.bz2"]


@pytest.mark.real
def test_an_upgrade_says_that_one_kustomize_built_both_sides(check, helm_on_path):
    notices = "\n".join(check(KUSTOMIZED, "--argocd=2.14", "--upgrade-to=3.4", "--offline")[1]["notices"])
    assert "bundles Kustomize 5.4.3, but kustomizations were built with Kustomize 5.8" in notices
    assert "from Kustomize 5.4.3 to 5.8.1, and that was not compared" in notices
    assert "Kustomize" not in str(check(KUSTOMIZED, "--argocd=3.3", "--upgrade-to=3.4", "--offline")[1]["notices"])


@pytest.mark.parametrize(("release", "severity"), [("3.5", "warning"), ("3.6", "note"), ("v4.0.1", "note")])
def test_on_a_newer_release_an_unknown_field_is_a_note(check, release, severity):
    files = {
        "app.yaml": application("directory: {disableExtensionFilter: true}", name="web", path="web"),
        "web/a.yaml": SETTINGS,
    }
    _, report = check(files | {"set.yaml": NEW_FIELD_IN_A_SET, ".preflight.toml": f'argocd = "{release}"\n'})
    found = {finding["rule"]: finding["severity"] for finding in report["findings"]}
    assert (found["application-field-unknown"], found["applicationset-field-ignored"]) == (severity, severity)
    assert sum("is taken to behave as 3.5.1" in notice for notice in report["notices"]) == (severity == "note")


@pytest.mark.parametrize("release", ["2.7", "2.15", "34.3"])
def test_a_release_that_cannot_be_a_newer_one_is_refused(run, release):
    code, _, complaint = run(KUSTOMIZED, "check", f"--argocd={release}")
    assert (code, "unknown Argo CD release" in complaint) == (2, True)


def test_without_jsonnet_its_sources_are_unchecked_until_it_is_installed(check, monkeypatch):
    files = {"app.yaml": application(name="web", path="web"), "web/main.jsonnet": "[]\n"}
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "_jsonnet", None)
        [without] = check(files)[1]["applications"]
    assert (without["status"], "gitops-preflight[jsonnet]" in without["reason"]) == ("unchecked", True)
    assert [it["status"] for it in check(files)[1]["applications"]] == ["ok"]
