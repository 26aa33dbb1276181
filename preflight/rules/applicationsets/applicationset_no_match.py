"""A selector, a merge entry or a whole generator that comes to nothing."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.model.findings import Finding, Severity
from preflight.snapshot.expansions import Expansion


def check(expansion: Expansion) -> Iterator[Finding]:
    if expansion.failure:
        return
    name, observations = expansion.name, expansion.observations
    unmatched = [search for search in observations.selectors.values() if not search.matched]
    for node, _, advice in unmatched:
        # A selector is often a switch that is off. One that can never match has advice.
        severity = Severity.WARNING if advice else Severity.NOTE
        subject = f"{name} {node.string_at() or node.string_at('key')}"
        yield Finding(severity, node.location(), "This selector matches nothing", fix=advice, subject=subject)
    for node, matched, advice in observations.overrides.values():
        if not matched:
            message = "No entry of the first generator has these merge keys, so this one is dropped"
            severity = Severity.WARNING if advice else Severity.NOTE
            yield Finding(severity, node.location(), message, fix=advice, subject=f"{name} merge")
    if not unmatched and not observations.git_searches:
        for key in observations.empty_generators:
            message = "This generator gives no Application"
            yield Finding(Severity.NOTE, key.location(), message, subject=f"{name} {key.string_at()}")
