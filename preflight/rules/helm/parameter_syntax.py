"""A parameter that Helm's `--set` refuses, or reads differently from how it looks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.helm_source import HelmSource
from preflight.analysis.metadata_values import splitting_parameter, string_maps
from preflight.analysis.parameter_causes import TO_VALUES, name_problem
from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.hooks import is_applied
from preflight.argocd.controller.spec import field
from preflight.documents.nodes import dotted
from preflight.helm.strvals import Assignment
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import Parameter

_LOST_BACKSLASH = re.compile(r"\\[^\\,.{}=\[\]]|\\\.|\\$")


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.helm_sources:
        assigned: dict[int, list[Assignment]] = {}
        for parameter, setting in helm.settings:
            assigned.setdefault(id(parameter), []).append(setting.assignment)
        for parameter in helm.inputs.parameters:
            if assignments := assigned.get(id(parameter)):
                problems = {
                    "name": name_problem(helm, assignments[0].path),
                    "value": _value_problem(helm, parameter, assignments),
                }
                for part, problem in problems.items():
                    if problem and not (part == "name" and _is_the_error(helm, assignments[0])):
                        at = field(parameter.node, part).location()
                        yield Finding(
                            Severity.WARNING, at, problem[0], fix=problem[1], subject=f"{parameter.name} {part}"
                        )


def _is_the_error(helm: HelmSource, assignment: Assignment) -> bool:
    """Whether another rule reports this name as the cause of a failure."""
    release = helm.rendered.environment.release
    maps = (found for item in helm.source.objects if is_applied(item, release) for _, found in string_maps(item))
    causes = (splitting_parameter(helm, str(name), value) for found in maps for name, value in found.children())
    return helm.source.failure is not None or any(cause and cause.assignment is assignment for cause in causes)


def _value_problem(helm: HelmSource, parameter: Parameter, assignments: list[Assignment]) -> tuple[str, str] | None:
    text, (path, value, _) = parameter.value, assignments[0]
    if parameter.flag == "--set-file" or UNKNOWN in text:
        return None
    if len(assignments) > 1:
        return f"Helm splits this parameter, and also sets {dotted(assignments[1].path)}", TO_VALUES
    if text == "{}":
        return "Helm reads {} as a list of one empty string, not as an empty map or list", TO_VALUES
    if isinstance(value, list) and re.match(r"\{\s*(\"[^\"]*\"\s*:|[\w.-]+: )", text):
        return "Helm reads braces as a list, so this arrives as a list of strings and not as a map", TO_VALUES
    if isinstance(value, list) and any(str(item) != str(item).strip() for item in value):
        return "The spaces inside the braces become part of the list's items", "remove the spaces around the commas"
    if isinstance(value, str) and re.fullmatch(r"\[.*\]", value, re.DOTALL):
        default = helm.defaults.get(*path)
        if default and isinstance(default.plain(), list):
            return f"This arrives as one string, and the chart's {dotted(path)} is a list", "write the list as {a,b}"
    if _LOST_BACKSLASH.search(text.replace("\\\\", "")):
        return (
            "Helm takes a backslash for an escape, and drops it from the value",
            f"double each backslash, or {TO_VALUES}",
        )
    return None
