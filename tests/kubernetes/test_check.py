"""The sync stage through the command line."""

import json
from pathlib import Path

import pytest

from preflight.kubernetes.judge import Judge
from tests.builders import REPO_URL, chart, write
from tests.command import preflight
from tests.kubernetes.objects import app, claim, definition, deployment, job, policy, pool, thing
from tests.servers.content import GitRepository

pytestmark = pytest.mark.real

SIZE = definition("properties: {size: {type: integer, maximum: 9}}")
PRIVILEGED = deployment("securityContext: {privileged: true}")
CLAIMS = f"volumeClaimTemplates: [{json.dumps(claim('1Gi'))}]"
BASELINE = {"pod-security.kubernetes.io/enforce": "baseline"}
TEMPLATE = """\
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Values.name | default "web" }}
spec:
  containers:
    - name: main
      image: {{ .Values.image | default "web" }}
      resources: {{ .Values.resources | toJson }}
"""
VALUES = "name: shop\nimage: shop\nresources:\n  limits:\n    cpu: 1\n    memory: 128MB\n"


def run(folder, *flags):
    return preflight("check", folder, "--offline", "--repo-url", REPO_URL, "--stage", "sync", *flags)


def outcome(folder, *flags):
    """Each error and warning as `severity rule path`, and `sync` by Application."""
    report = run(folder, "--format", "json", *flags).json
    assert report["errors"] == []
    found = [
        f"{one['severity']} {one['rule']} {one['path']}" for one in report["findings"] if one["severity"] != "note"
    ]
    return found, {one["name"]: one["sync"] for one in report["applications"]}


def change(folder, before, after, *flags):
    GitRepository(folder.absolute()).commit(before)
    return outcome(write(folder, after), "--since", "HEAD", *flags)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path()


@pytest.fixture
def asked(one_api_server, monkeypatch):
    """The name of each object that the server is asked about."""
    names, answers = [], Judge.answers

    def noting(self, questions):
        names.extend(json.loads(question.manifest.json)["metadata"]["name"] for question in questions)
        return answers(self, questions)

    monkeypatch.setattr(Judge, "answers", noting)
    return names


def test_the_report_has_the_line_the_words_and_the_count(asked, here):
    write(here, chart(TEMPLATE, VALUES) | app("web", path="chart") | app("pools", pool("size: 1")))
    code, text, _ = run(here)
    assert code == 1
    assert "chart/values.yaml:6" in text and "write 128Mi" in text and "quantities must match" in text
    assert "1 of 2 rendered Applications will sync, 1 will not. 1 custom resource not validated" in text
    assert "On Kubernetes 1." in text
    assert outcome(here, "--stage", "render") == ([], {"web": None, "pools": None})


def test_answers_are_cached_by_all_that_they_depend_on(asked, here):
    write(here, app("a", pool("size: 5"), deployment()) | app("b", SIZE))
    assert outcome(here) == outcome(here) == ([], {"a": "ok", "b": "ok"})
    assert len(asked) == 3
    write(here, app("b", definition("properties: {size: {type: integer, maximum: 4}}")))
    assert outcome(here) == (["error object-refused a/0.json"], {"a": "fails", "b": "ok"})
    assert len(asked) == 5


def test_a_cluster_knows_nothing_of_another(asked, here):
    shop = thing("v1", "Namespace", name="shop", labels=BASELINE)
    files = app("setup", SIZE, shop) | app("near", pool("size: 10"), PRIVILEGED)
    write(here, files | app("far", pool("size: 10"), PRIVILEGED, cluster="https://far.example.com"))
    found, sync = outcome(here)
    assert found == ["error object-refused near/0.json", "warning admission-denies near/1.json"]
    assert sync == {"setup": "ok", "near": "fails", "far": "ok"}


def test_a_hook_whose_pod_is_denied_never_ends(asked, here):
    hook = job("securityContext: {privileged: true}", annotations={"argocd.argoproj.io/hook": "PreSync"})
    managed = {"syncOptions": ["CreateNamespace=true"], "managedNamespaceMetadata": {"labels": BASELINE}}
    write(here, app("a", hook, thing("v1", "ConfigMap"), syncPolicy=managed))
    assert outcome(here) == (["error admission-denies a/0.json"], {"a": "fails"})


@pytest.mark.parametrize(
    ("exception", "severity"), [("", "error"), (" || request.userInfo.username == 'a'", "warning")]
)
def test_a_policy_of_another_application_applies(asked, here, exception, severity):
    rules = policy(f"object.spec.replicas < 3{exception}")
    write(here, app("rules", *rules) | app("a", deployment(spec="replicas: 5")))
    assert outcome(here)[0] == [f"{severity} admission-denies a/0.json"]


def test_the_config_names_a_folder_of_crds(asked, here):
    files = {".preflight.toml": 'crds = "cluster"\n', "cluster/pools.json": json.dumps(SIZE)}
    write(here, files | app("a", pool("size: 10")))
    assert outcome(here)[0] == ["error object-refused a/0.json"]
    for folder in ("absent", "..", "cluster/pools.json"):
        code, _, complaint = run(write(here, {".preflight.toml": f'crds = "{folder}"\n'}))
        assert code == 2 and folder in complaint


def test_argos_own_crd_counts_wherever_it_is(asked, here):
    crd = definition("properties: {sourceRepos: {type: array, items: {type: string}}}")
    crd["metadata"]["name"] = "appprojects.argoproj.io"
    crd["spec"] |= {"group": "argoproj.io", "names": {"kind": "AppProject", "plural": "appprojects"}}
    project = thing("argoproj.io/v1", "AppProject", "spec: {sourceRepos: a}")
    write(here, app("a", project) | {"install/crd.json": json.dumps(crd)})
    assert outcome(here)[0] == ["error object-refused a/0.json"]


FLOW_SCHEMA = thing("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema")
BUDGET = thing("policy/v1beta1", "PodDisruptionBudget")
NEW_FIELD = deployment(pod="teleport: true")


@pytest.mark.parametrize(
    ("body", "flags", "expected"),
    [
        (BUDGET, [], "error api-not-served"),
        (BUDGET, ["--kube-version", "1.24"], None),
        (FLOW_SCHEMA, [], "warning api-not-served"),
        (FLOW_SCHEMA, ["--kube-version", "1.31"], None),
        (FLOW_SCHEMA, ["--kube-version", "1.32"], "error api-not-served"),
        (thing("v1", "Deployment"), [], "error api-not-served"),
        (thing("storage.k8s.io/v1alpha1", "Teleporter"), [], None),
        (thing("storage.k8s.io/v1", "Teleporter"), ["--kube-version", "1.99"], None),
        (NEW_FIELD, [], "error object-refused"),
        (NEW_FIELD, ["--kube-version", "1.99"], "warning object-refused"),
    ],
)
def test_what_may_differ_on_the_real_cluster_is_no_error(asked, here, body, flags, expected):
    write(here, app("a", body, options=["ServerSideApply=true"]))
    found, sync = outcome(here, *flags)
    assert found == ([f"{expected} a/0.json"] if expected else [])
    assert sync == {"a": "fails" if "error" in str(expected) else "ok"}


@pytest.mark.parametrize(
    ("body", "severity", "sync"),
    [
        (thing("apps/v1", "Deployment", "spec: {replicas: 3}", namespace="kube-system"), "warning", "ok"),
        (thing("storage.k8s.io/v1", "StorageClass", annotations={"default": "no"}), "warning", "ok"),
        (thing("apps/v1", "Deployment", "spec: {replicas: 3}"), "warning", "fails"),
        (thing("rbac.authorization.k8s.io/v1", "RoleBinding"), "error", "fails"),
    ],
)
def test_a_manifest_may_only_add_to_an_object_that_git_lacks(asked, here, body, severity, sync):
    found, verdicts = outcome(write(here, app("a", body, options=["ServerSideApply=true"])))
    assert ({one for one in found if "object-refused" in one}, verdicts) == (
        {f"{severity} object-refused a/0.json"},
        {"a": sync},
    )


def test_an_ignored_field_is_not_reported(asked, here):
    ignore = [{"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/template/spec/teleport"]}]
    assert outcome(write(here, app("a", NEW_FIELD)))[0] == ["warning field-dropped a/0.json"]
    assert outcome(write(here, app("a", NEW_FIELD, ignoreDifferences=ignore)))[0] == []


def test_a_fault_that_an_earlier_rule_finds_is_one_finding_with_the_servers_words(asked, here):
    body = deployment()
    body["spec"]["template"]["metadata"]["annotations"] = {"scrape": True}
    (finding,) = run(write(here, app("a", body)), "--format", "json").json["findings"]
    assert finding["rule"] == "sync-fails" and "cannot unmarshal bool" in finding["tool_error"]


def test_a_failure_of_the_base_is_old_and_the_rest_is_not_asked(asked, here):
    broken = deployment("imagePullPolicy: Sometimes")
    before = app("a", broken, thing("v1", "ConfigMap", name="mine")) | app("b", job(name="other"))
    after = app("a", broken, thing("v1", "ConfigMap", "data: {a: b}", name="mine"))
    assert change(here, before, after) == ([], {"a": "fails"})
    assert set(asked) == {"web", "mine"}


def test_a_change_that_alters_no_object_asks_nothing(asked, here):
    files = app("a", job())
    assert change(here, files, {"a/0.json": files["a/0.json"] + "\n"}) == ([], {"a": None})
    assert asked == []


def test_a_change_meets_the_crd_and_the_namespace_of_untouched_applications(asked, here):
    others = app("crds", SIZE) | app("spaces", thing("v1", "Namespace", name="shop", labels=BASELINE))
    before, after = app("a", pool("size: 1"), deployment()), app("a", pool("size: 10"), PRIVILEGED)
    expected = ["error object-refused a/0.json", "warning admission-denies a/1.json"]
    assert change(here, before | others, after) == (expected, {"a": "fails"})


def test_a_tighter_crd_warns_of_an_object_that_is_live(asked, here):
    tighter = app("crds", definition("properties: {size: {type: integer, maximum: 4}}"))
    found, sync = change(here, app("crds", SIZE) | app("a", pool("size: 5")), tighter)
    assert (found, sync) == (["warning object-refused a/0.json"], {"a": "ok", "crds": "ok"})


def test_replace_is_sent_for_an_object_that_has_not_changed(asked, here):
    before, after = (
        app("a", job(), thing("v1", "ConfigMap", data), options=["Replace=true"]) for data in ("", "data: {a: b}")
    )
    assert change(here, before, after) == (["error field-immutable a/0.json"], {"a": "fails"})


def test_with_no_server_the_sync_is_unchecked_and_the_controllers_rules_run(helm_on_path, here):
    write(here, app("a", job(), options=["Prunelast=true"]))
    found, sync = outcome(here)
    assert (found, sync) == (["warning sync-option-ignored apps/a.json"], {"a": "unchecked"})
    assert [run(here, *flags).code for flags in ([], ["--strict"], ["--strict", "--stage", "render"])] == [0, 1, 0]


def test_a_server_that_does_not_start_leaves_the_sync_unchecked(programs_at_hand, here):
    script = '#!/bin/sh\n[ "$1" = --version ] && echo Kubernetes v1.34.0 && exit\necho no room >&2\nexit 1\n'
    broken = write(here, app("a", job()) | {"bin/kube-apiserver": script}).absolute() / "bin/kube-apiserver"
    broken.chmod(0o755)
    (application,) = run(here, "--format", "json", "--kube-apiserver", broken).json["applications"]
    assert (application["status"], application["sync"]) == ("ok", "unchecked")
    assert application["reason"] == "kube-apiserver did not start: no room"


def test_bisect_takes_a_failed_sync_as_its_judge(asked, here):
    write(here, chart(TEMPLATE, VALUES) | app("web", path="chart"))
    words = ["bisect", "chart/values.yaml", "--app", "apps/web.json", "--offline", "--repo-url", REPO_URL]
    found = preflight(*words, "--format", "json")
    assert (found.code, found.json["verdict"], found.json["lines"]) == (1, "argocd-only", [6])
    assert "quantities must match" in found.json["argocd_error"]
    assert preflight(*words, "--stage", "render").code == 0


def test_a_stored_version_is_to_be_kept_and_migrated(asked, here):
    GitRepository(here.absolute()).commit(app("a", definition("")))
    write(here, app("a", definition("", versions=("v2",))))
    (finding,) = run(here, "--format", "json", "--since", "HEAD").json["findings"]
    assert "storage: false" in finding["fix"] and "Replace" not in finding["fix"]
    assert outcome(write(here, app("a", definition("", versions=("v2", "v1")))), "--since", "HEAD") == ([], {"a": "ok"})


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        (deployment("image: 'web:1 '"), "warning"),
        (deployment(pod='initContainers: [{name: a, image: "a:1\\n"}]'), "warning"),
        (deployment(pod="nodeName: a, schedulingGates: [{name: a}]"), "warning"),
        (job("image: 'web:1 '", annotations={"argocd.argoproj.io/hook": "PreSync"}), "error"),
        (deployment("image: 'web:1 '", spec="replicas: 0"), None),
        (deployment("image: ' '", annotations={"image.openshift.io/triggers": "[]"}), None),
        (deployment("ports: [{containerPort: 80}]", "hostNetwork: true"), None),
        (deployment("volumeMounts: [{name: web, mountPath: /a}]", kind="StatefulSet", spec=CLAIMS), None),
    ],
)
def test_a_pod_that_is_invalid_though_its_workload_is_not(asked, here, body, severity):
    found, sync = outcome(write(here, app("a", body)))
    assert found == ([f"{severity} object-refused a/0.json"] if severity else [])
    assert sync == {"a": "fails" if severity == "error" else "ok"}


def test_a_changed_node_port_meets_that_of_an_untouched_application(asked, here):
    def service(name, port):
        return thing("v1", "Service", f"spec: {{type: NodePort, ports: [{{port: 80, nodePort: {port}}}]}}", name=name)

    before = app("a", service("a", 30081)) | app("b", service("b", 30080))
    found, sync = change(here, before, app("a", service("a", 30080)))
    assert (found, sync["a"]) == (["warning objects-collide a/0.json"], "fails")


def budget(least, **metadata):
    return thing("policy/v1", "PodDisruptionBudget", f"spec: {{minAvailable: {least}}}", **metadata)


PASTED = {"resourceVersion": "7"}
REPLACED = {"argocd.argoproj.io/sync-options": "Replace=true"}


@pytest.mark.parametrize(
    ("before", "after", "severity"),
    [
        ([budget(1, **PASTED)], [budget(2, **PASTED)], "error"),
        ([budget(1, **PASTED)], [budget(1, **PASTED), job()], "error"),
        ([budget(1, **PASTED)], [budget(1)], "warning"),
        ([budget(1)], [budget(2, **PASTED)], "warning"),
        ([budget(1, **PASTED)], [budget(1, annotations=REPLACED)], None),
        ([thing("v1", "ConfigMap", **PASTED)], [thing("v1", "ConfigMap")], None),
    ],
)
def test_a_resource_version_that_is_pasted_meets_the_live_object(asked, here, before, after, severity):
    expected = ([f"{severity} metadata-pasted a/0.json"], {"a": "fails"}) if severity else ([], {"a": "ok"})
    assert change(here, app("a", *before), app("a", *after)) == expected
