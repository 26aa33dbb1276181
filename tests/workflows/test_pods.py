"""What the rules predict, put to a real Kubernetes API server."""

import json
import random
from itertools import product

import pytest

from preflight.model.files import SourceFile
from preflight.workflows.durations import Grammar, nanoseconds
from preflight.workflows.environment import merges
from preflight.workflows.survey import Survey
from preflight.workflows.versions import span_of_tag
from tests.cluster.api_server import ApiServer
from tests.harness.processes import wait_for
from tests.workflows.cases import check_text, workflow

pytestmark = pytest.mark.real

SOURCES = {
    "empty": {},
    "literal": {"value": "x"},
    "field": {"valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}},
    "secret": {"valueFrom": {"secretKeyRef": {"name": "api", "key": "token"}}},
}


@pytest.fixture(scope="module")
def api():
    with ApiServer() as server:
        yield server


def verdicts(api, version, defaults, template):
    """The errors that the rule quotes, and what the server says of the predicted Pod."""
    config = {"mainContainer": json.dumps(defaults)}
    config_map = {"kind": "ConfigMap", "metadata": {"name": "workflow-controller-configmap"}, "data": config}
    text = workflow(f"  templates: [{json.dumps({'name': 'main', **template})}]") + f"---\n{json.dumps(config_map)}\n"
    (merge,) = merges(Survey(None, [SourceFile("a.yaml", text.encode())]).inventory(span_of_tag(version)).objects)
    (slots,) = merge.outcomes.values()
    container = {"name": "main", "image": "alpine", merge.field: [slot.entry for slot in slots]}
    pod = {"metadata": {"name": "predicted"}, "spec": {"containers": [container]}}
    response = api.request("POST", "/api/v1/namespaces/default/pods", pod, dryRun="All")
    assert response.status_code in (201, 422), response.text
    quoted = [one.tool_error for one in check_text(text, version) if one.rule == "workflow-env-conflict"]
    return quoted, "" if response.ok else response.json()["message"]


@pytest.mark.parametrize("version", ["3.3.0", "3.3.10", "3.4.5", "3.5.4"])
def test_the_reported_pod_is_refused(api, version):
    quoted, said = verdicts(api, version, {"env": [{"name": "A", "value": "x"}]}, {"resource": {"action": "get"}})
    assert quoted == ['env[0].valueFrom: Invalid value: "": may not be specified when `value` is not empty']
    assert quoted[0] in said


@pytest.mark.parametrize("version", ["3.2.9", "3.4.5", "3.5.5", "4.1.2"])
def test_a_pod_is_refused_exactly_when_the_rule_says_so(api, version):
    owns = [[{"name": name, **source}] for name in "AB" for source in SOURCES.values()]
    templates = [{"container": {"env": env}} for env in ([], *owns)] + [{"resource": {"action": "get"}}]
    refused = 0
    for source, template in product(SOURCES.values(), templates):
        quoted, said = verdicts(api, version, {"env": [{"name": "A", **source}]}, template)
        assert bool(quoted) == bool(said), (source, template)
        assert all(error.replace("[*]", "[0]") in said for error in quoted)
        refused += bool(said)
    assert refused == {"3.2.9": 0, "3.4.5": 14}.get(version, 6)


def test_env_from_of_two_kinds_is_refused(api):
    defaults, own = ({"envFrom": [{kind: {"name": "x"}}]} for kind in ("configMapRef", "secretRef"))
    (quoted,), said = verdicts(api, "3.4.5", defaults, {"container": own})
    assert quoted in said
    assert verdicts(api, "3.5.5", defaults, {"container": own}) == ([], "")


def test_go_takes_the_same_durations(api):
    chance = random.Random(1)
    numbers, units = ["0", "1", "30", "1.5", ".5", "2.", ".", "", "9999999999"], [*"hmsd ", "ms", "\u00b5s", "ns", ""]
    terms = [number + unit for number in numbers for unit in units]
    texts = [chance.choice(["", "", "-", "+"]) + "".join(chance.choices(terms, k=2)) for _ in range(150)]
    texts += terms
    # CEL's duration() is Go's time.ParseDuration, and the server names each item on which it fails.
    item = {
        "type": "string",
        "maxLength": 40,
        "x-kubernetes-validations": [{"rule": "duration(self) == duration(self)"}],
    }
    schema = {"type": "object", "properties": {"texts": {"type": "array", "maxItems": 1000, "items": item}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"plural": "probes", "kind": "Probe"}
    spec = {"group": "example.com", "scope": "Cluster", "names": names, "versions": [version]}
    definition = {"metadata": {"name": "probes.example.com"}, "spec": spec}
    api.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    wait_for(lambda: api.request("GET", "/apis/example.com/v1/probes").ok, "the definition")
    probe = {"apiVersion": "example.com/v1", "kind": "Probe", "metadata": {"name": "p"}, "texts": texts}
    causes = api.request("POST", "/apis/example.com/v1/probes", probe).json()["details"]["causes"]
    refused = {texts[int(cause["field"].removeprefix("texts[").removesuffix("]"))] for cause in causes}
    assert refused == {text for text in texts if nanoseconds(text, Grammar.GO) is None} != set(texts)
