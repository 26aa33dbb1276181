"""A values file among plain manifests that no Helm source uses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.directory_advice import is_unused, source_location, wiring
from preflight.analysis.values_file import ValuesFile
from preflight.model.findings import Finding, Severity


def check(values: ValuesFile) -> Iterator[Finding]:
    use, content = values.use, values.reading.values
    if not use.reaches or not is_unused(values) or values.is_manifest or not (content and content.entries):
        return
    if use.readers and (values.alone.decoding.by_markers or values.alone.verdict.objects):
        return  # The finding on that says this too.
    reach = use.reaches[0]
    yield Finding(
        Severity.WARNING,
        content.location(),
        "No Helm source uses this values file, so its values reach no chart",
        related=(source_location(reach, "reads {} as plain manifests, and runs no Helm"),),
        app=reach.rendered.key,
        fix=wiring(reach),
        subject="unused",
    )
