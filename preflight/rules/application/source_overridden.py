"""What `.argocd-source*.yaml` takes from an Application, and what it cannot change."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import some_of
from preflight.analysis.helm_source import key_location, leaves
from preflight.analysis.subject import Subject
from preflight.argocd.repo_server.overrides import FIXED_FIELDS, override_names
from preflight.argocd.repo_server.source_types import file_names
from preflight.documents.nodes import KeyPath, Mapping, Node, dotted
from preflight.files.paths import joined
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedSource


def check(rendered: Subject) -> Iterator[Finding]:
    for source in rendered.sources:
        earlier: list[Node] = [source.written]
        for override in source.overrides:
            yield from _ignored_fields(override)
            for path, new in leaves(override):
                old = next(filter(None, (layer.get(*path) for layer in reversed(earlier))), None)
                if old and path[0] not in FIXED_FIELDS and not _is_repeated(old, new):
                    yield _replaced(override, path, old, new)
            earlier.append(override)
        yield from _misnamed(rendered, source)


def _is_repeated(old: Node, new: Node) -> bool:
    """A list that the file only adds to loses nothing."""
    kept = [item.plain() for item in new.items_at()]
    return old.plain() == new.plain() or (bool(old.items_at()) and all(one.plain() in kept for one in old.items_at()))


def _replaced(override: Mapping, path: KeyPath, old: Node, new: Node) -> Finding:
    name, cause = override.file.path.rpartition("/")[2], key_location(override, path, "the whole field is replaced")
    kept = set(map(_identity, new.items_at()))
    lost = [item for item in old.items_at() if _identity(item) not in kept]
    if not lost or "valuesObject" in path:
        message = f"{name} overrides {dotted(path)}, so this has no effect"
        severity = Severity.WARNING if path == ("helm", "values") else Severity.NOTE
        fix = "keep the setting in one place"
        return Finding(severity, old.location(), message, related=(cause,), fix=fix, subject=dotted(path))
    message = f"{name} replaces the whole {dotted(path)} list, which drops {some_of(map(_identity, lost))}"
    fix = f"repeat the entries in {name}" + (", or move them to helm.values" if path[-1] == "parameters" else "")
    return Finding(Severity.WARNING, lost[0].location(), message, related=(cause,), fix=fix, subject=dotted(path))


def _identity(item: Node) -> str:
    """A parameter's name, a file's path, or an image without its tag."""
    text = item.string_at("name") or item.string_at() or item.string_at("path") or "an entry"
    return text.partition("=")[0].partition("@")[0].rsplit(":", 1)[0]


def _ignored_fields(override: Mapping) -> Iterator[Finding]:
    for name in override.entries:
        if name in (*FIXED_FIELDS, "spec", "source"):
            fix = (
                "set it in the Application"
                if name in FIXED_FIELDS
                else "start the file at helm, kustomize or directory"
            )
            message = f"Argo CD ignores {name} in an override file"
            yield Finding(Severity.WARNING, key_location(override, (name,)), message, fix=fix, subject=name)


def _misnamed(rendered: Subject, source: RenderedSource) -> Iterator[Finding]:
    if not (source.is_local and source.tree and source.type):
        return
    for name in override_names(rendered.application.instance_name(rendered.environment.argocd_namespace)):
        wrong = name.removesuffix(".yaml") + ".yml"
        if source.tree.is_file(joined(source.folder, wrong)) and name not in file_names(source.tree, source.folder):
            at = source.tree.read(joined(source.folder, wrong)).at(1)
            message = "Argo CD reads an override file only if its name ends in .yaml"
            yield Finding(Severity.WARNING, at, message, fix=f"rename it to {name}", subject="name")
