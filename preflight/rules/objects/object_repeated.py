"""An object that an Application renders more than once."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import object_name
from preflight.analysis.helm_source import HelmSource, key_location
from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.repo_server.tracking import group_version_kind
from preflight.documents.nodes import Mapping
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedSource

_RELATED = 3


def check(rendered: Subject) -> Iterator[Finding]:
    destination = rendered.application.node.string_at("spec", "destination", "namespace")
    copies: dict[tuple[str, ...], list[tuple[RenderedSource, Mapping]]] = {}
    for source in rendered.sources:
        for item in source.objects:
            group, _, kind = group_version_kind(item)
            name, namespace = item.string_at("metadata", "name"), item.string_at("metadata", "namespace")
            if name and UNKNOWN not in name:
                copies.setdefault((group, kind, namespace or destination, name), []).append((source, item))
    for *dropped, (source, kept) in (found for found in copies.values() if len(found) > 1):
        # A later source that replaces an object of an earlier one is a documented use.
        is_lossy = any(other is source and item.plain() != kept.plain() for other, item in dropped)
        at, *others = (key_location(item, ("metadata", "name")) for _, item in (*dropped[:_RELATED], (source, kept)))
        finding = Finding(
            Severity.WARNING if is_lossy else Severity.NOTE,
            at,
            f"{object_name(kept)} is rendered {len(dropped) + 1} times; Argo CD applies only the last, "
            "and shows a RepeatedResourceWarning",
            related=(*others[:-1], others[-1]._replace(label="this one is applied")),
            fix="give them different names" if is_lossy else "render it once",
            subject=object_name(kept),
        )
        first = dropped[0][0]
        yield HelmSource(rendered, first, first.helm).placed(finding) if first.helm else finding
