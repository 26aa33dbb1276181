"""Two sets of parameters that give the same Application name."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.model.findings import Finding, Severity
from preflight.snapshot.expansions import Expansion


def check(expansion: Expansion) -> Iterator[Finding]:
    duplicates = expansion.observations.duplicates
    if not duplicates:
        return
    node, first, second = duplicates[0]
    name, others = node.string_at(), len({duplicate.name.string_at() for duplicate in duplicates}) - 1
    differing = [key for key, value in first.values.items() if second.values.get(key) != value]
    yield Finding(
        Severity.ERROR,
        node.location(),
        f'Several Applications are named "{name}"' + (f", and {others} more of the names repeat" if others else ""),
        related=(first.origin.location("these parameters"), second.origin.location("and these give the same name")),
        tool_error=f"ApplicationSet {expansion.name} contains applications with duplicate name: {name}",
        tool=f"Argo CD {expansion.environment.release}",
        fix=f"put a parameter that differs in the name, such as `{differing[0]}`"
        if differing
        else "remove one of them",
        subject=expansion.name,
    )
