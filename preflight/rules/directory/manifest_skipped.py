"""A manifest that a directory source or a chart leaves out without a word."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from preflight.analysis.diagnosis import some_of
from preflight.analysis.directory_source import DirectorySource, directory_sources
from preflight.analysis.helm_source import key_location, source_location
from preflight.analysis.resemblance import is_helm_template, misspelt_kind
from preflight.analysis.subject import Subject
from preflight.argocd.repo_server.manifests import SKIP_MARKER, is_manifest_name
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.discover.values_files import is_meant_as_manifest
from preflight.documents.nodes import Sequence, is_null
from preflight.helm.chart import Chart
from preflight.model.findings import Finding, Severity
from preflight.snapshot.resources import DirectoryFile

_ALMOST_YAML = re.compile(r"\.(?:ya?ml|json|yam|ymal|yalm|yamk|yaml[l~.]?|ymll?|aml)\s*$", re.IGNORECASE)


def check(rendered: Subject) -> Iterator[Finding]:
    for directory in directory_sources(rendered):
        findings = [found for read in directory.source.directory_files for found in _in_file(read)]
        findings += [*_by_name(directory), *_in_subfolders(directory)]
        yield from map(directory.placed, findings)
    for helm in rendered.working_helm_sources:
        if helm.is_own(helm.chart):
            yield from _in_chart(helm.chart)


@lru_cache(maxsize=64)
def _in_chart(chart: Chart) -> list[Finding]:
    findings = []
    reads_files = any(b".Files" in file.data for file in chart.templates.values())
    for path, file in chart.files.items():
        folder, name = posixpath.split(path)
        is_partial = path in chart.templates and name.startswith("_") and b"define" not in file.data
        is_outside = folder in ("", "template", "Templates") and not reads_files and b"argoproj.io" not in file.data
        is_candidate = (
            (is_partial or is_outside) and name.endswith((".yaml", ".yml")) and name not in KUSTOMIZATION_NAMES
        )
        is_included = is_partial and any(name.encode() in other.data for other in chart.templates.values())
        if is_candidate and not is_included and is_meant_as_manifest(file):
            reason = "whose name starts with _" if is_partial else "outside templates/ and crds/"
            severity = Severity.WARNING if folder else Severity.NOTE
            fix = "drop the underscore" if is_partial else "move it to templates/"
            findings.append(Finding(severity, file.at(1), f"Helm deploys no file {reason}", fix=fix, subject="chart"))
    return findings


def _in_file(read: DirectoryFile) -> Iterator[Finding]:
    file, decoding = read.file, read.decoding
    if decoding.skipped and is_meant_as_manifest(file):
        start = file.text.find(SKIP_MARKER)
        at = file.span(start, start + len(SKIP_MARKER))
        is_meant = at.text.strip("# \t") == SKIP_MARKER and not at.text.startswith(" ")
        message = "Argo CD skips the whole file, because this text is in it"
        fix = "remove or respell the marker, if the file is to be deployed"
        yield Finding(Severity.NOTE if is_meant else Severity.WARNING, at, message, fix=fix, subject="marker")
    elif decoding.cause and not decoding.error and not decoding.objects and _is_plain_manifest(read):
        typo = misspelt_kind(file) if decoding.cause.missing_kind else None
        reason = "it has no kind" if decoding.cause.missing_kind else f"it does not decode ({decoding.cause})"
        message = f"Argo CD skips this file without an error, because {reason}"
        fix = "write kind" if typo else "add the kind" if decoding.cause.missing_kind else "correct the YAML"
        yield Finding(Severity.WARNING, typo or decoding.cause.location, message, fix=fix, subject="file")
    for item in decoding.objects:
        items, kind = item.get("items"), item.string_at("kind")
        is_dropped = items and is_null(items) and not item.get("spec") and not item.get("status")
        if not kind.endswith("List") and (is_dropped or isinstance(items, Sequence)):
            message = f"A top-level items makes Argo CD take this {kind} for a list, so it is not deployed itself"
            yield Finding(Severity.WARNING, key_location(item, ("items",)), message, fix="indent it", subject=kind)


def _is_plain_manifest(read: DirectoryFile) -> bool:
    """What was written for another tool is the matter of wrong-source-type."""
    is_for_a_tool = posixpath.basename(read.path) in KUSTOMIZATION_NAMES or is_helm_template(read.file)
    return is_meant_as_manifest(read.file) and not is_for_a_tool


def _by_name(directory: DirectorySource) -> Iterator[Finding]:
    for path in directory.reachable:
        name = posixpath.basename(path)
        is_candidate = (
            not is_manifest_name(name) and not name.endswith("~") and ("." not in name or _ALMOST_YAML.search(name))
        )
        if is_candidate and directory.selects(f"{path}.yaml") and directory.holds_manifest(path):
            message = "Argo CD reads only files whose name ends in .yaml, .yml, .json or .jsonnet, in lower case"
            fix = f"rename it to {_ALMOST_YAML.sub('', name)}.yaml"
            yield Finding(Severity.WARNING, directory.read(path).at(1), message, fix=fix, subject="name")


def _in_subfolders(directory: DirectorySource) -> Iterator[Finding]:
    source = directory.source
    if source.failure or directory.pattern("include") or "" in directory.chart_folders:
        return
    if deeper := [path for path in directory.unreached_manifests if not path.startswith("templates/")]:
        folders = some_of(path.partition("/")[0] + "/" for path in deeper)
        is_meant = source.objects or source.written.string_at("ref")
        yield Finding(
            Severity.NOTE if is_meant else Severity.WARNING,
            source_location(source),
            f"Argo CD does not look into {folders}" + ("" if source.objects else ", so this source renders nothing"),
            related=(directory.read(deeper[0]).at(1, "not deployed"),),
            fix="add  directory.recurse: true, or point path at the folder that is meant",
            subject="recurse",
        )
