"""Faults planted in public charts, beside the real controller. It is not in tests/, because it fetches them."""

import json
import shutil
from typing import NamedTuple

import pytest

from benchmarks.charts import FLUENT_BIT, NODE_EXPORTER, PUSHGATEWAY
from tests.builders import application, write, write_marked
from tests.charts.samples import CLAIM, LARGE_CRD
from tests.cluster.sync_cases import observe
from tests.command import report
from tests.servers.content import GitRepository

pytestmark = pytest.mark.real
SERVICE, TYPE = "templates/service.yaml", "  type: {{ .Values.service.type }}\n"
ADDED = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: planted\n"
SELECTOR = 'electorLabels" -}}\n'


class Fault(NamedTuple):
    finding: str
    path: str
    old: str | None
    """None for a file that is written whole."""
    new: str
    """The line to blame ends in `#<`."""
    real: str
    """Words of what the controller reports."""
    base: str | None = None
    """For an upgrade: what the file held before, or "" if that is what the chart has."""


FAULTS = {
    "syntax": Fault("error render-fails", SERVICE, TYPE, "  type: {{ nope 1 }} #<\n", "not defined"),
    "yaml": Fault("error render-fails", SERVICE, TYPE, f"{TYPE}  a: b: c #<\n", "mapping values are not allowed"),
    "ci": Fault("error render-fails", "ci/a-values.yaml", None, "image:\n  tag: a\nservice: 1 #<\n", "can't evaluate"),
    "output": Fault(
        "error output-rejected",
        "ci/a-values.yaml",
        None,
        "serviceAccount:\n  annotations:\n    port: 9090 #<\n",
        "contains non-string value",
    ),
    "quantity": Fault(
        "error object-refused",
        "values.yaml",
        "\nresources: {}\n",
        "\nresources:\n  limits:\n    memory: 1GB #<\n",
        "quantities must match",
    ),
    "dropped": Fault(
        "warning field-dropped", SERVICE, TYPE, f"{TYPE}  affinity: ClientIP #<\n", '"out_of_sync": ["Service/'
    ),
    "random": Fault(
        "warning output-varies",
        "templates/planted.yaml",
        None,
        ADDED + "data:\n  seed: {{ randAlpha 9 | quote }} #<\n",
        '"out_of_sync": ["ConfigMap/planted"]',
    ),
    "lookup": Fault(
        "warning lookup-finds-nothing",
        "templates/planted.yaml",
        None,
        ADDED.replace("planted", 'found-{{ lookup "v1" "Namespace" "" "default" | len }} #<'),
        "ConfigMap/found-0",
    ),
    "hook": Fault(
        "warning hook-differs",
        "templates/planted.yaml",
        None,
        ADDED + "  annotations:\n    argocd.argoproj.io/hook: presync #<\n",
        '"never_applied": ["ConfigMap/planted"',
    ),
    "crd": Fault(
        "error object-refused", "crds/planted.yaml", None, LARGE_CRD.replace(".com\n", ".com #<\n", 1), "262144"
    ),
    "selector": Fault(
        "warning field-immutable",
        "templates/_helpers.tpl",
        SELECTOR,
        f"{SELECTOR}tier: web #<\n",
        "field is immutable",
        base="",
    ),
    "claim": Fault(
        "warning chart-loses-claim",
        "templates/planted.yaml",
        None,
        CLAIM.replace("-data", "-storage #<"),
        '"pruned": ["PersistentVolumeClaim/claim-data"]',
        base=CLAIM,
    ),
}


def start(source, folder, fault):
    """The chart as it is before the fault, less its own ci/ values."""
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("ci"), dirs_exist_ok=True)
    return write(folder, {fault.path: fault.base} if fault.base else {})


def plant(folder, fault):
    """Gives the line to blame."""
    text = fault.new
    if fault.old:
        text = (folder / fault.path).read_text()
        assert fault.old in text
        text = text.replace(fault.old, fault.new, 1)
    (place,) = write_marked(folder, {fault.path: text})
    return place


@pytest.fixture(scope="module", params=[NODE_EXPORTER, PUSHGATEWAY, FLUENT_BIT], ids=lambda chart: chart.name)
def source(request, public_repo):
    return request.param.fetch(public_repo)


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_each_fault_is_on_its_line(source, fault, tmp_path, one_api_server):
    repository = GitRepository(tmp_path / "chart")
    start(source, repository.path, fault)
    repository.commit({})
    place = plant(repository.path, fault)
    findings = report(repository.path, "--since", "HEAD", "--offline")["findings"]
    found = [f"{one['severity']} {one['rule']} {one['path']}:{one['line']}" for one in findings]
    assert [line for line in found if not line.startswith("note")] == [f"{fault.finding} {place}"]


def test_the_real_controller_agrees(source, tmp_path):
    """Each fault has a copy of the chart, and an Application with a namespace of its own."""
    for name, fault in FAULTS.items():
        helm = {"valueFiles": [fault.path]} if fault.path.startswith("ci/") else {}
        policy = "syncPolicy: {syncOptions: [CreateNamespace=true]}"
        declared = {f"{name}.yaml": application(name=name, to=name, path=name, helm=helm, spec=policy)}
        plant(start(source, write(tmp_path / "after", declared) / name, fault), fault)
        if fault.base is not None:
            start(source, write(tmp_path / "before", declared) / name, fault)
    (observed,) = observe([tmp_path])
    assert {(one["phase"], one["sync"]) for one in observed["before"]} == {("Succeeded", "Synced")}
    reports = {one["application"]: one for one in observed["sync"]}
    assert {name: one for name, one in reports.items() if FAULTS[name].real not in json.dumps(one)} == {}
    failing = {name for name, one in reports.items() if one.get("phase") != "Succeeded"}
    assert failing == {name for name, fault in FAULTS.items() if fault.finding.startswith("error")} | {"selector"}
    assert reports.keys() == FAULTS.keys()
