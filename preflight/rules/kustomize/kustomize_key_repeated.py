"""A key that a kustomization has twice, of which Kustomize keeps the last."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.kustomize.source import kustomize_sources
from preflight.analysis.repeated_keys import loses_something, repeated_keys
from preflight.analysis.subject import Subject
from preflight.analysis.values_file import named
from preflight.documents.nodes import Mapping, Sequence
from preflight.model.findings import Finding, Severity


def check(subject: Subject) -> Iterator[Finding]:
    roots = [one.node for kustomize in kustomize_sources(subject) for one in kustomize.own]
    maps = ((path, node) for root in roots for path, node in root.walk() if isinstance(node, Mapping))
    for path, mapping in maps:
        for name, earlier, later in repeated_keys(mapping):
            are_lists = isinstance(earlier.value, Sequence) and isinstance(later.value, Sequence)
            kept = later.value.plain()
            is_kept = are_lists and all(item in kept for item in earlier.value.plain())
            if not is_kept and loses_something(earlier.value, later.value):
                key, first = named((*path, name)), earlier.key.line
                yield Finding(
                    Severity.WARNING,
                    later.key.location("this one replaces the earlier one whole"),
                    f"{key} is written twice, and Kustomize drops what line {first} says",
                    other_lines=(first,),
                    fix=f"put all the items under one {name}" if are_lists else f"write {name} once",
                    subject=key,
                )
