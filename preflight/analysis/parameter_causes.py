"""Finds the parameter that makes a Helm source fail."""

from __future__ import annotations

import json
import re

from preflight.analysis.diagnosis import Diagnosis, argocd, some_of
from preflight.analysis.helm_source import HelmSource
from preflight.analysis.trials import proved, with_parameters
from preflight.argocd.controller.spec import field
from preflight.documents.nodes import KeyPath, Mapping, Scalar, dotted
from preflight.helm.strvals import Assigner, SetError, parse_set
from preflight.model.files import Edit
from preflight.snapshot.applications import Parameter

TO_VALUES = "move the value to helm.values"
_STRING_MAP = re.compile(r"(?i:annotations|labels|nodeSelector)$")
_MOST_TRIALS = 12


def refused_parameter(helm: HelmSource) -> Diagnosis | None:
    assigner = Assigner(helm.before_parameters)
    for parameter in helm.inputs.parameters:
        try:
            assignments = parse_set(f"{parameter.name}={parameter.value}", parameter.flag != "--set")
        except SetError:
            return _bad_syntax(helm, parameter)
        try:
            for assignment in assignments:
                assigner.assign(assignment, parameter.node, parameter.node)
        except SetError:
            message = f"{parameter.name} goes through a key that already holds another type of value"
            return Diagnosis(message, "set the whole value in one place", field(parameter.node, "name").location())
    return None


def name_problem(helm: HelmSource, path: KeyPath) -> tuple[str, str] | None:
    """What is wrong with a parameter's name, and the fix."""
    names = [step for step in path if isinstance(step, str)]
    if any(name[:1] in ('"', "'") or name[-1:] in ('"', "'") for name in names):
        return (
            "No shell reads this name, so its quotes become part of the key",
            r"drop the quotes, and write each dot of a key as \.",
        )
    if any(name.endswith("\\") for name in names):
        return (
            "A doubled backslash is a backslash in the key, and the dot still splits it",
            r"write \. with one backslash",
        )
    if any(name != name.strip() for name in names):
        return "The space in this name becomes part of the key", "remove the space"
    for length in range(1, len(path)):
        parent, rest = path[:length], path[length:]
        if not all(isinstance(step, str) for step in rest):
            continue
        key = ".".join(map(str, rest))
        known = [values.get(*parent) for values in (helm.defaults, helm.before_parameters)]
        if any(node and node.items_at() for node in known) and str(rest[0]).isdigit():
            return f"{dotted(parent)} is a list, and .{rest[0]} makes it a map", f"write {dotted(parent)}[{rest[0]}]"
        if len(rest) > 1 and not any(node and isinstance(node.get(rest[0]), Mapping) for node in known):
            is_free_form = _STRING_MAP.search(str(parent[-1])) and "/" in key
            if is_free_form or any(node and node.get(key) for node in known):
                escaped = key.replace(".", "\\.")
                return (
                    f"Each dot starts a new map, so this does not set the key {key}",
                    f"write {dotted(parent)}.{escaped}",
                )
    return None


def misnamed_parameter(helm: HelmSource) -> Diagnosis | None:
    for parameter, setting in helm.settings:
        problem = name_problem(helm, setting.assignment.path)
        if problem and _renders(helm, {parameter.name: {"name": "preflight-unused"}}):
            return Diagnosis(*problem, setting.name.location())
    return None


def mistyped_parameters(helm: HelmSource) -> Diagnosis | None:
    """The fewest parameters that make the source render once they are strings."""
    typed = {p.name: p for p, setting in helm.settings if p.flag == "--set" and _is_typed(setting.assignment.value)}
    mentioned = [name for name in typed if helm.source.failure and name.rpartition(".")[2] in helm.source.failure.error]

    def cures(names: list[str]) -> bool:
        return bool(names) and _renders(helm, {name: {"forceString": True} for name in names})

    needed = next(([name] for name in (mentioned or list(typed))[:_MOST_TRIALS] if cures([name])), [])
    if not needed:
        if len(typed) < 2 or not cures(needed := list(typed)):
            return None
        for name in list(typed)[:_MOST_TRIALS]:
            needed = fewer if cures(fewer := [other for other in needed if other != name]) else needed
    culprits = [typed[name] for name in needed]
    first, *others = (field(parameter.node, "value").location() for parameter in culprits)
    message = f"Quoted or not, {some_of(needed)} reaches the chart as a number, boolean or null, and must be a string"
    return Diagnosis(message, "add  forceString: true", first, tuple(others))


def _is_typed(value: object) -> bool:
    return any(not isinstance(item, str) for item in (value if isinstance(value, list) else [value]))


def _renders(helm: HelmSource, changes: dict[str, dict[str, object]]) -> bool:
    trial = helm.counterpart(with_parameters(helm.rendered, changes))
    return not trial.failure and not trial.gap


def _bad_syntax(helm: HelmSource, parameter: Parameter) -> Diagnosis:
    value = field(parameter.node, "value")
    try:
        parse_set(f"{parameter.name}=x")
    except SetError as error:
        fix = r"write \ before each comma, dot or bracket that is part of a key"
        return Diagnosis(f"Helm cannot read this name: {error}", fix, field(parameter.node, "name").location())
    if parameter.value.startswith("{"):
        message = "Helm reads a value that starts with a brace as a list, and this is none"
        return Diagnosis(message, TO_VALUES, value.location())
    escaped = re.sub(r"(?<!\\),", r"\\,", value.string_at())
    is_one_line = isinstance(value, Scalar) and value.style not in ("|", ">")
    edits = [Edit(value.file, value.start, value.end, json.dumps(escaped, ensure_ascii=False))] * is_one_line
    message = f"{argocd(helm.rendered)} does not escape every comma in this value, and Helm splits it there"
    return Diagnosis(message, r"write each comma as \,", value.location(), edits=proved(helm.rendered, edits))
