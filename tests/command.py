"""Runs the command line in this process, on files that a test lays out."""

import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from preflight.cli.main import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def preflight(*words):
    """A check or a bisection stops after rendering, unless the test names a stage or uses `programs_at_hand`."""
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
