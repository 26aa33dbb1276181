"""A parameter that reaches the chart with another type than the chart expects."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.helm_source import HelmSource, key_location
from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.documents.nodes import Mapping, Scalar, Sequence, dotted
from preflight.helm.strvals import Assignment
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import Parameter

_FORCE = "add  forceString: true"
_SEEMS_FALSE = ("false", "no", "off", "n", "0", '"false"', "'false'")


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        for parameter, setting in helm.settings:
            if parameter.flag == "--set-file" or UNKNOWN in parameter.value:
                continue
            if problem := _problem(helm, parameter, setting.assignment):
                path = setting.assignment.path
                related = (key_location(helm.defaults, path, "the chart's default"),) * bool(helm.defaults.get(*path))
                severity, message, fix = problem
                yield Finding(
                    severity, setting.value.location(), message, related=related, fix=fix, subject=dotted(path)
                )


def _problem(helm: HelmSource, parameter: Parameter, assignment: Assignment) -> tuple[Severity, str, str] | None:
    key, value, node = dotted(assignment.path), assignment.value, helm.defaults.get(*assignment.path)
    default = node.value if isinstance(node, Scalar) else None
    is_forced = parameter.flag == "--set-string"
    if isinstance(value, str):
        if isinstance(default, bool) and value.lower() in _SEEMS_FALSE:
            fix = "remove forceString" if is_forced and value.lower() == "false" else 'write  value: "false"'
            return Severity.WARNING, f"{key} arrives as a string, which a template's `if` takes for true", fix
        if type(default) in (int, float) and re.fullmatch(r"-?\d+(\.\d+)?", value):
            fix = "remove forceString" if is_forced and "." not in value else "move the value to helm.values"
            return Severity.NOTE, f"{key} arrives as a string, and the chart's default is a number", fix
        if node is None and not is_forced and re.fullmatch(r"-?\d+\.\d+|yes|no|on|off", value):
            fix = "if a number or boolean is meant, move the value to helm.values"
            return Severity.NOTE, f"{key} arrives as a string: --set knows only whole numbers, true and false", fix
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
            return Severity.NOTE, f"No shell reads this value, so its quotes reach {key}", f"drop them, and {_FORCE}"
    elif value is None and not isinstance(node, Mapping | Sequence):
        return Severity.NOTE, f"Helm reads this as null, which deletes {key}", f"for the word itself, {_FORCE}"
    elif type(value) is int and str(value) != parameter.value and type(default) not in (int, float):
        return Severity.WARNING, f"Helm reads this as the number {value}, quoted or not", _FORCE
    elif isinstance(default, str) and not isinstance(value, list):
        kind = "a boolean" if isinstance(value, bool) else "a number"
        return Severity.NOTE, f"{key} arrives as {kind}, quoted or not, and the chart's default is a string", _FORCE
    return None
