"""The three-way patch is the one that the real kubectl sends."""

import json
import random
import re
import subprocess

import pytest

from preflight.kubernetes.apply import Sender
from preflight.kubernetes.client import SETUP_USER
from preflight.kubernetes.questions import Manifest
from tests.harness.tools import program
from tests.kubernetes.objects import deployment

pytestmark = pytest.mark.real

PAIRS = 40
CONTAINERS = [
    ["", "env: [{name: A, value: a}]", "env: [{name: B, value: b}, {name: A, value: c}]", "env: []",
     "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: B}]"],
    ["", "ports: [{containerPort: 80}]", "ports: [{containerPort: 81, name: b}, {containerPort: 80, name: a}]"],
    ["", "args: [a, b]", "args: [b]", "resources: {limits: {cpu: 1}}", "resources: {requests: {cpu: 0.5}}"],
]  # fmt: skip
PODS = ["", "volumes: [{name: a, emptyDir: {}}]", "volumes: [{name: b}, {name: a, configMap: {name: c}}]"]
SPECS = ["", "replicas: 2", "strategy: {type: Recreate}", "strategy: {rollingUpdate: {maxSurge: 2}}"]
FINALIZERS = [[], ["example.com/a"], ["example.com/b", "example.com/a"]]


def generated(chance, name):
    container = ", ".join(filter(None, map(chance.choice, CONTAINERS)))
    metadata = {"name": name, "namespace": "patches", "finalizers": chance.choice(FINALIZERS)}
    return deployment(container, chance.choice(PODS), chance.choice(SPECS), **metadata)


def test_kubectl_sends_the_same_patches(api_client, tmp_path):
    chance = random.Random(1)
    pairs = [(generated(chance, f"web-{n}"), generated(chance, f"web-{n}")) for n in range(PAIRS)]
    sender = Sender(api_client, api_client.endpoints("apps/v1")["Deployment"], Manifest("", "patches"), is_typed=True)
    ours = [sender.patch(after, sender.create(before, for_real=True).reply.body) for before, after in pairs]
    command = [
        program("kubectl"), "apply", "--filename=-", "--dry-run=server", "--validate=false", "--v=9",
        f"--server=https://127.0.0.1:{api_client._port}", f"--certificate-authority={api_client._certificate}",
        f"--token={api_client._tokens[SETUP_USER]}",
    ]  # fmt: skip
    given = "\n".join(json.dumps(after) for _, after in pairs)
    done = subprocess.run(command, input=given, env={"HOME": str(tmp_path)}, capture_output=True, text=True)
    bodies = re.findall(r'"Request Body" body=(?:<\n\s*(.*)|(".*"))', done.stderr)
    texts = [block or json.loads(quoted) for block, quoted in bodies]
    theirs = [json.loads(text) for text in texts if text]
    assert len(theirs) == PAIRS
    for mine, real in zip(ours, theirs, strict=True):
        for patch in (mine, real):  # kubectl also states this order where it stays the same
            patch["metadata"].pop("$setElementOrder/finalizers", None)
        assert mine == real
