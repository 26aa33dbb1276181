"""Changes whose effect is not what their fields suggest."""

import pytest

from tests.builders import PRUNES, REPO_URL, application, argo, manifest
from tests.command import preflight
from tests.diff.repositories import CHART

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("helm_on_path")]

VALUES = "chart/values.yaml"
SHOP = {"shop.yaml": application("path: chart", name="shop", spec=PRUNES)}
OVERLAY = {"shop.yaml": application("path: env", name="shop", spec=PRUNES), "env/a.yaml": manifest("ConfigMap", "a")}
KSOPS = OVERLAY | {
    "env/kustomization.yaml": "resources: [a.yaml]\ngenerators: [ksops.yaml]\n",
    "env/ksops.yaml": manifest("ksops", "keys", "files: [../vault/keys.enc]", api="viaduct.ai/v1"),
    "vault/keys.enc": "ENC[abc]\n",
}


@pytest.mark.parametrize(
    "change", [{"vault/keys.enc": "ENC[def]\n"}, {"env/kustomization.yaml": "resources: [a.yaml]\n"}], ids=list
)
def test_a_change_that_reaches_a_generator_is_unchecked(repository, change):
    shop = repository.start(KSOPS).write(change).applications()["shop"]
    assert (shop["change"], "ksops generator" in shop["reason"]) == ("unchecked", True)
    assert repository.run("--exit-code").code == 1


def test_the_objects_beside_a_generator_are_compared(repository):
    shop = repository.start(KSOPS).replace("env/a.yaml", "name: a", "name: b").applications()["shop"]
    assert (shop["change"], shop["reason"], len(shop["objects"])) == ("changed", None, 2)
    report = repository.write({"vault/keys.enc": "ENC[def]\n"}).report()
    assert ("unchecked: shop" in report, "ConfigMap b" in report) == (True, True)
    assert "lacks the objects of a generator" in preflight("render", "--all", "--offline").err


@pytest.mark.parametrize(
    ("option", "said", "unsaid"),
    [("", "All pods stop on merge", "Folded"), ("RespectIgnoreDifferences=true", "Pods are replaced", "spec.replicas")],
)
def test_an_ignored_field_goes_with_the_sync_that_another_starts(repository, option, said, unsaid):
    spec = f"syncPolicy: {{automated: {{}}, syncOptions: [{option}]}}\n"
    spec += "ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]"
    repository.start(CHART, {"shop.yaml": application("path: chart", name="shop", spec=spec)})
    report = repository.write({VALUES: "replicas: 0\ntag: v2\n"}).report()
    assert (said in report, unsaid in report) == (True, False), report


def test_a_generated_config_map_is_compared_by_line(repository):
    generator = (
        "resources: [a.yaml]\nconfigMapGenerator: [{name: one, files: [one.conf]}, {name: two, files: [two.conf]}]\n"
    )
    text = "".join(f"key{number} = 1\n" for number in range(200))
    repository.start(OVERLAY, {"env/kustomization.yaml": generator, "env/one.conf": text, "env/two.conf": text})
    repository.replace("env/one.conf", "key150 = 1", "key150 = 2").replace("env/two.conf", "key7 = 1", "key7 = 3")
    report = repository.report()
    assert [line.split() for line in report.splitlines() if line.lstrip()[:2] in ("+ ", "- ")] == [
        [sign, key, "=", value]
        for key, new in (("key150", "2"), ("key7", "3"))
        for sign, value in (("-", "1"), ("+", new))
    ]
    assert ("env/one.conf:151" in report, "deleted" in report) == (True, False)
    changes = sorted(item["change"] for item in repository.applications()["shop"]["objects"])
    assert changes == ["added", "added", "removed", "removed"]


def test_a_generated_secret_shows_only_which_key_changed(repository):
    generator = "secretGenerator: [{name: keys, envs: [keys.env]}]\n"
    repository.start(OVERLAY, {"env/kustomization.yaml": generator, "env/keys.env": "TOKEN=first-value\n"})
    repository.replace("env/keys.env", "first", "second")
    for report in map(repository.report, ("text", "markdown", "html")):
        assert "data.TOKEN" in report
        assert not any(word in report for word in ("-value", "c2Vjb25k", "Zmlyc3Q"))


def test_a_new_image_in_an_object_with_a_random_name(repository):
    pod = "spec: {template: {spec: {containers: [{name: a, image: 'migrate:{{ .Values.tag }}'}]}}}"
    job = manifest("Job", "run-{{ randAlpha 12 | lower }}", pod, api="batch/v1", metadata="labels: {id: {{ uuidv4 }}}")
    repository.start(CHART, SHOP, {"chart/templates/deployment.yaml": job})
    assert "Job" not in repository.replace(VALUES, "unused: 2", "unused: 3").report()
    report = repository.write({VALUES: CHART[VALUES].replace("v1", "v2")}).report()
    assert ("new image: Job run-" in report, f"{VALUES}:2" in report, "labels" in report) == (True, True, False)


def test_a_build_that_fails_is_placed_where_the_check_places_it(repository):
    base = {"base/kustomization.yaml": "resources:\n- a.yaml\n", "base/a.yaml": manifest("ConfigMap", "a")}
    repository.start(OVERLAY, base, {"env/kustomization.yaml": "resources: [../base]\n"})
    repository.write({"base/kustomization.yaml": base["base/kustomization.yaml"] + "patches:\n- path: gone.yaml\n"})
    assert "at base/kustomization.yaml:4" in repository.applications()["shop"]["reason"]


def test_another_destination_is_said_though_the_objects_are_the_same(repository):
    report = repository.start(CHART, SHOP).replace("shop.yaml", "kubernetes.default.svc", "prod.example.com").report()
    assert ("left behind: Application shop" in report, "its objects also stay in the old one" in report) == (True, True)


@pytest.mark.parametrize(
    ("setting", "is_updated"),
    [
        ({}, True),
        ({"syncPolicy": {"applicationsSync": "create-update"}}, True),
        ({"syncPolicy": {"applicationsSync": "create-only"}}, False),
        ({"ignoreApplicationDifferences": [{"jsonPointers": ["/spec/source/helm"]}]}, False),
        ({"ignoreApplicationDifferences": [{"name": "other", "jsonPointers": ["/spec/source/helm"]}]}, True),
        ({"ignoreApplicationDifferences": [{"jsonPointers": ["/spec/syncPolicy"]}]}, True),
    ],
)
def test_an_applicationset_may_not_pass_a_change_on(repository, setting, is_updated):
    source = {"repoURL": REPO_URL, "path": "chart", "helm": {"parameters": [{"name": "tag", "value": "{{tag}}"}]}}
    spec = {"project": "default", "destination": {"name": "in-cluster"}, "syncPolicy": {"automated": {}}}
    template = {"metadata": {"name": "shop"}, "spec": spec | {"source": source}}
    generators = [{"list": {"elements": [{"tag": "v7"}]}}]
    made = argo("ApplicationSet", "shops", setting | {"generators": generators, "template": template})
    report = repository.start(CHART, {"set.yaml": made}).replace("set.yaml", "v7", "v8").report()
    assert ("replaced on merge" in report, "only once somebody updates" in report) == (is_updated, not is_updated)
