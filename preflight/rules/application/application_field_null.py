"""A null in the `valuesObject` of an ApplicationSet's template, which the controller leaves out."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from preflight.analysis.helm_source import key_location, leaves
from preflight.analysis.subject import Subject
from preflight.documents.nodes import KeyPath, Node, dotted, is_null
from preflight.model.findings import Finding, Severity


def check(rendered: Subject) -> Iterator[Finding]:
    application_set = rendered.application.generated_by
    nulls = _written_nulls(application_set) if application_set else {}
    for helm in rendered.working_helm_sources if nulls else ():
        values = helm.source.written.get("helm", "valuesObject")
        for path, null in nulls.get(values.start, []) if values else ():
            survivor = helm.final.get(*path)
            if survivor and survivor.plain() not in (None, {}, [], "") and helm.inline.get(*path) is None:
                yield Finding(
                    Severity.WARNING,
                    null.location(),
                    f"The ApplicationSet controller drops this null, so {dotted(path)} is not deleted",
                    related=(key_location(helm.final, path, "this stays"),),
                    fix="put the null in the helm.values string or in a value file",
                    subject=dotted(path),
                )


@lru_cache(maxsize=16)
def _written_nulls(application_set: Node) -> dict[int, list[tuple[KeyPath, Node]]]:
    """By the position of their `valuesObject`, which the generated Applications keep."""
    found = {
        values.start: [(path, node) for path, node in leaves(values) if is_null(node) and node.end > node.start]
        for place, values in application_set.walk()
        if place[-2:] == ("helm", "valuesObject")
    }
    return {start: nulls for start, nulls in found.items() if nulls}
