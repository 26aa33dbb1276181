"""Finds the place in the user's files that an error of Helm is about."""

from __future__ import annotations

import re
from collections.abc import Sequence

from preflight.argocd.controller.spec import field
from preflight.argocd.repo_server.helm_command import INLINE_FILE
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Node, Scalar
from preflight.helm.chart import Chart
from preflight.helm.values import read_values
from preflight.model.files import Location, SourceFile
from preflight.render.job import Failed, Job
from preflight.snapshot.applications import HelmInputs, Stage

_TEMPLATE = re.compile(r"([^\s():\"]+/templates/[^\s():\"]+)(?::(\d+))?")
_SCHEMA_PATH = re.compile(r"^\s*- (?:at '/([^']*)'|([\w.-]+)):", re.MULTILINE)


def helm_failure(error: str, job: Job, inputs: HelmInputs, chart: Chart, values: Sequence[SourceFile]) -> Failed:
    where = (
        _in_values(error, job, [*values, *_defaults(error, chart)])
        or _in_schema_violation(error, job, inputs, values)
        or _in_template(error, chart)
        or _in_application(error, job, inputs)
        or _in_chart_metadata(error, chart)
    )
    spec = job.source.written
    return Failed(Stage.TOOL, error, where or spec.get("chart") or field(spec, "path"))


def _defaults(error: str, chart: Chart) -> list[SourceFile]:
    members = chart.family() if "cannot load values.yaml" in error else ()
    return [member.files["values.yaml"] for member in members if "values.yaml" in member.files]


def _in_values(error: str, job: Job, files: Sequence[SourceFile]) -> Location | None:
    for file in files:
        if f"failed to parse {file.path}:" not in error and "cannot load values.yaml" not in error:
            continue
        text = job.source.spec.get("helm", "values")
        written = embedded_file(text) if file.path == INLINE_FILE and isinstance(text, Scalar) else file
        if problem := read_values(written, job.settings.release.helm_major).error:
            return problem.location
    return None


def _in_schema_violation(error: str, job: Job, inputs: HelmInputs, files: Sequence[SourceFile]) -> Node | None:
    """The layer that sets the value last."""
    if "values don't meet the specifications" not in error or not (match := _SCHEMA_PATH.search(error)):
        return None
    steps = match[1].split("/") if match[1] else (match[2] or "").split(".")
    path = [int(step) if step.isdecimal() else step for step in steps]
    if parameter := next((p for p in inputs.parameters if p.name == ".".join(steps)), None):
        return parameter.node
    major = job.settings.release.helm_major
    layers = [*(read_values(file, major).values for file in files if file.path != INLINE_FILE), inputs.inline_values]
    return next((key for layer in reversed(layers) if layer and (key := layer.key_at(*path))), None)


def _in_template(error: str, chart: Chart) -> Location | None:
    """The innermost of the templates that the error names with a line. A YAML error's line counts in the output."""
    named = _TEMPLATE.findall(error)
    for source, line in reversed([one for one in named if one[1]] or named):
        if found := chart.find(source):
            return found[1].at(int(line or 1))
    return None


def _in_application(error: str, job: Job, inputs: HelmInputs) -> Node | None:
    if "release name" in error:
        return job.source.spec.get("helm", "releaseName") or field(job.application.node, "metadata", "name")
    if "failed parsing --set" in error and inputs.parameters:
        key = re.search(r'key "([^"]*)"', error)
        named = (p for p in inputs.parameters if key and key[1] in f"{p.name}={p.value}")
        return next(named, inputs.parameters[0]).node
    return None


def _in_chart_metadata(error: str, chart: Chart) -> Node | Location | None:
    if "chart requires kubeVersion" in error:
        return chart.metadata.get("kubeVersion")
    if named := re.search(r"chart\.metadata\.(\w+)", error):
        return field(chart.metadata, named[1])
    if "cannot load Chart.yaml" in error:
        line = re.search(r"line (\d+)", error)
        return chart.files["Chart.yaml"].at(int(line[1]) if line else 1)
    return None
