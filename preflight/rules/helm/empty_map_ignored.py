"""An empty map that seems to clear another, and is merged with it."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.helm_source import key_location, leaves
from preflight.analysis.subject import Subject
from preflight.documents.nodes import Mapping, dotted
from preflight.model.findings import Finding, Severity


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        below = [helm.defaults]
        for layer in [*(file.values for file in helm.files), helm.inline]:
            for path in (path for path, node in leaves(layer) if isinstance(node, Mapping)):
                filled = next((values for values in reversed(below) if values.entries_at(*path)), None)
                # A chart's own values.yaml is often listed again.
                if filled and layer.file.path != helm.defaults.file.path and helm.final.entries_at(*path):
                    finding = Finding(
                        Severity.NOTE,
                        key_location(layer, path),
                        f"Helm merges maps, so {{}} does not clear {dotted(path)}",
                        related=(key_location(filled, path, "this stays"),),
                        fix="to clear it, write null in a value file or in helm.values",
                        subject=dotted(path),
                    )
                    yield helm.placed(finding)
            below.append(layer)
