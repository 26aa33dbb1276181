"""A field of an ApplicationSet that has no effect."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.documents.nodes import dotted
from preflight.model.findings import Finding, Severity
from preflight.snapshot.expansions import Expansion

_OF_THE_SET = dict.fromkeys(
    ("preserveResourcesOnDeletion", "applicationsSync"), "move it to spec.syncPolicy of the ApplicationSet itself"
)


def check(expansion: Expansion) -> Iterator[Finding]:
    name, observations = expansion.name, expansion.observations
    dropped = [(problem, "kubectl refuses it, and a sync drops it") for problem in expansion.problems]
    unread = [(problem, "the controller passes over it") for problem in observations.unknown_fields.values()]
    may_be_new = expansion.environment.release.is_newer_than_known
    severity = Severity.NOTE if may_be_new else Severity.WARNING
    for problem, effect in dropped + unread:
        if not problem.refused:
            message = problem.not_a_field + (", unless this release has added it" if may_be_new else f": {effect}")
            subject = f"{name} {dotted(problem.path)}"
            fix = problem.suggestion or _OF_THE_SET.get(str(problem.path[-1]))
            yield Finding(severity, problem.location, message, fix=fix, subject=subject)
    for location, field, reason in observations.ignored.values():
        yield Finding(Severity.WARNING, location, f"`{field}` has no effect: {reason}", subject=f"{name} {field}")
