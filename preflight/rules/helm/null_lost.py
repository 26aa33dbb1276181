"""A null that was written to delete a default, which stays."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import argocd
from preflight.analysis.helm_source import HelmSource, key_location, leaves
from preflight.analysis.subject import Subject
from preflight.argocd.releases import Feature
from preflight.documents.nodes import KeyPath, Node, Scalar, dotted, is_null
from preflight.model.findings import Finding, Severity

_SERVER_SIDE = "ServerSideApply=true"


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        stripped = dict(_stripped_on_apply(helm))
        yield from stripped.values()
        for path in _written_nulls(helm.user):
            if path not in stripped:
                yield from _ignored(helm, helm.user, path, "put the null in the parent chart's values.yaml")
        if helm.is_own(helm.chart) and helm.chart.dependencies:
            defaults = helm.chart.defaults(helm.dialect.major)
            for path in _written_nulls(defaults):
                if helm.user.get(*path) is None:
                    yield from _ignored(helm, defaults, path, "give the null in helm.values or in a value file")


def _written_nulls(values: Node) -> Iterator[KeyPath]:
    """A key with nothing after it is a null too, but is seldom meant as one."""
    return (
        path for path, node in leaves(values) if isinstance(node, Scalar) and is_null(node) and node.end > node.start
    )


def _ignored(helm: HelmSource, values: Node, path: KeyPath, fix: str) -> Iterator[Finding]:
    survivor = helm.final.get(*path)
    if survivor and survivor.plain() not in (None, {}, [], ""):
        tool = f"Helm {helm.rendered.environment.release.helm}, which {argocd(helm.rendered)} runs"
        message = f"This null does not delete the default of {dotted(path)} in {tool}"
        related = (key_location(helm.final, path, "this stays"),)
        at = key_location(values, path)
        yield helm.placed(Finding(Severity.WARNING, at, message, related=related, fix=fix, subject=dotted(path)))


def _stripped_on_apply(helm: HelmSource) -> Iterator[tuple[KeyPath, Finding]]:
    values = helm.source.written.get("helm", "valuesObject")
    applier = _client_side_applier(helm.rendered) if values else None
    if not values or not applier:
        return
    for path in _written_nulls(values):
        holder = helm.from_files if helm.from_files.get(*path) else helm.defaults
        if (survivor := holder.get(*path)) and not is_null(survivor):
            yield (
                path,
                Finding(
                    Severity.WARNING,
                    key_location(values, path),
                    f"{applier} strips this null from valuesObject, so {dotted(path)} is not deleted",
                    related=(key_location(holder, path, "this stays"),),
                    fix="put the null in helm.values or in a value file, or apply the Application server-side",
                    subject=dotted(path),
                ),
            )


def _client_side_applier(rendered: Subject) -> str | None:
    """Who applies the Application in a way that drops nulls. The ApplicationSet controller does not."""
    application = rendered.application
    if application.generated_by:
        return None
    if not application.parent:
        return "kubectl apply"
    options = [option.string_at() for option in application.parent.node.items_at("spec", "syncPolicy", "syncOptions")]
    own = application.node.string_at("metadata", "annotations", "argocd.argoproj.io/sync-options")
    options += [option.strip() for option in own.split(",")]
    keeps = "Replace=true" in options or (_SERVER_SIDE in options and "ServerSideApply=false" not in options)
    if keeps or not rendered.environment.release.has(Feature.APPLY_STRIPS_NULLS):
        return None
    return f'The sync of "{application.parent.name}"'
