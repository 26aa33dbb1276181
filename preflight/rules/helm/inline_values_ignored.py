"""`helm.values` beside `helm.valuesObject`."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import lines_beside, some_of
from preflight.analysis.helm_source import key_location, leaves
from preflight.analysis.subject import Subject
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Scalar, dotted, is_null
from preflight.helm.values import read_values
from preflight.model.findings import Finding, Severity


def check(rendered: Subject) -> Iterator[Finding]:
    for source in rendered.sources:
        text, winner = source.spec.get("helm", "values"), source.spec.get("helm", "valuesObject")
        if not isinstance(text, Scalar) or winner is None or is_null(winner):
            continue
        values = read_values(embedded_file(text), rendered.environment.release.helm_major).values
        kept = {path: node.plain() for path, node in leaves(winner)}
        lost = [dotted(path) for path, node in leaves(values or text) if kept.get(path, ...) != node.plain()]
        if lost:
            at = key_location(source.spec, ("helm", "values"))
            cause = key_location(source.spec, ("helm", "valuesObject"), "this replaces it")
            yield Finding(
                Severity.WARNING,
                at,
                f"Argo CD ignores helm.values when valuesObject is set, so the chart does not get {some_of(lost)}",
                other_lines=lines_beside(at, [cause]),
                related=(cause,) * (cause.path != at.path),
                fix="move every key into one of the two fields",
                subject="helm.values",
            )
