"""Objects that the API server objects to, and that a real cluster syncs all the same."""

import pytest

from tests.sync.repositories import app, judge, manifest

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
