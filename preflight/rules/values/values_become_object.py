"""A values file that Argo CD takes for an object, because it has `kind` at its top."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.directory_advice import exclusion, source_location, unused_note
from preflight.analysis.values_file import ValuesFile
from preflight.model.findings import Finding, Severity


def check(values: ValuesFile) -> Iterator[Finding]:
    if values.exposure is None or not values.alone.verdict.objects or values.is_manifest:
        return
    item = values.alone.objects[0]
    label = "a string under kind, at the top, is all that makes an object"
    finding = Finding(
        Severity.NOTE if values.exposure is Severity.NOTE else Severity.WARNING,
        (item.key_at("kind") or item).location(label),
        "Argo CD takes this values file for a nameless object wherever it lies in a folder that it reads as manifests",
        fix="keep the file out of directory sources, with directory.exclude",
        subject="kind",
    )
    if not values.use.readers:
        yield finding
    for reach in values.use.readers:
        advice, edits = exclusion(reach)
        yield finding._replace(
            severity=Severity.ERROR,
            message="Argo CD takes this values file for an object with no name, which cannot be applied",
            related=(source_location(reach),),
            app=reach.rendered.key,
            fix=advice,
            edits=edits,
            notes=unused_note(values, reach),
        )
