"""A folder that Argo CD gives to another tool than the one that it was written for."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from preflight.analysis.directory_source import DirectorySource, chart_under_block, directory_sources, undecodable_files
from preflight.analysis.helm_source import key_location, source_location
from preflight.analysis.resemblance import is_helm_template
from preflight.analysis.subject import Subject
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES, file_names
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedSource, SourceType

_ALMOST = {
    "Chart.yaml": re.compile(r"charts?\.ya?ml", re.IGNORECASE),
    "kustomization.yaml": re.compile(r"[kc]ustomi[sz](?:ations?|e)\.ya?ml|kustomization", re.IGNORECASE),
}
_AS_DIRECTORY = "so Argo CD reads the folder as plain manifests"


def check(rendered: Subject) -> Iterator[Finding]:
    for directory in directory_sources(rendered):
        if finding := _misnamed(directory) or _forced(directory) or _wrong_folder(directory):
            yield directory.placed(finding)
    for source in rendered.sources:
        if source.tree and source.is_local and source.type in (SourceType.HELM, SourceType.KUSTOMIZE):
            yield from _both(source, source.tree)


def _misnamed(directory: DirectorySource) -> Finding | None:
    for right, pattern in _ALMOST.items():
        for path in directory.reachable:
            if (
                pattern.fullmatch(path)
                and path not in (right, *KUSTOMIZATION_NAMES)
                and not _is_object(directory, path)
            ):
                message = f"This file is not named {right}, {_AS_DIRECTORY}"
                related = (source_location(directory.source),)
                at = directory.read(path).at(1)
                return Finding(
                    Severity.WARNING, at, message, related=related, fix=f"rename it to {right}", subject=right
                )
    return None


def _is_object(directory: DirectorySource, path: str) -> bool:
    """Such as a Flux HelmChart or Kustomization."""
    objects = (item for read in directory.source.directory_files if read.path == path for item in read.decoding.objects)
    return any(item.string_at("metadata", "name") and item.get("spec") for item in objects)


def _forced(directory: DirectorySource) -> Finding | None:
    """A pattern that picks other files shows that the folder is meant to be read this way."""
    read = {file.path for file in directory.source.directory_files}
    name = next(
        (
            name
            for name in ("Chart.yaml", *KUSTOMIZATION_NAMES)
            if name in read or (not read and name in directory.paths)
        ),
        None,
    )
    if not name or not directory.source.spec.get("directory"):
        return None
    if chart_under_block(directory.source) and undecodable_files(directory.source):
        return None  # manifest-invalid says this, as an error.
    return Finding(
        Severity.WARNING,
        key_location(directory.source.spec, ("directory",)),
        f"The directory block makes Argo CD ignore {name} and read the folder as plain manifests",
        related=(directory.read(name).at(1, "this is ignored"),),
        fix="remove the directory block",
        subject="directory",
    )


def _wrong_folder(directory: DirectorySource) -> Finding | None:
    source, at = directory.source, source_location(directory.source)
    if source.failure or source.written.string_at("ref"):
        return None
    read = [file for file in source.directory_files if is_helm_template(file.file)]
    charts = [chart for chart in directory.chart_folders if chart]
    entered = [chart for chart in charts if any(file.path.startswith(f"{chart}/templates/") for file in read)]
    has_other_purpose = source.objects or directory.pattern("include") or directory.unreached_manifests
    if chart := next(iter(entered or ([] if has_other_purpose else charts)), None):
        message = f"Argo CD runs Helm only for a Chart.yaml right in the path, so the chart in {chart}/ is not rendered"
        return Finding(
            Severity.WARNING, at, message, fix=f"point path at {joined(source.folder, chart)}", subject="path"
        )
    parent = posixpath.dirname(source.folder)
    if read and source.folder.endswith("templates") and directory.tree.is_file(joined(parent, "Chart.yaml")):
        message = f"The path is a chart's templates folder, {_AS_DIRECTORY}"
        return Finding(Severity.WARNING, at, message, fix=f"point path at {parent or '.'}", subject="path")
    templates = (path for path in directory.paths if path.startswith("templates/"))
    if (
        not directory.chart_folders
        and (read or not source.objects)
        and any(is_helm_template(directory.read(p)) for p in templates)
    ):
        message = f"The folder has Helm templates but no Chart.yaml, {_AS_DIRECTORY}"
        return Finding(Severity.WARNING, at, message, fix="add a Chart.yaml", subject="path")
    return None


def _both(source: RenderedSource, tree: Tree) -> Iterator[Finding]:
    if not tree.is_file(joined(source.folder, "Chart.yaml")) or source.spec.get("kustomize"):
        return
    for name in file_names(tree, source.folder):
        if name in KUSTOMIZATION_NAMES and b"helmCharts" not in (file := tree.read(joined(source.folder, name))).data:
            if source.type is SourceType.KUSTOMIZE:
                message = "With this file beside Chart.yaml, Argo CD runs Kustomize and renders none of the chart"
                fix = "to render the chart, give the source a helm block that sets something, such as releaseName"
            else:
                message = "Argo CD runs only Helm on this folder, so the kustomization is not applied"
                fix = "to patch the chart's output, load the chart with helmCharts in a kustomization of its own"
            yield Finding(Severity.NOTE, file.at(1), message, related=(source_location(source),), fix=fix, subject=name)
