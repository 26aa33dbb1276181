"""A generator that runs a program, whose objects preflight therefore cannot see."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.subject import Subject
from preflight.model.findings import Finding, Severity


def check(subject: Subject) -> Iterator[Finding]:
    for generator in subject.generators_not_run:
        kind = generator.string_at("kind")
        yield Finding(
            Severity.NOTE,
            (generator.get("kind") or generator).location(),
            f"The objects that the {kind} generator makes are unchecked, since preflight runs no plugin",
            notes=("All other objects of the source are checked.",),
            subject=kind,
        )
