"""What the application controller makes of a spec before any source is read."""

from __future__ import annotations

import re
from collections.abc import Iterable

from preflight.argocd.api.schema import SchemaProblem
from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.failures import Cause, Failed, Failure
from preflight.argocd.releases import Feature, Release
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence, is_null

# These do not keep a `kustomize` block from counting as empty.
KUSTOMIZE_MODIFIERS = (
    "forceCommonLabels",
    "forceCommonAnnotations",
    "commonAnnotationsEnvsubst",
    "labelWithoutSelector",
    "labelIncludeTemplates",
)


def field(node: Node, *path: str) -> Node:
    """The value at `path`, or the nearest thing above it that exists."""
    while path and node.get(*path) is None:
        path = path[:-1]
    return node.get(*path) or node


def refusal_of(stored: Application, admission: Iterable[SchemaProblem], release: Release) -> Failure | None:
    """Why the API server or the controller takes no such Application."""
    if problem := next((problem for problem in admission if problem.refused), None):
        return Failure(Cause.FIELD_REFUSED, problem.error, problem.location, problem.node)
    try:
        _validate(stored)
        ref_sources(stored, release)
    except Failed as failed:
        # A generator's parameters may supply what is missing.
        has_patch = stored.generated_by and stored.generated_by.get("spec", "templatePatch")
        return None if stored.missing_parameters and has_patch else failed.failure
    return None


def _validate(application: Application) -> None:
    """The InvalidSpecError conditions that depend on no project and no cluster."""
    spec = field(application.node, "spec")
    if application.is_hydrated:
        _validate_branches(field(spec, "sourceHydrator"))
    for source in application.sources or [spec]:
        _validate_source(source, application.has_multiple_sources)
    name, server = spec.string_at("destination", "name"), spec.string_at("destination", "server")
    if name and server and UNKNOWN not in (name, server):
        message = f"application destination can't have both name and server defined: {name} {server}"
        raise Failed(Cause.DESTINATION_TWICE, message, field(spec, "destination", "name"))
    if not name and not server:
        raise Failed(
            Cause.DESTINATION_MISSING, "Destination server missing from app spec", spec.key_at("destination") or spec
        )


def _validate_branches(hydrator: Node) -> None:
    for name, condition in (("syncSource", ""), ("hydrateTo", "when spec.sourceHydrator.hydrateTo is set, ")):
        if hydrator.entries_at(name) and not hydrator.string_at(name, "targetBranch"):
            message = f"{condition}spec.sourceHydrator.{name}.targetBranch is required"
            raise Failed(Cause.BRANCH_MISSING, message, field(hydrator, name, "targetBranch"))


def _validate_source(source: Node, is_one_of_many: bool) -> None:
    targets = ("path", "chart", "ref") if is_one_of_many else ("path", "chart")
    if not source.string_at("repoURL") or not any(map(source.string_at, targets)):
        if is_one_of_many:
            needed = "either source.path, source.chart, or source.ref are required for source ..."
        else:
            needed = "either spec.source.path or spec.source.chart are required"
        raise Failed(Cause.SOURCE_INCOMPLETE, f"spec.source.repoURL and {needed}", source)
    if source.string_at("chart") and not source.string_at("targetRevision"):
        message = "spec.source.targetRevision is required if the manifest source is a helm chart"
        raise Failed(Cause.CHART_VERSION_MISSING, message, field(source, "chart"))


def ref_sources(application: Application, release: Release) -> dict[str, Node]:
    """The sources by `$ref`. Before 3.5, a list of one source has none."""
    refs: dict[str, Node] = {}
    has_refs = len(application.sources) > 1 or release.has(Feature.SOLE_SOURCE_HAS_REF)
    for source in application.sources if has_refs else ():
        if not (ref := source.string_at("ref")):
            continue
        if not re.fullmatch(r"[a-zA-Z0-9_-]+", ref.replace(UNKNOWN, "_")):
            message = f"sources.ref {ref} cannot contain any special characters except '_' and '-'"
            raise Failed(Cause.REF_NAME, message, field(source, "ref"))
        if refs.setdefault(f"${ref}", source) is not source:
            raise Failed(
                Cause.REF_REPEATED, "invalid sources: multiple sources had the same `ref` key", field(source, "ref")
            )
    return refs


def normalized(source: Node) -> Node:
    """The controller removes blocks that set nothing from a single source, so they do not choose its type."""
    if not isinstance(source, Mapping):
        return source
    empty = [name for name in ("helm", "kustomize", "directory") if name in source.entries]
    empty = [name for name in empty if _sets_nothing(source.entries[name].value)]
    entries = {name: entry for name, entry in source.entries.items() if name not in empty}
    return Mapping(source.file, source.start, source.end, entries) if empty else source


def _sets_nothing(node: Node) -> bool:
    if isinstance(node, Scalar):
        return not node.value
    if isinstance(node, Sequence):
        return not node.items
    if not is_null(node.get("valuesObject")) or node.entries_at("commonLabels") or node.entries_at("commonAnnotations"):
        return False
    return all(name in KUSTOMIZE_MODIFIERS or _sets_nothing(value) for name, value in node.children())
