"""An object that the repo-server hands over, and that the controller or the API server then refuses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd import hooks
from preflight.argocd.application import UNKNOWN
from preflight.argocd.releases import Tracking
from preflight.documents.nodes import KeyPath, Mapping, Node, dotted, is_null
from preflight.model.findings import Finding, Severity
from preflight.render.results import RenderedApplication, RenderedSource, SourceType
from preflight.rules.applications.helm_source import HelmSource, key_location, source_location
from preflight.rules.applications.metadata_values import given_value, string_maps
from preflight.rules.applications.wording import object_name

_LONGEST_LABEL = 63


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    if rendered.failure:
        return
    for source in rendered.sources:
        helm = HelmSource(rendered, source, source.helm) if source.helm else None
        for item in source.objects:
            if hooks.is_applied(item, rendered.settings.release):
                findings = [*_incomplete(source, item), *_not_strings(helm, item)]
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
    if not kind:
        message, fix = "This has no kind, so the controller cannot load the Application's objects", "exclude the file"
    elif item.string_at("apiVersion").startswith("kustomize.config.k8s.io/"):
        message = f"The sync fails: Argo CD sends this {kind} to the cluster as an object"
        fix = "point path at the kustomization's folder with no directory block, or exclude the file"
    elif not has_version and (has_name or source.type is not SourceType.DIRECTORY):
        message, fix = f"The sync fails: {object_name(item)} has no apiVersion", "add it, spelt apiVersion"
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
    at = key_location(item, ("kind",)) if has_version else item.location()
    yield Finding(Severity.ERROR, at, message, related=related, fix=fix, subject=object_name(item))


def _not_strings(helm: HelmSource | None, item: Mapping) -> Iterator[Finding]:
    for path, strings in string_maps(item):
        for name, (_, value) in strings.entries_at().items():
            if not isinstance(value.plain(), str):
                yield _not_a_string(helm, item, (*path, name), value)


def _not_a_string(helm: HelmSource | None, item: Mapping, path: KeyPath, value: Node) -> Finding:
    given = given_value(helm, str(path[-1]), value) if helm else None
    printed, what = key_location(item, path), f"the {str(path[-2])[:-1]} {path[-1]} of {object_name(item)}"
    is_parameter = helm and any(
        given and given.start == s.value.start and given.file is s.value.file for _, s in helm.settings
    )
    if is_null(value):
        severity, fix = Severity.WARNING, "give it a value, in quotes"
        message = f"Since {what} is null, the Application stays OutOfSync after a sync"
    else:
        severity, fix = Severity.ERROR, "add  forceString: true" if is_parameter else "quote the value"
        message = f"The sync fails: {what} is not a string"
    at, related = (given.location(), (printed._replace(label="printed here"),)) if given else (printed, ())
    return Finding(severity, at, message, related=related, fix=fix, subject=f"{object_name(item)} {dotted(path)}")
