"""What the server says when an earlier version is live."""

import json

import pytest

from preflight.kubernetes.questions import Cause, Effect
from tests.kubernetes.objects import CONTAINER, binding, claim, definition, deployment, job, pool, question, thing

pytestmark = pytest.mark.real


def stateful_set(size, replicas=1):
    claims = json.dumps([claim(size)])
    return deployment(kind="StatefulSet", spec=f"replicas: {replicas}, volumeClaimTemplates: {claims}")


def service(address):
    return thing("v1", "Service", f"spec: {{clusterIP: {address}, ports: [{{port: 80}}]}}")


STORAGE = ("spec", "resources", "requests", "storage")
RECREATE = deployment(spec="strategy: {type: Recreate}")
IMMUTABLE = {
    "job": (job(), job("image: example.com/web:2"), {}, (*CONTAINER, "image"), '"example.com/web:1"'),
    "claim template": (
        stateful_set("1Gi"),
        stateful_set("2Gi", 3),
        {},
        ("spec", "volumeClaimTemplates", 0, *STORAGE),
        '"1Gi"',
    ),
    "smaller claim": (claim("2Gi"), claim("1Gi"), {}, STORAGE, '"2Gi"'),
    "role, replaced": (binding("view"), binding("edit"), {"replace": True}, ("roleRef", "name"), '"view"'),
    "address": (service("172.20.0.10"), service("172.20.0.11"), {}, ("spec", "clusterIP"), '"172.20.0.10"'),
    "stored version": (definition(""), definition("", versions=("v2",)), {}, ("spec", "versions", 0, "name"), '"v1"'),
    "scope": (definition(""), definition("", extra="scope: Cluster"), {}, ("spec", "scope"), '"Namespaced"'),
}


@pytest.mark.parametrize(("before", "after", "method", "path", "was"), IMMUTABLE.values(), ids=IMMUTABLE)
def test_the_change_that_is_refused_is_found(ask, before, after, method, path, was):
    (fault,) = ask(question(after, before, **method))
    assert (fault.effect, fault.cause, fault.paths, fault.hint) == (Effect.REFUSED, Cause.IMMUTABLE, (path,), was)
    assert len(fault.error) < 400 and "10.96." not in fault.error


FINE = {
    "image": (deployment(), deployment("image: example.com/web:2"), {}),
    "larger claim": (claim("1Gi"), claim("2Gi"), {}),
    "role, reconciled": (binding("view"), binding("edit"), {}),
    "job, replaced by force": (job(), job("image: b"), {"replace": True, "force": True}),
    "job, applied by force": (job(), job("image: b"), {"force": True}),
    "strategy": (deployment(), RECREATE, {}),
    "a base that was refused": (job("image: ''"), job(), {}),
    "finalizer": (thing("v1", "ConfigMap", finalizers=["example.com/a"]), thing("v1", "ConfigMap", "data: {a: b}"), {}),
}


@pytest.mark.parametrize(("before", "after", "method"), FINE.values(), ids=FINE)
def test_a_change_that_syncs(ask, before, after, method):
    assert ask(question(after, before, **method)) == ()


def test_a_default_that_stays_behind_under_server_side_apply(ask):
    (fault,) = ask(question(RECREATE, deployment(), server_side=True))
    assert (fault.cause, fault.paths) == (Cause.LEFT_OVER, (("spec", "strategy", "type"),))


@pytest.mark.parametrize("kept", ["a", "c"])
def test_removing_one_of_two_namesakes_removes_both(ask, kept):
    before = deployment("env: [{name: A, value: a}, {name: B, value: b}, {name: A, value: c}]")
    (fault,) = ask(question(deployment(f"env: [{{name: A, value: {kept}}}, {{name: B, value: b}}]"), before))
    assert (fault.effect, fault.paths) == (Effect.OUT_OF_SYNC, ((*CONTAINER, "env", 0),))


def test_a_rule_on_the_old_value_of_a_custom_resource(ask):
    crd = definition("properties: {size: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}")
    (fault,) = ask(question(pool("size: 2"), pool("size: 1"), crd))
    assert (fault.cause, fault.paths) == (Cause.IMMUTABLE, (("spec", "size"),))


def test_force_does_not_go_with_server_side_apply(ask):
    (fault,) = ask(question(job(), server_side=True, force=True))
    assert "--force cannot be used with --server-side" in fault.error


def test_the_live_object_is_gone_afterwards(ask, api_client):
    ask(question(job("image: b"), job(finalizers=["example.com/a"])))
    assert json.dumps(api_client.send("GET", "/apis/batch/v1/jobs").body["items"]) == "[]"


def test_an_added_namesake_is_lost_though_the_diff_is_content(api_judge):
    before, after = (deployment(f"env: [{{name: A, value: a}}{more}]") for more in ("", ", {name: A, value: b}"))
    ((_, answer),) = api_judge.answers([question(after, before)])
    assert [(fault.effect, fault.paths) for fault in answer.faults] == [(Effect.LOST, ((*CONTAINER, "env", 1),))]
    assert answer.looks_synced


@pytest.mark.parametrize(("replace", "looks_synced"), [(True, True), (False, False)])
def test_the_diff_misses_a_field_that_is_removed_from_what_was_replaced(api_judge, replace, looks_synced):
    ((_, answer),) = api_judge.answers([question(deployment(), deployment("args: [a]"), replace=replace)])
    assert answer.looks_synced is looks_synced
