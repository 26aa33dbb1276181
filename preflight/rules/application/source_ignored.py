"""Parts of a source that Argo CD never looks at."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.helm_source import key_location
from preflight.analysis.subject import Subject
from preflight.argocd.controller.spec import normalized
from preflight.documents.nodes import Node
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import SourceType


def check(rendered: Subject) -> Iterator[Finding]:
    application = rendered.application
    single = application.node.get("spec", "source")
    if application.has_multiple_sources and single and single.entries_at():
        listed = [source.plain() for source in application.sources]
        yield Finding(
            Severity.NOTE if single.plain() in listed or application.generated_by else Severity.WARNING,
            key_location(application.node, ("spec", "source")),
            "Argo CD ignores source when sources is set",
            fix="move it into the sources list",
            subject="source",
        )
    for source in rendered.sources:
        if source.type is SourceType.REF:
            yield from _options_of_a_ref(source.written)


def _options_of_a_ref(source: Node) -> Iterator[Finding]:
    for tool in ("helm", "kustomize", "directory"):
        if normalized(source).entries_at(tool):
            yield Finding(
                Severity.WARNING,
                key_location(source, (tool,)),
                f"This source has no path and no chart, so nothing is rendered and its {tool} block has no effect",
                fix="move the block to the source that has the chart" if tool == "helm" else "add a path",
                subject=f"{source.string_at('ref')}.{tool}",
            )
