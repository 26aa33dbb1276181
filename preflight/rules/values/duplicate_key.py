"""A key that is written twice in one map."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.repeated_keys import loses_something, repeated_keys
from preflight.analysis.values_file import ValuesFile, named
from preflight.documents.nodes import Entry
from preflight.model.findings import Finding, Severity


def check(values: ValuesFile) -> Iterator[Finding]:
    for path, mapping in values.mappings:
        for name, earlier, later in repeated_keys(mapping):
            yield _finding(named((*path, name)), earlier, later)


def _finding(name: str, earlier: Entry, later: Entry) -> Finding:
    loses = loses_something(earlier.value, later.value)
    first, second = earlier.key.location(), later.key.location("this one replaces the earlier one whole")
    return Finding(
        Severity.WARNING if loses else Severity.NOTE,
        second,
        f"{name} is written twice, and Helm drops what line {first.line} says" if loses else f"{name} is written twice",
        (first.line,),
        fix="write the key once",
        subject=name,
    )
