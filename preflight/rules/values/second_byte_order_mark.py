"""A file that was given a byte order mark twice, which makes go-yaml skip characters."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.values_file import ValuesFile
from preflight.documents.characters import MARK
from preflight.helm.values import read_values
from preflight.model.findings import Finding, Severity


def check(values: ValuesFile) -> Iterator[Finding]:
    file, read = values.file, values.reading.values
    if not file.text.startswith(MARK) or values.use.is_inline or values.is_manifest:
        return
    meant = read_values(file.with_text(file.text.lstrip(MARK)), values.release.helm_major, values.use.is_chart_default)
    if meant.values is not None and (read is None or read.plain() != meant.values.plain()):
        yield Finding(
            Severity.WARNING,
            file.at(1),
            f"This file starts with two byte order marks, so {values.helm} skips the first character of its lines",
            fix="save the file as UTF-8 without a byte order mark",
            subject="second byte order mark",
        )
