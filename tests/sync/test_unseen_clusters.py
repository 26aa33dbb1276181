"""What the API server's answers are worth where the repository does not show the whole cluster."""

import pytest

from tests.builders import chart, write_marked
from tests.servers.content import GitRepository
from tests.sync.repositories import WEB, app, argo, check, judge, manifest, secret

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("programs_at_hand")]

SIZE = manifest("PersistentVolumeClaim", "data", "spec: {resources: {requests: {storage: 2Gi}}} #<")
MOUNTS = "spec: {containers: [{name: a, image: a}], volumes: [{name: a, persistentVolumeClaim: {claimName: data}}]}"
VERSION = "{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}"


def test_a_claim_with_only_a_size_may_be_one_that_an_operator_made(tmp_path):
    files = {
        "app.yaml": app() + app("mounted", path="mounted", to="kube-public"),
        "web/claim.yaml": SIZE,
        "mounted/all.yaml": SIZE + manifest("Pod", "web", MOUNTS),
    }
    findings, _ = judge(tmp_path, files, "object-refused")
    assert {one["application"]: one["severity"] for one in findings} == {"shop": "warning", "mounted": "error"}


@pytest.mark.parametrize(("release", "mark"), [("2.14", ""), ("3.0", " #<")])
def test_preserve_unknown_fields_is_compared_from_3_0_on(release, mark, tmp_path):
    spec = "group: example.com", "scope: Cluster", "names: {kind: Feed, plural: feeds}", f"versions: [{VERSION}]"
    lines = (f"  {line}" for line in (*spec, f"preserveUnknownFields: false{mark}"))
    crd = manifest("CustomResourceDefinition", "feeds.example.com", "spec:", *lines, api="apiextensions.k8s.io/v1")
    _, result = judge(tmp_path, {"app.yaml": app(), "web/crd.yaml": crd}, "field-dropped", "--argocd", release)
    assert [one["sync"] for one in result["applications"]] == ["ok"]


def fleet(path, to="default"):
    template = app(f"'{path}-{{{{name}}}}'", path=path, cluster="server: '{{server}}'", to=to)
    lines = (f"  {line}" for line in template.partition("kind: Application\n")[2].splitlines())
    return argo(
        "ApplicationSet", path, "generators: [{clusters: {selector: {matchLabels: {a: b}}}}]", "template:", *lines
    )


def test_objects_for_clusters_that_are_out_of_sight_are_still_sent(tmp_path):
    long_name = manifest("Service", "{{ .Release.Name }}-" + "x" * 52, "spec: {ports: [{port: 80}]}")
    files = chart(long_name) | {
        "sets.yaml": fleet("web") + fleet("chart") + fleet("tenant", to="'{{name}}'"),
        "web/service.yaml": manifest("Service", "web", "spec: {ports: [{port: 80000}]} #<"),
        "tenant/settings.yaml": manifest("ConfigMap", "settings"),
    }
    _, result = judge(tmp_path, files, "object-refused")
    verdicts = {one["name"].partition("-")[0]: (one["status"], one["sync"]) for one in result["applications"]}
    assert verdicts == {"web": ("unchecked", "fails")} | dict.fromkeys(("chart", "tenant"), ("unchecked", "unchecked"))


@pytest.mark.parametrize(("changed", "expected"), [("data: {a: east}", []), ("data: {a: b}", ["field-immutable"])])
def test_each_unseen_cluster_is_compared_with_its_own_past(changed, expected, tmp_path):
    def frozen(data):
        return manifest("ConfigMap", "settings", "immutable: true", data)

    repository = GitRepository(tmp_path)
    files = {f"{name}/all.yaml": frozen(f"data: {{a: {name}}}") for name in ("east", "west")}
    repository.commit(files | {"sets.yaml": fleet("east") + fleet("west")})
    repository.commit({"east/all.yaml": frozen(changed) + manifest("ConfigMap", "more")})
    assert [one["rule"] for one in check(tmp_path, "--since", "HEAD~")["findings"]] == expected


@pytest.mark.parametrize(("group", "severity"), [("route.openshift.io", "warning"), ("example.com", "error")])
def test_a_chart_may_leave_a_field_out_on_openshift(group, severity, tmp_path):
    pod = manifest("Pod", "web", "spec: {containers: [{name: a, image: a, securityContext: {fsGroup: 1}}]} #<")
    files = chart(pod) | {
        "app.yaml": app() + app("pod", "syncPolicy: {syncOptions: [ServerSideApply=true]}", path="chart"),
        "web/route.yaml": manifest("Route", "web", api=f"{group}/v1"),
    }
    [finding], _ = judge(tmp_path, files, "object-refused")
    assert (finding["severity"], "api-versions" in finding["message"]) == (severity, severity == "warning")


def test_a_merge_may_name_clusters_of_other_environments(tmp_path):
    entries = "      - list:\n          elements:\n            - {name: edge}\n            - {name: far}"
    merge = f"generators:\n  - merge:\n      mergeKeys: [name]\n      generators:\n      - clusters: {{}}\n{entries}"
    template = "  template:" + fleet("web").partition("  template:")[2]
    files = {
        "set.yaml": argo("ApplicationSet", "web", merge) + template,
        "clusters.yaml": secret("cluster", "name: edge, server: 'https://edge.example.com'"),
    }
    write_marked(tmp_path, WEB | files)
    found = check(tmp_path, "--stage", "render")["findings"]
    assert [(one["rule"], one["severity"]) for one in found] == [("applicationset-no-match", "note")]
