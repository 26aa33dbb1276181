"""Keeps the rules from judging what a plugin fills in later."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.argocd.plugins import PLACEHOLDER
from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedApplication


def without_placeholders(findings: Iterable[Finding], rendered: RenderedApplication) -> Iterator[Finding]:
    """Leaves out those that quote one, such as that nothing creates the namespace `<namespace>`."""
    texts = [resource.json for source in rendered.sources if source.has_placeholders for resource in source.resources]
    for finding in findings:
        if not any(blank in text for blank in PLACEHOLDER.findall(finding.message) for text in texts):
            yield finding
