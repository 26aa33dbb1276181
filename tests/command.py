"""Runs the command line in this process, on files that a test lays out."""

import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from preflight.cli.main import main

REPO_URL = "https://git.example.com/team/deploy.git"
MARKED = "controller:\n  kind: Deployment\n  keda:\n    apiVersion: v1\n    # metadata:\n"
"""Values that Helm reads and Argo CD fails on."""
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def preflight(*words):
    """A check or a bisection stops after rendering, unless the test names a stage or has asked for `programs_at_hand`."""
    if words[:1] in (("check",), ("bisect",)) and "--stage" not in words and "KUBEBUILDER_ASSETS" not in os.environ:
        words = (words[0], "--stage", "render", *words[1:])
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8") for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        code = main([str(word) for word in words])
    out.flush()
    err.flush()
    return Outcome(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def report(*words):
    return preflight("check", "--format", "json", *words).json


def found(*words):
    """Each finding as `severity rule path:line`."""
    return [f"{f['severity']} {f['rule']} {f['path']}:{f['line']}" for f in report(*words)["findings"]]


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def application(source, name="demo"):
    """An Application whose source has these further lines. `repoURL` is on line 11, and they start on 12."""
    lines = "".join(f"    {line}\n" for line in source.splitlines())
    return (
        f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {name}\nspec:\n  project: default\n"
        f"  destination:\n    server: https://kubernetes.default.svc\n    namespace: demo\n"
        f"  source:\n    repoURL: {REPO_URL}\n{lines}"
    )


def chart(template, values=""):
    return {
        "chart/Chart.yaml": "apiVersion: v2\nname: demo\nversion: 1.0.0\n",
        "chart/values.yaml": values,
        "chart/templates/object.yaml": template,
    }
