"""A key such as `on` or `no`, which reaches the chart as `true` or `false`."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.values_file import ValuesFile, named
from preflight.documents.nodes import Scalar
from preflight.model.findings import Finding, Severity


def check(values: ValuesFile) -> Iterator[Finding]:
    for path, mapping in values.mappings:
        for key, _ in mapping.written if "true" in mapping.entries or "false" in mapping.entries else ():
            if isinstance(key, Scalar) and isinstance(key.value, bool) and key.text not in ("true", "false"):
                name = named((*path, key.text))
                yield Finding(
                    Severity.NOTE if key.text.lower() in ("true", "false") else Severity.WARNING,
                    key.location(),
                    f'Helm reads the key {name} as "{str(key.value).lower()}"',
                    fix=f'write "{key.text}" in quotes',
                    subject=name,
                )
