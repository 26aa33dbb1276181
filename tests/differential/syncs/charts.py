"""The objects of charts, which generated commits start from."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tests.harness.cases import documents
from tests.harness.helm import Helm

Object = dict[str, Any]
CRD = "CustomResourceDefinition"
POD_OWNERS = ("Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob")
ROLES = ("Role", "ClusterRole")
BINDINGS = ("RoleBinding", "ClusterRoleBinding")
CLUSTER_SCOPED = ("ClusterRole", "ClusterRoleBinding", "IngressClass", "StorageClass", "PriorityClass")
# Webhooks, APIServices and admission policies are missing, since they would reach into other Applications.
_BUILT_IN = (
    *POD_OWNERS, *ROLES, *BINDINGS, *CLUSTER_SCOPED, "Service", "ServiceAccount", "ConfigMap", "Secret", "Ingress",
    "PersistentVolumeClaim", "NetworkPolicy", "PodDisruptionBudget", "HorizontalPodAutoscaler",
)  # fmt: skip
# Hooks and waves wait for Pods, which is not what a run is about.
_ORDERING = ("helm.sh/", "argocd.argoproj.io/")
_FLAGS = ("--skip-tests", "--include-crds", "--kube-version=1.34", "--api-versions=monitoring.coreos.com/v1")
_OWN_CHART = Path(__file__).with_name("chart")


def charts_at_hand(helm: Helm, scratch: Path) -> list[list[Object]]:
    """The chart that `helm create` writes, and the project's own."""
    helm.run(["create", "web"], scratch).check_returncode()
    everything = ["--set", "ingress.enabled=true,autoscaling.enabled=true"]
    return _usable([_render(helm, scratch / "web", everything), _render(helm, _OWN_CHART, [])])


def charts_under(helm: Helm, folders: Sequence[Path], store: Path) -> list[list[Object]]:
    """Each chart that renders as it stands: with its own values, and with each file in its ci/ folder.

    Some print random values, so only what is kept in `store` makes the same pairs again.
    """
    kept = store / f"charts-{'+'.join(folder.resolve().name for folder in folders)}.json"
    if not kept.exists():
        charts = [file.parent for folder in folders for file in sorted(folder.resolve().rglob("Chart.yaml"))]
        usable = _usable([_render(helm, chart, options) for chart in charts for options in _ways_to_render(chart)])
        store.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(usable), encoding="utf-8")
    return json.loads(kept.read_bytes())


def defines(definition: Object, item: Object) -> bool:
    spec = definition["spec"]
    return (spec["group"], spec["names"]["kind"]) == (item["apiVersion"].partition("/")[0], item["kind"])


def _ways_to_render(chart: Path) -> Iterator[list[str]]:
    yield []
    yield from (["--values", str(file)] for file in sorted(chart.glob("ci/*.yaml")))


def _render(helm: Helm, chart: Path, options: list[str]) -> list[Object]:
    done = helm.run(["template", "demo", ".", *_FLAGS, *options], chart)
    found = [] if done.returncode else documents(done.stdout.encode())
    return [item for item in found if "kind" in item and item.get("metadata", {}).get("name")]


def _usable(charts: list[list[Object]]) -> list[list[Object]]:
    """Built-in objects, and custom resources with their CRD, from whichever chart holds that."""
    definitions = {item["metadata"]["name"]: item for chart in charts for item in chart if item["kind"] == CRD}
    usable = []
    for chart in charts:
        needed = [crd for crd in definitions.values() if any(defines(crd, item) for item in chart)]
        kept = [item for item in chart if item["kind"] in _BUILT_IN or any(defines(crd, item) for crd in needed)]
        usable += [list(map(_independent, kept + needed))] if kept else []
    return usable


def _independent(item: Object) -> Object:
    """Without what would make it wait, or clash with a copy of itself in another namespace."""
    if annotations := item["metadata"].get("annotations"):
        item["metadata"]["annotations"] = {k: v for k, v in annotations.items() if not k.startswith(_ORDERING)}
    item.pop("globalDefault", None)
    if item["kind"] == "Service":
        if item["spec"].get("clusterIP") != "None":
            item["spec"].pop("clusterIP", None)
        for port in item["spec"].get("ports") or ():
            port.pop("nodePort", None)
    return item
