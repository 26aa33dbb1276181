"""A file that fails a directory source for another reason than being values with the three markers."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.directory_advice import source_location
from preflight.analysis.values_file import ValuesFile
from preflight.model.findings import Finding


def check(values: ValuesFile) -> Iterator[Finding]:
    if values.exposure is None or values.alone.verdict.ok is not False:
        return
    decoding, is_manifest = values.alone.decoding, values.is_manifest
    if not is_manifest and (values.reading.error or decoding.by_markers):
        return
    finding = Finding(
        values.exposure,
        values.alone.fault or values.file.at(1),
        "Argo CD rejects this manifest" if is_manifest else "Argo CD fails on this file in a directory source",
        tool_error=values.alone.verdict.error,
        tool=f"Argo CD {values.release}",
        fix=_fix(values),
        notes=(f"the error that <nil> hides: {decoding.cause}",) if str(decoding.error).endswith(": <nil>") else (),
    )
    lacks_kind = decoding.cause is not None and decoding.cause.missing_kind
    if is_manifest and lacks_kind:
        finding = _about_kind(finding, values)
    if not values.use.readers:
        yield finding
    elif decoding.by_markers and lacks_kind:
        # The rules on Applications report every other failure of a source.
        for reach in values.use.readers:
            yield finding._replace(related=(source_location(reach),), app=reach.rendered.key)


def _fix(values: ValuesFile) -> str:
    if not values.is_manifest:
        return "keep the file out of directory sources, with directory.exclude"
    if values.alone.objects:
        return "make labels and annotations maps of strings: quote a number or a boolean"
    return "correct what the error names"


def _about_kind(finding: Finding, values: ValuesFile) -> Finding:
    from preflight.analysis.resemblance import misspelt_kind

    if misspelt := misspelt_kind(values.file, finding.line):
        return finding._replace(location=misspelt, fix="write kind")
    return finding._replace(fix="give this document a kind that is a string, and an apiVersion with at most one slash")
