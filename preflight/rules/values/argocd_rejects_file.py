"""A file that fails a directory source for another reason than being values with the three markers."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.model.findings import Finding
from preflight.rules.values.subject import ValuesFile


def check(values: ValuesFile) -> Iterator[Finding]:
    # The rules on Applications report on a file that one of them reads.
    if values.exposure is None or values.use.readers or values.alone.verdict.ok is not False:
        return
    decoding, is_manifest = values.alone.decoding, values.is_manifest
    if not is_manifest and (values.reading.error or decoding.by_markers):
        return
    lacks_kind = decoding.cause is not None and decoding.cause.missing_kind
    if not is_manifest:
        fix = "keep the file out of directory sources, with directory.exclude"
    elif lacks_kind:
        fix = "give this document a `kind` that is a string, and an `apiVersion` with at most one slash"
    else:
        fix = None
    yield Finding(
        values.exposure,
        values.alone.fault or values.file.at(1),
        "Argo CD rejects this manifest" if is_manifest else "Argo CD fails on this file in a directory source",
        tool_error=values.alone.verdict.error,
        tool=f"Argo CD {values.release}",
        fix=fix,
        notes=(f"the error that <nil> hides: {decoding.cause}",) if str(decoding.error).endswith(": <nil>") else (),
    )
