"""A values file that fails Argo CD because its text holds the three markers."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.directory_advice import exclusion, source_location, unused_note
from preflight.analysis.values_file import ValuesFile
from preflight.argocd.releases import Feature
from preflight.argocd.repo_server.manifests import SKIP_MARKER
from preflight.fix.markers import fix_markers, marker_places
from preflight.model.findings import Finding, Severity
from preflight.model.words import numbered_lines

_WHY = "with these three words, even in comments, a file counts as a manifest"


def check(values: ValuesFile) -> Iterator[Finding]:
    severity = values.exposure
    if severity is None or not values.alone.decoding.by_markers or values.reading.error or values.is_manifest:
        return
    *others, last = marker_places(values.file)
    respelling = fix_markers(values.file, values.reading, values.release)
    finding = Finding(
        severity,
        last._replace(label=_WHY),
        "Argo CD reads this values file as a manifest, and fails",
        tuple(place.line for place in others),
        tool_error=values.alone.verdict.error,
        tool=f"Argo CD {values.release}",
        fix=respelling.advice if respelling else _without_an_edit(values, last.line),
        edits=respelling.edits if respelling else (),
        subject="markers",
    )
    if severity is not Severity.ERROR:
        message = "Argo CD fails on this values file wherever a copy lies in a folder that it reads as manifests"
        yield finding._replace(message=message)
    elif not values.use.readers:
        yield finding._replace(notes=("Helm accepts it: it fails only in a folder that Argo CD reads as manifests",))
    for reach in values.use.readers:
        advice, edits = exclusion(reach)
        yield finding._replace(
            related=(source_location(reach),),
            app=reach.rendered.key,
            fix=f"{advice},\nor {respelling.advice}" if respelling else advice,
            edits=edits or finding.edits,
            notes=unused_note(values, reach),
        )


def _without_an_edit(values: ValuesFile, line: int) -> str:
    skip = f", or add the comment  # {SKIP_MARKER}" if values.release.has(Feature.SKIP_MARKER) else ""
    return (
        f"keep the file out of directory sources, with directory.exclude{skip}; "
        f"respelling a word, as on {numbered_lines([line])}, would change a value"
    )
