"""A key that is written twice in one map."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.values_file import ValuesFile, is_as_written, named
from preflight.documents.builder import is_merge_key
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, is_null
from preflight.documents.scalars import json_key
from preflight.model.findings import Finding, Severity


def check(values: ValuesFile) -> Iterator[Finding]:
    for path, mapping in values.mappings:
        for name, earlier, later in repeated_keys(mapping):
            yield _finding(named((*path, name)), earlier, later)


def repeated_keys(mapping: Mapping) -> Iterator[tuple[str, Entry, Entry]]:
    """Each entry that replaces an earlier one, after its name and that earlier one."""
    seen: dict[str | None, Entry] = {}
    for entry in () if is_as_written(mapping) else mapping.written:
        if isinstance(entry.key, Scalar) and not is_merge_key(entry.key):
            name = json_key(entry.key.value)
            if earlier := seen.get(name):
                yield name or "", earlier, entry
            seen[name] = entry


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


def loses_something(earlier: Node, later: Node) -> bool:
    """An empty placeholder, or what the later value repeats, is no loss."""
    if is_null(earlier) or earlier.plain() in ("", [], {}):
        return False
    if isinstance(earlier, Mapping) and isinstance(later, Mapping):
        pairs = ((child, later.get(name)) for name, child in earlier.children())
        return any(other is None or loses_something(child, other) for child, other in pairs)
    return bool(earlier.plain() != later.plain())
