"""Braces in a chart that are meant for another tool: an alert, a dashboard, a Workflow."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from preflight.analysis.applicationset_wording import HELM_OBJECTS, one_line
from preflight.analysis.diagnosis import Diagnosis
from preflight.analysis.helm_source import HelmSource
from preflight.analysis.trials import proved
from preflight.argocd.applicationsets.actions import Action, actions, field_path
from preflight.argocd.failures import Cause, Failure
from preflight.documents.nodes import Node, Scalar
from preflight.model.files import Edit, Location, SourceFile
from preflight.model.words import closest
from preflight.workflows.written import ARGO_TAG_START

_ALERT_VARIABLES = ("$labels", "$value", "$values", "$externalLabels", "$externalURL")
_ALERT_FIELDS = ("Status", "Alerts", "CommonLabels", "CommonAnnotations", "GroupLabels", "ExternalURL", "Receiver")
_OTHERS_CALLS = re.compile(r'(?:with +)?(?:secret|pkiCert|query) +["(`]|template +"(?:__|(?:slack|pagerduty|email)\.)')
_BARE_NAME = re.compile(r"[A-Za-z_][\w.\[\]-]*")
_WORDS_OF_HELM = ("end", "else", "break", "continue", "nil", "true", "false", "now", "uuidv4", "list", "dict")
_NAMED_IN_ERROR = re.compile(r'(?:function|variable|no template) "([^"]+)"|at <(\$?\.?[^<>]+)>')
_MAY_BE_BRACES = (Cause.TEMPLATE_SYNTAX, Cause.TEMPLATE_UNDEFINED, Cause.VALUE_UNSET, Cause.TEMPLATE_FAILS)
_STARTS_A_VALUE = re.compile(r"(?::|^ *-) +$")


class Braces(NamedTuple):
    """One action, or a whole block, that reads nothing of Helm's."""

    file: SourceFile
    start: int
    end: int
    is_certain: bool
    """Whether its words are known to be another tool's, and not a slip in Helm's."""
    field: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def location(self) -> Location:
        return self.file.span(self.start, self.end)

    @property
    def escape(self) -> Edit:
        return Edit(self.file, self.start, self.end, "{{`" + self.text + "`}}")

    @property
    def blank(self) -> Edit:
        """Prints nothing, and trims the same spaces."""
        opening, closing = "{{-" if self.text[2] == "-" else "{{", "-}}" if self.text[-3] == "-" else "}}"
        return Edit(self.file, self.start, self.end, f"{opening} `` {closing}")

    def advice(self, helm: HelmSource) -> str:
        if meant := _meant_for_helm(self.field, helm):
            return f"write {meant}"
        return f"escape them: {{{{`{one_line(self.text)}`}}}}"


def foreign_braces(file: SourceFile, start: int = 0, end: int | None = None) -> list[Braces]:
    text, found, position = file.text[start:end], [], 0
    listed = actions(text)
    declared = {word.text for one in listed if any(w.text == ":=" for w in one.words) for word in one.terms[:4]}
    for index, action in enumerate(listed):
        if action.start < position or (verdict := _judged(action, text, declared)) is None:
            continue
        last = _end_of(listed, index) if action.opens_block else action
        inside = text[action.start : last.end] if last else "`"
        if last and "`" not in inside and not re.search(rf"\.(?:{'|'.join(HELM_OBJECTS)})\b|\binclude ", inside):
            position = last.end
            found.append(Braces(file, start + action.start, start + last.end, *verdict))
    return found


def braces_in_values(helm: HelmSource) -> list[Braces]:
    """In the strings that the user typed. Helm runs those that the chart gives to `tpl`."""
    own = [helm.chart.defaults(helm.dialect.major)] if helm.is_own(helm.chart) else []
    inline = (helm.source.written.get("helm", name) for name in ("values", "valuesObject"))
    layers: list[Node] = [*own, *(layer.values for layer in helm.files), *filter(None, inline)]
    typed = (layer for layer in layers if not layer.file.origin and b"{{" in layer.file.data)
    strings = {node: None for layer in typed for _, node in layer.walk() if isinstance(node, Scalar)}
    return [one for node in strings if "{{" in node.text for one in foreign_braces(node.file, node.start, node.end)]


def braces_at_fault(helm: HelmSource, failure: Failure) -> Diagnosis | None:
    """Helm stops at the first, and the edit escapes the others of that file too."""
    if failure.cause not in _MAY_BE_BRACES or failure.location.file.origin:
        return None
    in_values = "error calling tpl" in failure.error
    found = braces_in_values(helm) if in_values else foreign_braces(failure.location.file)
    names = [first or second for first, second in _NAMED_IN_ERROR.findall(failure.error)][-1:]
    is_parsing = "not defined" not in failure.error and re.search(r"bad character|unexpected", failure.error)
    named = (one for one in found if any(name in one.text for name in names) or (is_parsing and one.is_certain))
    if not (first := next((one for one in named if in_values or _is_on(one, failure.location.line)), None)):
        return None
    if meant := _meant_for_helm(first.field, helm):
        return Diagnosis(f"Helm has nothing by the name {'.'.join(first.field)}", f"write {meant}", first.location)
    alike = [one for one in found if one.file is first.file]
    # A chart gives only some of its values to `tpl`, so an escape in the others would stay in the output.
    is_sure = not in_values and all(one.is_certain for one in alike)
    edits = proved(helm.rendered, (one.escape for one in alike)) if is_sure else ()
    before = first.location.text[: first.location.column - 1]
    quotes = ", and put the value in quotes" if not edits and _STARTS_A_VALUE.search(before) else ""
    how = "The chart gives this value to tpl, so Helm" if in_values else "Helm"
    message = f"{how} runs these braces, which seem to be meant for another tool"
    others = tuple(one.location._replace(label="these too") for one in alike[:4] if one is not first and not in_values)
    return Diagnosis(message, first.advice(helm) + quotes, first.location, others, edits)


def by_file(found: Iterable[Braces]) -> Iterator[list[Braces]]:
    files: dict[str, list[Braces]] = {}
    for one in found:
        files.setdefault(one.file.path, []).append(one)
    return iter(files.values())


def _is_on(braces: Braces, line: int) -> bool:
    return braces.file.line_of(braces.start) <= line <= braces.file.line_of(braces.end - 1)


def _judged(action: Action, text: str, declared: set[str]) -> tuple[bool, tuple[str, ...]] | None:
    """Whether it is certain and which field it reads, or None for an action that may well be Helm's."""
    inside = text[action.start + len(action.opening) : action.end - len(action.closing)].strip()
    variables = {word.text.partition(".")[0] for word in action.terms if word.text.startswith("$")}
    if action.keyword == "else" or (variables - {"$"}) & declared:
        return None
    if ARGO_TAG_START.match(inside) or variables.intersection(_ALERT_VARIABLES) or _OTHERS_CALLS.match(inside):
        return True, ()
    if _BARE_NAME.fullmatch(inside) and inside not in _WORDS_OF_HELM:
        return (
            None
            if closest(inside, _WORDS_OF_HELM, 0.66) or inside in ("if", "range")
            else (False, (*inside.split("."),))
        )
    fields = [path for word in action.terms if (path := field_path(word))]
    if alert := next((path for path in fields if path[0] in _ALERT_FIELDS and "define" not in action.blocks), None):
        return True, tuple(alert)
    unknown = next((path for path in action.root_fields() if path[0] not in HELM_OBJECTS), None)
    return (False, tuple(unknown)) if unknown else None


def _end_of(listed: tuple[Action, ...], index: int) -> Action | None:
    depth = len(listed[index].blocks) + 1
    later = (listed[at] for at in range(index + 1, len(listed)))
    return next((one for one in later if one.keyword == "end" and len(one.blocks) == depth), None)


def _meant_for_helm(field: tuple[str, ...], helm: HelmSource) -> str | None:
    """What a slip stands for, as `.values.a` or `.a` does for `.Values.a`."""
    if not field:
        return None
    if near := closest(field[0].capitalize(), HELM_OBJECTS, 0.85):
        return "." + ".".join((near, *field[1:]))
    return ".Values." + ".".join(field) if helm.defaults.get(*field) or helm.user.get(*field) else None
