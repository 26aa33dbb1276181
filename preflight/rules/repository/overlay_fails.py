"""An overlay of Applications that Kustomize cannot build."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import diagnose
from preflight.files.paths import joined
from preflight.model.findings import Finding, Severity
from preflight.snapshot.snapshot import Snapshot


def check(snapshot: Snapshot) -> Iterator[Finding]:
    # Where an Application reads the folder, that Application fails.
    read = {joined("", it.string_at("path")) for one in snapshot.declared.values() for it in one.application.sources}
    for folder, failure in snapshot.unbuilt.items():
        if folder not in read:
            yield Finding(
                # Whoever applies it by hand may have files that git ignores.
                Severity.WARNING,
                failure.location,
                f"Kustomize cannot build {snapshot.tree.shown(folder) or '.'}, so none of its Applications is deployed",
                tool_error=failure.error,
                tool="Kustomize",
                fix=diagnose(failure).fix,
                subject=folder,
            )
