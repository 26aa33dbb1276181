"""Faults that one sync does not show, on the real controllers: they need time, a second sync or another writer."""

import base64
import shutil
import tempfile
from pathlib import Path

import pytest

from preflight.argocd.releases import DEFAULT
from tests.builders import application_set, config_map, manifest, stream, write
from tests.cluster.application_controller import on_cluster
from tests.cluster.controller import ARGO, CORE, controller, reconcile
from tests.cluster.sync_cases import SYNC_CASES, summary
from tests.harness.cases import CASES, documents
from tests.harness.processes import wait_for
from tests.sync.windows import ALWAYS_OPEN, WINDOWS

pytestmark = pytest.mark.real
SHOP = "/api/v1/namespaces/shop"


def commit_of(case):
    return SYNC_CASES / case / "after"


def text_of(case, path):
    return (commit_of(case) / path).read_text()


def push(cluster, folder, files):
    """Commits a folder with some files replaced, and gives its Application."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = write(shutil.copytree(folder, Path(scratch, "copy")), files)
        cluster.push(copy)
        return documents((copy / "app.yaml").read_bytes())[0]


def deploy(cluster, folder, files=None):
    declared = push(cluster, folder, files or {})
    assert cluster.declare(declared) is None
    cluster.sync([declared["metadata"]["name"]])


def out_of_sync(cluster):
    return summary(cluster.look(["shop"])["shop"], cluster.revision).get("out_of_sync", [])


def after_the_ttl(cluster):
    deploy(cluster, commit_of("job-deleted-after-ttl"))

    def is_gone():
        cluster.sync([])
        return not cluster.api.items("/apis/batch/v1/jobs")

    wait_for(is_gone, "the Job to go")
    return out_of_sync(cluster)


def after_aggregation(cluster):
    selector = "aggregationRule: {clusterRoleSelectors: [{matchLabels: {example.com/part-of-shop: 'true'}}]}"
    rules = {"null": "rules:", "own": "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]", "none": ""}
    roles = (
        manifest("ClusterRole", f"rules-{name}", selector, text, api="rbac.authorization.k8s.io/v1")
        for name, text in rules.items()
    )
    deploy(cluster, commit_of("aggregated-role-has-rules"), {"web/more.yaml": stream(*roles)})
    return out_of_sync(cluster)


def after_injection(cluster):
    written = text_of("ca-bundle-placeholder", "web/webhook.yaml")
    bundles = {"empty": 'caBundle: ""', "null": "caBundle:", "none": ""}
    more = (
        written.replace("  name: shop", f"  name: ca-{name}").replace("caBundle: Cg==", text)
        for name, text in bundles.items()
    )
    deploy(cluster, commit_of("ca-bundle-placeholder"), {"web/more.yaml": stream(*more)})
    path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
    for live in cluster.api.items(path):
        live["webhooks"][0]["clientConfig"]["caBundle"] = base64.b64encode(b"injected").decode()
        assert cluster.api.request("PUT", f"{path}/{live['metadata']['name']}", live).ok
    return out_of_sync(cluster)


def namespace_labels(cluster):
    case, seen = "namespace-metadata-overwritten", {}
    plain = text_of(case, "app.yaml")
    variants = {
        "with a manifest": {},
        "with a manifest, server-side": {"app.yaml": plain.replace("=true", "=true\n      - ServerSideApply=true")},
        "not created": {
            "app.yaml": plain.replace("CreateNamespace=true", "PruneLast=true"),
            "web/namespace.yaml": None,
        },
        "alone": {"web/namespace.yaml": None},
    }
    for name, files in variants.items():
        if name == "not created":
            cluster.api.create("/api/v1/namespaces", {"metadata": {"name": "shop"}})
        deploy(cluster, commit_of(case), files)
        seen[name] = cluster.api.request("GET", SHOP).json()["metadata"]["labels"].get("team")
        cluster.wipe()
    return seen


def claim_is_the_same(cluster):
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "hostPath": {"path": "/srv"}}
    uids = []
    for name in ("first", "second"):
        cluster.api.create("/api/v1/persistentvolumes", {"metadata": {"name": name}, "spec": spec})
        deploy(cluster, commit_of("claim-is-a-hook"), {"web/settings.yaml": config_map(data=f"commit: {name}")})
        uids.append(cluster.api.request("GET", f"{SHOP}/persistentvolumeclaims/data").json()["metadata"]["uid"])
    return uids[0] == uids[1]


def after_a_change_to_the_base(cluster):
    case, seen = CASES / "generate-paths-leave-out-base", {}
    # For a repository with no type, 3.4.3 compares no paths.
    cluster.api.patch(f"{CORE}/secrets/deploy", {"stringData": {"type": "git"}})
    for paths in (".", ".;/base"):
        files = {"app.yaml": (case / "app.yaml").read_text().replace("paths: .", f"paths: {paths}")}
        deploy(cluster, case, files)
        push(cluster, case, files | {"base/settings.yaml": config_map("settings", "colour: red")})
        cluster.refresh(["shop"], "normal")
        status = cluster.refresh(["shop"], "normal")["shop"]["status"]["sync"]
        colour = cluster.api.request("GET", f"{SHOP}/configmaps/settings").json()["data"]["colour"]
        seen[paths] = status["revision"] == cluster.revision, status["status"], colour
        cluster.wipe()
    return seen


def windows_that_block(cluster):
    cluster.push(commit_of("sync-window-unreadable"))
    [project], [declared] = (
        documents(text_of("sync-window-unreadable", name).encode()) for name in ("project.yaml", "app.yaml")
    )
    names = [f"window-{number}" for number in range(len(WINDOWS))]
    for name, (changes, _) in zip(names, WINDOWS, strict=True):
        project["metadata"]["name"], project["spec"]["syncWindows"] = name, [ALWAYS_OPEN | changes]
        assert cluster.declare(project) is None
    for name in names:
        declared["metadata"]["name"] = declared["spec"]["project"] = declared["spec"]["destination"]["namespace"] = name
        assert cluster.declare(declared) is None
    cluster.sync(names)
    return [one["status"]["sync"]["status"] != "Synced" for one in cluster.look(names).values()]


def status_with_settings(cluster, text):
    deploy(cluster, commit_of("settings-without-label"), {"argocd/settings.yaml": text})
    return cluster.look(["argocd"])["argocd"]["status"]["sync"]["status"]


def with_an_unknown_customization(cluster):
    label = "labels: {app.kubernetes.io/part-of: argocd}"
    return status_with_settings(
        cluster, config_map("argocd-cm", "resource.customizations.ignoreDifference.all: '{}'", label)
    )


def without_the_label(cluster):
    return status_with_settings(cluster, text_of("settings-without-label", "argocd/settings.yaml"))


EXPECTED = {
    after_the_ttl: ["Job/migrate"],
    after_aggregation: [f"ClusterRole/{name}" for name in ("rules-null", "rules-own", "shop")],
    after_injection: [f"ValidatingWebhookConfiguration/{name}" for name in ("ca-empty", "ca-null", "shop")],
    namespace_labels: {
        "with a manifest": None,
        "with a manifest, server-side": None,
        "not created": None,
        "alone": "shop",
    },
    claim_is_the_same: False,
    after_a_change_to_the_base: {".": (True, "Synced", "blue"), ".;/base": (True, "Synced", "red")},
    windows_that_block: [blocks for _, blocks in WINDOWS],
    with_an_unknown_customization: "Unknown",
    without_the_label: "Unknown",
}


def observe_each(cluster, observers):
    seen = {}
    for observe in observers:
        seen[observe.__name__] = observe(cluster)
        cluster.wipe()
    return seen


def test_the_application_controller():
    seen = on_cluster(observe_each, list(EXPECTED), version=DEFAULT)
    assert seen == {observe.__name__: expected for observe, expected in EXPECTED.items()}


def test_an_application_that_moves_to_another_set_is_deleted(repo_server):
    def fleet(name, *names):
        generator = {"list": {"elements": [{"name": one} for one in names]}}
        return documents(application_set(name, generator, "{{name}}", path="web").encode())[0]

    with controller(repo_server(DEFAULT)) as api:
        reconcile(api, [fleet("old", "shop", "other")])
        error, made = reconcile(api, [fleet("new", "shop")])["new"]
        assert ("already owned by another ApplicationSet" in error, made) == (True, [])
        api.patch(f"{ARGO}/applicationsets/old", {"spec": fleet("old", "other")["spec"]})
        wait_for(
            lambda: "deletionTimestamp" in api.request("GET", f"{ARGO}/applications/shop").json()["metadata"],
            "the deletion",
        )


def test_a_rolling_sync_leaves_out_what_no_step_selects(repo_server):
    [declared] = documents((CASES / "appset-step-selects-nothing" / "app.yaml").read_bytes())
    with controller(repo_server(DEFAULT), "--enable-progressive-syncs") as api:
        _, applications = reconcile(api, [declared])["shop"]
        for one in applications:
            api.patch(f"{ARGO}/applications/{one['metadata']['name']}", {"status": {"sync": {"status": "OutOfSync"}}})
        path = f"{ARGO}/applicationsets/shop"
        steps = wait_for(lambda: api.request("GET", path).json()["status"].get("applicationStatus"), "the steps")
    assert {one["application"]: one["step"] for one in steps} == {
        "shop-dev": "1",
        "shop-prod-east": "-1",
    }
    assert [one["spec"]["syncPolicy"]["automated"] for one in applications] == [{"enabled": False}] * 2
