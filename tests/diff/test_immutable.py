"""Each row of the table that words the diff, against a real API server."""

import copy
import json
from itertools import count

import pytest

from preflight.compare.objects import field_changes
from preflight.diff.immutable import FIXED, RBAC, SIZE, fixed_field
from preflight.model.keys import ObjectKey
from tests.cluster.api_server import ApiServer

pytestmark = pytest.mark.real

POD = {"metadata": {"labels": {"a": "1", "b": "2"}}, "spec": {"containers": [{"name": "c", "image": "c:1"}]}}
WORKLOAD = {"selector": {"matchLabels": {"a": "1"}}, "template": POD}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, "storageClassName": "slow"}
CLAIM_TEMPLATE = {"metadata": {"name": "data"}, "spec": CLAIM}
JOB_POD = {"spec": POD["spec"] | {"restartPolicy": "Never"}}
ROLE = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "view"}
OBJECTS = {
    **{kind: {"spec": WORKLOAD} for kind in ("Deployment", "ReplicaSet", "DaemonSet")},
    "StatefulSet": {"spec": WORKLOAD | {"serviceName": "a", "volumeClaimTemplates": [CLAIM_TEMPLATE]}},
    "Job": {"spec": {"template": JOB_POD, "completions": 1}},
    "Pod": {"spec": POD["spec"]},
    "Service": {"spec": {"ports": [{"port": 80}]}},
    "PersistentVolumeClaim": {"spec": CLAIM},
    "Secret": {"data": {"a": "YQ=="}, "stringData": {"b": "b"}},
    "ConfigMap": {"data": {"a": "a"}},
    **{kind: {"roleRef": ROLE} for kind in ("RoleBinding", "ClusterRoleBinding")},
    "StorageClass": {"provisioner": "example.com/a"},
    "PriorityClass": {"value": 1},
    "IngressClass": {"spec": {"controller": "example.com/a"}},
}
OTHER_VALUES = {
    "spec.selector": {"matchLabels": {"b": "2"}},
    "spec.volumeClaimTemplates": [CLAIM_TEMPLATE | {"spec": CLAIM | {"resources": {"requests": {"storage": "2Gi"}}}}],
    "spec.serviceName": "b",
    "spec.podManagementPolicy": "Parallel",
    "spec.template": {"spec": JOB_POD["spec"] | {"containers": [{"name": "c", "image": "c:2"}]}},
    "spec.completionMode": "Indexed",
    "spec.clusterIP": "None",
    "spec.accessModes": ["ReadWriteMany"],
    "spec.storageClassName": "fast",
    "spec.volumeMode": "Block",
    "type": "example.com/other",
    "data": {"a": "Yg=="},
    "stringData": {"b": "c"},
    "roleRef": ROLE | {"name": "edit"},
    "provisioner": "example.com/b",
    "parameters": {"a": "b"},
    "reclaimPolicy": "Retain",
    "volumeBindingMode": "WaitForFirstConsumer",
    "value": 2,
    "spec.controller": "example.com/b",
}
NUMBERS = count()


@pytest.fixture(scope="module")
def server():
    with ApiServer() as running:
        yield running


def verdicts(server, group, kind, path, value, **extra):
    """Whether the server refuses the update, and the field that the diff blames."""
    name = f"object-{next(NUMBERS)}"
    old = {"apiVersion": f"{group}/v1".lstrip("/"), "kind": kind, "metadata": {"name": name}, **OBJECTS[kind], **extra}
    new = parent = copy.deepcopy(old)
    *steps, last = path.split(".")
    for step in steps:
        parent = parent[step]
    parent[last] = value
    assert server.kubectl("apply", "--validate=false", "-f", "-", stdin=json.dumps(old)).returncode == 0
    update = server.kubectl("apply", "--validate=false", "-f", "-", stdin=json.dumps(new))
    is_refused = any(word in update.stderr for word in ("immutable", "Forbidden", "not change"))
    assert is_refused == bool(update.returncode), update.stderr
    key = ObjectKey(group, kind, "default", name)
    (blamed,) = {fixed_field(key, old, new, change) for change in field_changes(old, new)}
    return is_refused, blamed


@pytest.mark.parametrize("row", FIXED, ids=lambda row: f"{row.kind} {row.path}")
def test_the_server_refuses_a_change_of_each_field(server, row):
    extra = {"immutable": True} if row.only_if_marked else {}
    assert verdicts(server, *row[:3], OTHER_VALUES[row.path], **extra) == (True, row.path)


@pytest.mark.parametrize(
    ("field", "blamed"),
    [
        ({"image": "c:2"}, None),
        ({"args": ["a"]}, "a Pod's args"),
        ({"command": ["a"]}, "a Pod's command"),
        ({"env": [{"name": "A", "value": "a"}]}, "a Pod's env"),
        ({"envFrom": [{"configMapRef": {"name": "a"}}]}, "a Pod's envFrom"),
    ],
)
def test_the_container_of_a_bare_pod(server, field, blamed):
    server.kubectl("create", "serviceaccount", "default")
    containers = [POD["spec"]["containers"][0] | field]
    assert verdicts(server, "", "Pod", "spec.containers", containers) == (bool(blamed), blamed)


@pytest.mark.parametrize(("size", "blamed"), [("1G", SIZE), ("512Mi", SIZE), ("1024Mi", None)])
def test_a_claim_does_not_shrink(server, size, blamed):
    assert verdicts(server, "", "PersistentVolumeClaim", SIZE, size) == (bool(blamed), blamed)


SPELLED_OUT = CLAIM_TEMPLATE | {"apiVersion": "v1", "kind": "PersistentVolumeClaim"}


@pytest.mark.parametrize(
    "case",
    [
        *((*row[:3], row.default) for row in FIXED if isinstance(row.default, str)),
        ("apps", "StatefulSet", "spec.volumeClaimTemplates", [SPELLED_OUT]),
        ("", "ConfigMap", "data", {"a": "b"}),
    ],
    ids=lambda case: f"{case[1]} {case[2]}",
)
def test_what_only_looks_like_such_a_change_is_accepted(server, case):
    assert verdicts(server, *case) == (False, None)
