"""Values after a `---` that Helm 3 never reads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.values_file import ValuesFile
from preflight.helm.values import read_values
from preflight.model.findings import Finding, Severity

SEPARATOR = re.compile(r"(?:\s|#[^\r\n]*+|\.\.\.(?=\s)|(?!))*+(?=---(?:\s|$))")
_CONTENT = re.compile(r"(?:\s|#[^\r\n]*+|(?:---|\.\.\.)(?=\s|$)|(?!))*+(?=\S)")


def check(values: ValuesFile) -> Iterator[Finding]:
    file = values.file
    for start, end in () if values.is_manifest else values.reading.unread:
        separator, content = SEPARATOR.match(file.text, start, end), first_content(file.text, start, end)
        if separator and content is not None:
            merged, first = read_values(file, 4).values, values.reading.values
            is_harmless = merged and first and merged.plain() == first.plain()
            yield Finding(
                Severity.NOTE if is_harmless else Severity.WARNING,
                file.span(separator.end(), separator.end() + 3, "Helm 3 stops reading here"),
                "Helm 3 reads only the first document of a values file, and ignores the rest",
                (file.line_of(content),),
                fix="join the documents into one, or put each in a file of its own",
                notes=("Helm 4, which Argo CD bundles from 3.5, reads and merges them all",),
                subject="later documents",
            )


def first_content(text: str, start: int, end: int) -> int | None:
    """Where the first thing is that is no comment, space or separator."""
    match = _CONTENT.match(text, start, end)
    return match.end() if match else None
