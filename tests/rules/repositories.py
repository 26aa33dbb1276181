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
from tests.harness.cases import REPO_URL
from tests.harness.repo_server import HELM_FOR
from tests.harness.tools import program


def needs_programs(names):
    """Whether a repository with files of these names has a chart or a kustomization."""
    return any(
        name.lower().endswith(("chart.yaml", "kustomization.yaml", "kustomization.yml", "kustomization"))
        for name in names
    )


def marks_for(names):
    return [pytest.mark.real] * needs_programs(names)


def case_parameters(cases):
    return [
        pytest.param(one, id=one.name, marks=marks_for(path.name for path in one.folder.rglob("*"))) for one in cases
    ]


def run(folder, *flags, release=DEFAULT, network=("--offline",)):
    """The JSON report, with the Helm on PATH that is nearest to the release's."""
    helm = "4.2.0" if find_release(release).helm_major == 4 else HELM_FOR[release]
    names = [path.name for path in Path(folder).rglob("*")]
    path = [str(program("helm", helm).parent), str(program("kustomize").parent)] if needs_programs(names) else []
    path.append(os.environ["PATH"])
    arguments = [str(folder), "--argocd", release, "--repo-url", REPO_URL, *network, "--format", "json", *flags]
    with patch.dict(os.environ, PATH=os.pathsep.join(path)), redirect_stdout(TextIOWrapper(BytesIO())) as output:
        code = main(["check", "--stage", "render", *arguments])
    assert code in (0, 1)
    return json.loads(output.buffer.getvalue())


def places(finding):
    return {f"{finding['path']}:{line}" for line in finding["lines"]}


def indented(text, width):
    return "".join(f"{' ' * width}{line}\n" for line in text.splitlines())


def application(*sources):
    """The Application `demo`. Each source is the YAML that follows its repoURL and targetRevision."""
    head = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: demo\nspec:\n  project: default\n"
    head += "  destination: {name: in-cluster, namespace: demo}\n"
    bodies = [indented(f"repoURL: {REPO_URL}\ntargetRevision: HEAD\n{source}", 6) for source in sources]
    if len(sources) == 1:
        return f"{head}  source:\n{bodies[0]}"
    return f"{head}  sources:\n" + "".join(f"    - {body.lstrip()}" for body in bodies)


def config_map(name="probe", data="k: v", metadata=""):
    return (
        f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{indented(metadata, 2)}data:\n{indented(data, 2)}"
    )


def chart(values="{}", template=None, folder="chart", metadata=""):
    return {
        f"{folder}/Chart.yaml": f"apiVersion: v2\nname: {folder.rpartition('/')[2]}\nversion: 1.0.0\n{metadata}",
        f"{folder}/values.yaml": f"{values}\n",
        f"{folder}/templates/probe.yaml": template or config_map(data="values: {{ toJson .Values | quote }}"),
    }


def write(folder, files):
    """Writes the files, and returns the places of the lines that were marked with ` #<`."""
    marked = set()
    for path, text in files.items():
        marked |= {f"{path}:{number}" for number, line in enumerate(text.split("\n"), 1) if line.endswith(" #<")}
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.replace(" #<\n", "\n").encode())
    return marked
