"""An unquoted value that reaches a string of the output otherwise than it was typed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from preflight.analysis.helm_source import HelmSource
from preflight.analysis.subject import Subject
from preflight.analysis.trials import with_values
from preflight.analysis.values_file import named
from preflight.documents.nodes import KeyPath, Node, Scalar, Sequence, is_null
from preflight.documents.scalars import go_number
from preflight.model.findings import Finding, Severity
from preflight.rules.values.number_changes import is_meant_as_text, is_password
from preflight.snapshot.applications import RenderedSource

_MOST_TRIALS = 6
# Kubernetes reads a quantity in any notation.
_QUANTITIES = frozenset(["requests", "limits", "hard", "capacity", "sizeLimit"])
_BOOLEAN_WORDS = ("true", "false")


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        suspects = [(path, node, forms) for path, node in _scalars(helm) if (forms := _printed_forms(helm, path, node))]
        output = _strings(helm.source) if suspects else ""
        shown = ((path, node, form) for path, node, forms in suspects for form in forms if _count(form, output))
        for path, node, form in islice(shown, _MOST_TRIALS):
            # Another value may print the same. With quotes, this one no longer does.
            trial = with_values(helm, {path: node.text})
            if _count(form, _strings(trial)) < _count(form, output) if trial else "e+" in form:
                read_as = "a boolean" if isinstance(node.value, bool) else "a number"
                printed = "otherwise than it is typed" if is_password(path) else f"as {form}"
                message = f"Helm reads {named(path)} as {read_as}, and it reaches the manifests {printed}"
                fix = "put it in quotes" if trial else "print it in the template with  | int64"
                yield helm.placed(Finding(Severity.WARNING, node.location(), message, fix=fix, subject=named(path)))


def _scalars(helm: HelmSource) -> Iterator[tuple[KeyPath, Scalar]]:
    for path, leaf in helm.written:
        for inner, node in leaf.walk() if isinstance(leaf, Sequence) else [((), leaf)]:
            if isinstance(node, Scalar) and isinstance(node.value, int | float) and node.text and not node.tag:
                yield (*path, *inner), node


def _printed_forms(helm: HelmSource, path: KeyPath, node: Scalar) -> list[str]:
    """How a template may print the value, where that would say something else than what was typed."""
    number, text = node.value, node.text
    assert isinstance(number, int | float)
    if isinstance(number, bool):
        is_word = text.lower() not in _BOOLEAN_WORDS and _is_no_switch(helm.default_under(path, node))
        return [str(number).lower()] * is_word
    if len(text) < 7 and text == str(number):
        return []
    printed = go_number(number)
    is_checked_as_file = not node.file.origin or not helm.rendered.application.node.file.origin
    if printed == text or (is_checked_as_file and is_meant_as_text(path, number, text)):
        return []
    if isinstance(number, int):
        return list(dict.fromkeys(form for form in (printed, str(number)) if form != text and text[0] != "+"))
    # 0.50 and 1.0 are amounts, while 1.10 is a version unless the chart has a number there.
    default = helm.default_under(path, node)
    is_version = re.fullmatch(r"[1-9]\d*\.\d*[1-9]0+", text) and (
        is_null(default) or isinstance(default and default.plain(), str)
    )
    return [printed] if is_version else []


def _is_no_switch(default: Node | None) -> bool:
    value = default and default.plain()
    return type(value) in (str, int, float) and str(value).lower() not in _BOOLEAN_WORDS


def _strings(source: RenderedSource) -> str:
    nodes = (pair for item in source.objects for pair in item.walk())
    return "\n".join(node.string_at() for path, node in nodes if _QUANTITIES.isdisjoint(path))


def _count(form: str, text: str) -> int:
    return len(re.findall(rf"(?<![\d.]){re.escape(form)}(?!\d)", text))
