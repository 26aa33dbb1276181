"""`admit` and `stored` against a real kube-apiserver."""

import copy
import json

import pytest

from preflight.argocd.api.schema import admit, stored
from preflight.argocd.releases import DEFAULT, find_release
from tests.applicationsets.support import SPEC, node_of
from tests.cluster.api_server import ApiServer
from tests.cluster.controller import ARGO, install_argocd

pytestmark = pytest.mark.real

RELEASE = find_release(DEFAULT)
HYDRATOR = {"drySource": {"repoURL": "a", "path": "a", "targetRevision": "a"}}
CHANGES = [
    ("spec.source.helm", {"values": {"a": 1}}),
    ("spec.source.helm", {"valuesObject": "a: 1"}),
    ("spec.source.helm", {"valuesObject": {"a": None, "b": [None]}}),
    ("spec.source.helm", {"valuesFiles": ["a"]}),
    ("spec.source.helm", {"valueFiles": "a"}),
    ("spec.source.helm", {"valueFiles": [None]}),
    ("spec.source.helm", {"valueFiles": None, "unknown": None}),
    ("spec.source.helm", {"parameters": [{"name": "a", "value": 1}]}),
    ("spec.source.helm", {"parameters": [{"name": "a", "value": None, "forceString": "true"}]}),
    ("spec.source.targetRevision", 1.1),
    ("spec.source.kustomize", {"replicas": [{"name": "a", "count": "2"}, {"name": "b", "count": 2}]}),
    ("spec.source.kustomize", {"replicas": [{"name": "a", "count": 1.5}]}),
    ("spec.source.kustomize", {"commonLabels": {"a": None}}),
    ("spec.source.repoURL", None),
    ("spec.sources", {"repoURL": "a"}),
    ("spec.project", None),
    ("spec.syncPolicy", {"automated": None, "syncOptions": [{"CreateNamespace": True}]}),
    ("spec.syncPolicy", {"automated": True}),
    ("spec.revisionHistoryLimit", 3.0),
    ("spec.sourceHydrator", HYDRATOR | {"syncSource": {"path": ".", "targetBranch": "a"}}),
    ("spec.sourceHydrator", HYDRATOR | {"syncSource": {"path": "a", "targetBranch": "a"}}),
    ("spec", None),
    ("syncPolicy", {}),
    ("metadata.name", "Upper_case"),
    ("metadata.name", "a." * 100 + "a"),
    ("metadata.name", "a" * 254),
    ("metadata.name", "line\n"),
    ("metadata.name", ""),
    ("metadata.name", 1),
    ("metadata.labels", {"a": 1}),
    ("metadata.labels", {"a": None}),
    ("metadata.labels", {"a": "feature/x"}),
    ("metadata.labels", {"a/b/c": "x"}),
    ("metadata.labels", {"a": "x" * 64}),
    ("metadata.labels", ["a"]),
    ("metadata.annotations", {"argocd.argoproj.io/sync-wave": 1}),
    ("metadata.annotations", {"Example.com/A": "any text"}),
    ("metadata.annotations", {"two words": ""}),
    ("metadata.annotations", {"large": "x" * 262_144}),
    ("metadata.finalizers", "resources-finalizer.argocd.argoproj.io"),
    ("metadata.finalizers", ["two words"]),
    ("metadata.finalisers", ["a.b/c"]),
]


@pytest.fixture(scope="module")
def api():
    with ApiServer() as server:
        install_argocd(server, DEFAULT)
        yield server


@pytest.mark.parametrize(("path", "value"), CHANGES, ids=lambda value: str(value)[:50])
def test_same_verdict_and_same_stored_spec(api, path, value):
    application = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "demo"}}
    parent = application = copy.deepcopy(application | {"spec": SPEC})
    *steps, last = path.split(".")
    for step in steps:
        parent = parent[step]
    parent[last] = value
    lenient, strict = (
        api.request("POST", f"{ARGO}/applications", application, dryRun="All", fieldValidation=mode)
        for mode in ("Ignore", "Strict")
    )
    problems = admit(node_of(application), RELEASE)
    assert any(problem.refused for problem in problems) == (not lenient.ok), lenient.text
    assert bool(problems) == (not strict.ok), strict.text
    if lenient.ok:
        assert stored(node_of(application), RELEASE).plain()["spec"] == lenient.json()["spec"]
        assert all(problem.error in strict.json()["message"] for problem in problems)
    elif path.startswith("spec"):
        assert problems[0].error in lenient.json()["message"]


def demo(**fields):
    metadata = {"name": "demo", "namespace": "argocd"}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": SPEC} | fields


@pytest.mark.parametrize(
    "change",
    [{"apiVersion": "argoproj.io/v1"}, {"kind": "application"}, {"kind": "APPLICATION"}, {"kind": "Applicationset"}],
    ids=str,
)
def test_kubectl_refuses_another_version_or_spelling(api, change):
    done = api.kubectl("apply", "--dry-run=server", "--filename=-", stdin=json.dumps(demo(**change)))
    assert done.returncode
    assert admit(node_of(demo(**change)), RELEASE)[0].error in done.stderr


def test_an_application_replaces_its_namesake(api):
    for project in ("first", "second"):
        application = demo(metadata={"name": "twice", "namespace": "argocd"}, spec=SPEC | {"project": project})
        assert api.kubectl("apply", "--filename=-", stdin=json.dumps(application)).returncode == 0
    assert api.request("GET", f"{ARGO}/applications/twice").json()["spec"]["project"] == "second"
