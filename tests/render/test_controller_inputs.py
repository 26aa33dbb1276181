"""What the controller hands to the repo-server. Read from controller/state.go and util/argo/argo.go of each release."""

import json

import pytest
from ruamel.yaml import YAML

from tests.builders import REPO_URL, chart, write
from tests.command import preflight

SEEN = """apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  namespace: {{ .Release.Namespace }}
  version: {{ .Capabilities.KubeVersion.Version }}
  api: "{{ .Capabilities.APIVersions.Has "example.com/v1" }}"
  given: {{ .Values.given | toJson }}
"""
SOURCE = {"repoURL": REPO_URL, "targetRevision": "HEAD", "path": "chart"}
DESTINATION = {"name": "in-cluster", "namespace": "shop"}


def manifest(spec, name="demo", namespace="argocd", kind="Application"):
    metadata = {"name": name, "namespace": namespace}
    spec = {"project": "default", "destination": DESTINATION} | spec if kind == "Application" else spec
    return json.dumps({"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec})


def hydrated(branch="live", **more):
    return manifest(
        {"sourceHydrator": {"drySource": SOURCE, "syncSource": {"path": "a", "targetBranch": branch}} | more}
    )


def giving(value):
    return {"source": SOURCE | {"helm": {"parameters": [{"name": "given", "value": value}]}}}


@pytest.fixture
def seen(tmp_path, helm_on_path):
    def render(files, *words):
        write(tmp_path, chart(SEEN) | files)
        outcome = preflight("render", "demo", tmp_path, "--offline", "--repo-url", REPO_URL, *words)
        return outcome.err if outcome.code else YAML(typ="safe").load(outcome.out)["data"]

    return render


@pytest.fixture
def errors(tmp_path):
    def check(text, release):
        write(tmp_path, {"app.yaml": text, "chart/README": ""})
        words = ["--offline", "--repo-url", REPO_URL, "--argocd", release, "--stage", "render", "--format", "json"]
        return [one["tool_error"] for one in preflight("check", tmp_path, *words).json["findings"] if one["tool_error"]]

    return check


@pytest.mark.real
@pytest.mark.parametrize(("release", "namespace"), [("3.2", "default"), ("3.3", "shop")])
def test_the_hydrator_says_nothing_of_the_cluster(release, namespace, seen):
    words = ["--argocd", release, "--kube-version", "1.99.0", "--api-versions", "example.com/v1"]
    plain, dry = (seen({"app.yaml": text}, *words) for text in (manifest({"source": SOURCE}), hydrated()))
    assert (plain["namespace"], plain["version"], plain["api"]) == ("shop", "v1.99.0", "true")
    assert (dry["namespace"], dry["api"]) == (namespace, "false") and dry["version"] != "v1.99.0"


def test_the_hydrator_needs_its_branches(errors):
    assert errors(hydrated(), "3.4") == []
    assert errors(hydrated(""), "3.4") == ["spec.sourceHydrator.syncSource.targetBranch is required"]
    [error] = errors(hydrated(hydrateTo={"targetBranch": ""}), "3.4")
    assert error.endswith("is set, spec.sourceHydrator.hydrateTo.targetBranch is required")


@pytest.mark.real
def test_a_sole_source_may_refer_to_itself_from_3_5(seen):
    source = SOURCE | {"ref": "own", "helm": {"valueFiles": ["$own/more.yaml"]}}
    files = {"app.yaml": manifest({"sources": [source]}), "more.yaml": "given: more\n"}
    assert "no source has a 'ref' field defined" in seen(files, "--argocd", "3.4")
    assert seen(files, "--argocd", "3.5")["given"] == "more"


@pytest.mark.real
@pytest.mark.parametrize(
    ("namespace", "config", "name"),
    [("argocd", "", "demo"), ("team", "", "team_demo"), ("team", 'argocd-namespace = "team"', "demo")],
)
def test_outside_argo_cds_namespace_the_name_has_the_namespace(namespace, config, name, seen):
    files = {
        "root.yaml": manifest({"source": SOURCE | {"path": "apps"}}, "root"),
        "apps/demo.yaml": manifest(giving("$ARGOCD_APP_NAME"), namespace=namespace),
        f"chart/.argocd-source-{name}.yaml": "helm: {namespace: overridden}\n",
        ".preflight.toml": config,
    }
    data = seen(files)
    assert (data["given"], data["namespace"]) == (name, "overridden")


@pytest.mark.real
@pytest.mark.parametrize(("release", "given"), [("2.8.4", ["a,b"]), ("2.8.5", ["a", "b"])])
def test_commas_of_a_list_were_escaped_too(release, given, seen):
    assert seen({"app.yaml": manifest(giving("{a,b}"))}, "--argocd", release)["given"] == given


@pytest.mark.parametrize(("last", "first"), [("2.8.13", "2.8.14"), ("2.9.14", "2.9.15"), ("2.10.4", "2.10.5")])
def test_the_crd_required_the_elements_of_a_list(last, first, errors):
    template = {"metadata": {"name": "{{a}}"}, "spec": json.loads(manifest({"source": SOURCE}))["spec"]}
    text = manifest(
        {"generators": [{"list": {"elementsYaml": "[{a: b}]"}}], "template": template}, kind="ApplicationSet"
    )
    assert errors(text, last) == ["spec.generators[0].list.elements: Required value"]
    assert errors(text, first) == []
