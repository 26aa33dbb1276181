"""Braces in an ApplicationSet that name no parameter."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from preflight.analysis.applicationset_wording import (
    HELM_OBJECTS,
    escaped,
    is_commented_out,
    one_line,
    parameters_at,
)
from preflight.argocd.applicationsets.actions import Action, actions
from preflight.argocd.applicationsets.errors import locate
from preflight.argocd.applicationsets.observations import Filled
from preflight.argocd.applicationsets.parameters import flattened
from preflight.argocd.applicationsets.templating import PARAMETER_NAME, PLACEHOLDER
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest
from preflight.snapshot.expansions import Expansion

_NOTHING = re.compile(r"<no value>|%!\w\(<nil>\)|<nil>")
_HANDLES_ABSENCE = {"if", "else", "range", "with", "default", "or", "coalesce", "ternary", ":=", "="}
# Text that other tools template again. In every other field, braces that remain are a fault.
_FREE_TEXT = {"values", "valuesObject", "parameters", "annotations", "commonAnnotations", "patches", "plugin", "info"}
_FREE_TEXT |= {"jsonnet", "templatePatch", "elements", "elementsYaml"}
_GENERATED = ("values.", "metadata.labels.", "metadata.annotations.", "path.", "path[")


def check(expansion: Expansion) -> Iterator[Finding]:
    judge = _Judge(expansion)
    is_go = expansion.node.is_true("spec", "goTemplate")
    for filled in expansion.observations.filled:
        yield from judge.go_template(filled) if is_go else judge.plain(filled)


class _Judge:
    def __init__(self, expansion: Expansion) -> None:
        self.expansion = expansion
        self.judged: set[tuple[int, int]] = set()

    @cached_property
    def names(self) -> set[str]:
        """Every parameter that any Application has."""
        sets = {id(filled.parameters): filled.parameters for filled in self.expansion.observations.filled}.values()
        return {name for one in sets for name in (*flattened(one.values, string_maps=True), *(one.possible or ()))}

    def is_new(self, filled: Filled, offset: int) -> bool:
        place = filled.node.start, offset
        is_new = place not in self.judged
        self.judged.add(place)
        return is_new and not is_commented_out(filled, offset)

    def go_template(self, filled: Filled) -> Iterator[Finding]:
        text = filled.node.string_at()
        absent = [(action, path) for action in actions(text) for path in _absent_fields(action, filled)]
        for action, path in absent:
            if path[0] in HELM_OBJECTS and self.is_new(filled, action.start):
                message = f"The controller evaluates this before Helm can, and has no .{path[0]}"
                fix = f"escape it: {escaped(text[action.start : action.end])}"
                yield self.finding(filled, action.start, Severity.WARNING, message, fix, ".".join(path))
        printed = _NOTHING.search(filled.text)
        if not printed or printed[0] in text or any(path[0] in HELM_OBJECTS for _, path in absent):
            return
        suspects = [(action, path) for action, path in absent if not _HANDLES_ABSENCE & {w.text for w in action.terms}]
        for action, path in [suspect for suspect in suspects if not suspect[0].blocks] or suspects[:1]:
            if self.is_new(filled, action.start):
                name = ".".join(path)
                fix = (
                    self.advice(name, filled)
                    or f"if it is for another tool, escape it: {escaped(text[action.start : action.end])}"
                )
                message = f"There is no parameter .{name}, so the Application gets {printed[0]}"
                yield self.finding(filled, action.start, Severity.WARNING, message, fix, name)
        if not suspects and printed[0] not in filled.parameters.key and self.is_new(filled, _first_output(text)):
            message = f"This template gives {printed[0]}"
            fix = "set goTemplateOptions: [missingkey=error] to have the missing key named"
            yield self.finding(filled, _first_output(text), Severity.WARNING, message, fix, "")

    def plain(self, filled: Filled) -> Iterator[Finding]:
        # A matrix leaves in a generator's `values` what that generator then fills in.
        if "{{" not in filled.text or (filled.path[0] == "generator" and _FREE_TEXT & set(filled.path)):
            return
        is_free = filled.path[0] != "values" and bool(_FREE_TEXT & set(filled.path))
        for match in PLACEHOLDER.finditer(filled.node.string_at()):
            name, value = match[1].strip(), filled.parameters.values.get(match[1].strip())
            if isinstance(value, str) or match[0] not in filled.text or not self.is_new(filled, match.start()):
                continue
            fix = self.plain_advice(name, filled)
            if fix or not is_free or PARAMETER_NAME.fullmatch(name):
                is_fault = fix or not (is_free or filled.path[0] == "values")
                message = f"{one_line(match[0])} names no parameter, so it stays as it is written"
                yield self.finding(
                    filled, match.start(), Severity.WARNING if is_fault else Severity.NOTE, message, fix, name
                )

    def plain_advice(self, name: str, filled: Filled) -> str | None:
        if not PARAMETER_NAME.fullmatch(name):
            fields = (".".join(path) for action in actions(f"{{{{{name}}}}}") for path in action.root_fields())
            if any(field in self.names or field == "path.path" for field in fields):
                return "this is Go template syntax: set `goTemplate: true`"
            word = re.match(r"([\w.]+)\s*\|", name)
            return "functions need `goTemplate: true`" if word and word[1] in self.names else None
        if filled.parameters.values.get(name) is not None:
            return "without `goTemplate: true`, only a string is put in"
        if any(other.startswith(f"{name}.") for other in self.names):
            return "without `goTemplate: true`, a list or a map is put in only key by key"
        return self.advice(name, filled) or ("supply it in the generator" if name.startswith(_GENERATED) else None)

    def advice(self, name: str, filled: Filled) -> str | None:
        if name in self.names:
            if filled.path[0] == "values":
                return "a generator's `values` see only its own parameters here: use it in the template"
            return "other Applications have this parameter: give it to all of them"
        nested = sorted(other for other in self.names if other.endswith(f".{name}") and other.startswith("values."))
        close = nested[0] if nested else closest(name, sorted(self.names), 0.8)
        return f"did you mean `{close}`?" if close else None

    def finding(
        self, filled: Filled, offset: int, severity: Severity, message: str, fix: str | None, name: str
    ) -> Finding:
        related = parameters_at(filled, "with these parameters")
        subject = f"{self.expansion.name} {one_line(name)}"
        return Finding(severity, locate(filled.node, offset), message, related=related, fix=fix, subject=subject)


def _absent_fields(action: Action, filled: Filled) -> Iterator[list[str]]:
    parameters = filled.parameters
    for path in action.root_fields():
        if parameters.find(path) is None and (path[0] in HELM_OBJECTS or not parameters.may_have(path[0])):
            yield path


def _first_output(text: str) -> int:
    printing = (action for action in actions(text) if action.terms and action.keyword not in {*_HANDLES_ABSENCE, "end"})
    return next((action.start for action in printing), 0)
