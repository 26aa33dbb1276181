"""An object that the repo-server hands over, and that the controller or the API server then refuses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd import hooks
from preflight.argocd.application import UNKNOWN
from preflight.argocd.releases import Tracking
from preflight.documents.nodes import KeyPath, Mapping, Node, Scalar, dotted, is_null
from preflight.model.findings import Finding, Severity
from preflight.render.results import RenderedApplication, RenderedSource, SourceType
from preflight.rules.applications.helm_source import HelmSource, key_location, source_location
from preflight.rules.applications.metadata_values import cause_in_values, rejected_metadata, string_advice, string_maps
from preflight.rules.applications.wording import object_name

_LONGEST_LABEL = 63


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    for source in rendered.sources:
        helm = HelmSource(rendered, source, source.helm) if source.helm else None
        rejected = {id(error.node) for error in rejected_metadata(rendered, source)}
        entries = (entry for item in source.objects for entry in _not_strings(item))
        explained = (
            {(path[-1], repr(value.plain())) for path, value in entries if id(value) in rejected} if rejected else ()
        )
        for item in source.objects:
            if hooks.is_applied(item, rendered.settings.release):
                findings = [] if id(item.get("metadata")) in rejected else list(_incomplete(source, item))
                faults = [pair for pair in _not_strings(item) if (pair[0][-1], repr(pair[1].plain())) not in explained]
                findings += [_not_a_string(helm, item, path, value) for path, value in faults]
                yield from map(helm.placed, findings) if helm else findings
    name = rendered.application.name
    is_labelled = rendered.settings.tracking is Tracking.LABEL
    if is_labelled and len(name) > _LONGEST_LABEL and UNKNOWN not in name and rendered.objects:
        at = key_location(rendered.application.node, ("metadata", "name"))
        message = f"The sync fails: this name goes into a label of every object, and passes {_LONGEST_LABEL} characters"
        yield Finding(Severity.ERROR, at, message, fix="shorten it, or track by annotation", subject="name")


def _incomplete(source: RenderedSource, item: Mapping) -> Iterator[Finding]:
    kind, has_version = item.string_at("kind"), bool(item.string_at("apiVersion"))
    has_name = bool(item.string_at("metadata", "name"))
    at = key_location(item, ("kind",)) if has_version else item.location()
    name = item.get("metadata", "name")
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
        at = name.location()
    elif has_version and not has_name and not item.string_at("metadata", "generateName"):
        message, fix = (
            f"The sync fails: this {kind} has no string in metadata.name",
            "give it a name, or exclude the file",
        )
    elif has_version and not has_name and not hooks.is_hook(item):
        message, fix = f"The sync fails: generateName works only for hooks, and this {kind} is none", "give it a name"
    else:
        return
    related = (source_location(source, "deployed by this source"),)
    yield Finding(Severity.ERROR, at, message, related=related, fix=fix, subject=object_name(item))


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
