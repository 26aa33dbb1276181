"""An object that the repo-server hands over, and that the controller or the API server then refuses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import object_name
from preflight.analysis.helm_source import HelmSource, key_location, source_location
from preflight.analysis.metadata_values import cause_in_values, rejected_metadata, string_advice, string_maps
from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller import hooks
from preflight.argocd.controller.bodies import annotations_of
from preflight.argocd.controller.policy import sync_policy
from preflight.argocd.releases import Tracking
from preflight.argocd.repo_server.tracking import group_version_kind
from preflight.documents.nodes import KeyPath, Mapping, Node, Scalar, dotted, is_null
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedSource, SourceType

_LONGEST_LABEL = 63


def check(subject: Subject) -> Iterator[Finding]:
    return (finding._replace(stops_sync=finding.severity is Severity.ERROR) for finding in _faults(subject))


def _faults(rendered: Subject) -> Iterator[Finding]:
    for source in rendered.sources:
        helm = rendered.helm_of(source)
        findings = _in_source(rendered, source, helm)
        yield from map(helm.placed, findings) if helm else findings
    name = rendered.application.name
    is_labelled = rendered.environment.tracking is Tracking.LABEL
    if is_labelled and len(name) > _LONGEST_LABEL and UNKNOWN not in name and rendered.objects:
        at = key_location(rendered.application.node, ("metadata", "name"))
        message = f"The sync fails: this name goes into a label of every object, and passes {_LONGEST_LABEL} characters"
        yield Finding(Severity.ERROR, at, message, fix="shorten it, or track by annotation", subject="name")


def _in_source(rendered: Subject, source: RenderedSource, helm: HelmSource | None) -> Iterator[Finding]:
    """What the repo-server rejects is the matter of output-rejected, wherever else the same entry is printed."""
    rejected = {id(error.node) for error in rejected_metadata(source)}
    applied = [item for item in source.objects if hooks.is_applied(item, rendered.environment.release)]
    faults = [(item, path, value) for item in applied for path, value in _not_strings(item)]
    explained = {(path[-1], repr(value.plain())) for _, path, value in faults if id(value) in rejected}
    for item in applied:
        if id(item.get("metadata")) not in rejected:
            yield from _incomplete(source, item)
    for item, path, value in faults:
        is_harmless = is_null(value) and not _null_is_compared(rendered, item)
        if not is_harmless and (path[-1], repr(value.plain())) not in explained:
            yield _not_a_string(helm, item, path, value)


def _null_is_compared(rendered: Subject, item: Mapping) -> bool:
    """Only client-side apply drops it, where others store "". The diff reads it as "" only in a built-in kind."""
    from preflight.sync.plans import BUILT_IN_GROUPS

    policy = sync_policy(rendered.application.node, rendered.environment.release)
    method = policy.method(annotations_of({"metadata": (item.get("metadata") or item).plain()}))
    if group_version_kind(item)[0] in BUILT_IN_GROUPS:
        return not (method.server_side or method.replace)
    return method.server_side


def _incomplete(source: RenderedSource, item: Mapping) -> Iterator[Finding]:
    kind, has_version = item.string_at("kind"), bool(item.string_at("apiVersion"))
    has_name = bool(item.string_at("metadata", "name"))
    name, at = item.get("metadata", "name"), item.key_at("kind") if has_version else item
    if not kind:
        message, fix = "This has no kind, so the controller cannot load the Application's objects", "exclude the file"
    elif item.string_at("apiVersion").startswith("kustomize.config.k8s.io/"):
        message = f"The sync fails: Argo CD sends this {kind} to the cluster as an object"
        fix = "point path at the kustomization's folder with no directory block, or exclude the file"
    elif not has_version and (has_name or source.type is not SourceType.DIRECTORY):
        message, fix = f"The sync fails: {object_name(item)} has no apiVersion", "add it, spelt apiVersion"
    elif has_version and not has_name and isinstance(name, Scalar) and name.text and not is_null(name):
        read_as = "a boolean" if isinstance(name.value, bool) else "a number"
        message, fix = f"The sync fails: the name of this {kind} is read as {read_as}", "quote the name"
        at = name
    elif has_version and not has_name and not item.string_at("metadata", "generateName"):
        message, fix = (
            f"The sync fails: this {kind} has no string in metadata.name",
            "give it a name, or exclude the file",
        )
    elif has_version and not has_name and not hooks.is_hook(item):
        message, fix = f"The sync fails: generateName works only for hooks, and this {kind} is none", "give it a name"
        at = item.key_at("metadata", "generateName")
    else:
        return
    related = (source_location(source, "deployed by this source"),)
    yield Finding(Severity.ERROR, (at or item).location(), message, related=related, fix=fix, subject=object_name(item))


def _not_strings(item: Mapping) -> Iterator[tuple[KeyPath, Node]]:
    for path, strings in string_maps(item):
        for name, (_, value) in strings.entries_at().items():
            if not isinstance(value.plain(), str):
                yield (*path, name), value


def _not_a_string(helm: HelmSource | None, item: Mapping, path: KeyPath, value: Node) -> Finding:
    cause = cause_in_values(helm, str(path[-1]), value) if helm else None
    printed, what = key_location(item, path), f"the {str(path[-2])[:-1]} {path[-1]} of {object_name(item)}"
    if is_null(value):
        severity, message = Severity.WARNING, f"Since {what} is null, the Application stays OutOfSync after a sync"
    else:
        severity, message = Severity.ERROR, f"The sync fails: {what} is not a string"
    message += f". {cause.message}" if cause and cause.message else ""
    at, related = (cause.at, (printed._replace(label="printed here"),)) if cause and cause.at else (printed, ())
    fix = cause.fix if cause else string_advice(value)
    return Finding(severity, at, message, related=related, fix=fix, subject=f"{object_name(item)} {dotted(path)}")
