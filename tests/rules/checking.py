"""Runs `preflight check` on a small repository, as a user would."""

import json
import os
from contextlib import redirect_stdout
from io import BytesIO, TextIOWrapper
from pathlib import Path
from unittest.mock import patch

import pytest

from preflight.argocd.releases import DEFAULT, find_release
from preflight.cli.main import main
from tests.builders import REPO_URL
from tests.harness.repo_server import HELM_FOR
from tests.harness.tools import program


def needs_programs(names):
    """Whether a repository with files of these names has a chart or a kustomization."""
    return any(
        name.lower().endswith(("chart.yaml", "kustomization.yaml", "kustomization.yml", "kustomization"))
        for name in names
    )


def runs_programs(folder):
    """Helm also evaluates the Go templates of an ApplicationSet."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return needs_programs(path.name for path in files) or any(b"goTemplate" in path.read_bytes() for path in files)


def marks_for(names):
    return [pytest.mark.real] * needs_programs(names)


def case_parameters(cases):
    return [pytest.param(one, id=one.name, marks=[pytest.mark.real] * runs_programs(one.folder)) for one in cases]


def run(folder, *flags, release=DEFAULT, network=("--offline",)):
    """The JSON report, with the Helm on PATH that is nearest to the release's."""
    helm = "4.2.0" if find_release(release).helm_major == 4 else HELM_FOR[release]
    path = [str(program("helm", helm).parent), str(program("kustomize").parent)] if runs_programs(folder) else []
    path.append(os.environ["PATH"])
    arguments = [str(folder), "--argocd", release, "--repo-url", REPO_URL, *network, "--format", "json", *flags]
    with patch.dict(os.environ, PATH=os.pathsep.join(path)), redirect_stdout(TextIOWrapper(BytesIO())) as output:
        code = main(["check", "--stage", "render", *arguments])
    assert code in (0, 1)
    return json.loads(output.buffer.getvalue())


def places(finding):
    return {f"{finding['path']}:{line}" for line in finding["lines"]}
