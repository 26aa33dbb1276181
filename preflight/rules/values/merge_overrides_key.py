"""A `<<` that comes after a key of the map's own, and so wins over it."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.values_file import ValuesFile, is_as_written, named
from preflight.documents.builder import is_merge_key
from preflight.documents.nodes import Scalar
from preflight.documents.scalars import json_key
from preflight.model.findings import Finding, Severity


def check(values: ValuesFile) -> Iterator[Finding]:
    for path, mapping in values.mappings:
        if is_as_written(mapping):
            continue
        merges = [entry.key for entry in mapping.written if is_merge_key(entry.key)]
        written = (entry for entry in (mapping.written if merges else ()) if not is_merge_key(entry.key))
        own = {json_key(entry.key.value) or "": entry for entry in written if isinstance(entry.key, Scalar)}
        for key, entry in own.items():
            winner = mapping.entries[key]
            if winner.key is not entry.key and winner.value.plain() != entry.value.plain():
                name, lost = named((*path, key)), entry.key.location()
                yield Finding(
                    Severity.WARNING,
                    merges[-1].location("Helm lets a merge win over the keys above it"),
                    f"<< replaces {name}, so line {lost.line} has no effect",
                    (lost.line,),
                    related=(winner.key.location("the value that wins"),),
                    fix="move the << line to the top of its map",
                    subject=name,
                )
