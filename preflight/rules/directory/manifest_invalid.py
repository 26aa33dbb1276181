"""A file of a directory source that Argo CD cannot decode."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import Diagnosis, failed
from preflight.analysis.helm_source import source_location
from preflight.analysis.resemblance import is_helm_template, misspelt_kind
from preflight.analysis.subject import Subject
from preflight.argocd.failures import Cause, Failure
from preflight.fix.exclude import exclude_edits, extended_pattern
from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedSource
from preflight.snapshot.resources import DirectoryFile

_FURTHER_FILES = 5


def check(rendered: Subject) -> Iterator[Finding]:
    for source in (source for source in rendered.sources if source.failure):
        failing = [read for read in source.directory_files if read.decoding.error and not _has_only_markers(read)]
        strays = [read.path for read in failing if _is_stray_json(read)]
        edits = exclude_edits(rendered, source, strays) if strays else ()
        # The templates of a chart fail for one reason.
        templates = {read.path: read for read in failing if is_helm_template(read.file)}
        for read, *alike in filter(None, [[*templates.values()], *([r] for r in failing if r.path not in templates)]):
            is_stray = _is_stray_json(read)
            diagnosis = _diagnose(read, extended_pattern(source, [read.path]))
            yield _finding(rendered, source, read, alike, diagnosis._replace(edits=edits if is_stray else ()))


def _finding(
    rendered: Subject,
    source: RenderedSource,
    read: DirectoryFile,
    alike: list[DirectoryFile],
    diagnosis: Diagnosis,
) -> Finding:
    causes = (other.decoding.cause for other in alike[:_FURTHER_FILES])
    related = [source_location(source, "read as plain manifests")]
    related += [cause.location._replace(label="fails too") for cause in causes if cause]
    error, cause = read.decoding.error, read.decoding.cause
    failure = Failure(Cause.MANIFEST, error or "", cause.location if cause else read.file.at(1))
    return failed(rendered, failure, diagnosis._replace(related=tuple(related), subject="file"))


def _has_only_markers(read: DirectoryFile) -> bool:
    """Such a file is the matter of values-read-as-manifest."""
    cause = read.decoding.cause
    return read.decoding.by_markers and bool(cause and cause.missing_kind)


def _is_stray_json(read: DirectoryFile) -> bool:
    return read.path.endswith(".json") and '"apiVersion"' not in read.file.text


def _diagnose(read: DirectoryFile, pattern: str) -> Diagnosis:
    cause, exclude = read.decoding.cause, f'leave it out with  directory.exclude: "{pattern}"'
    if is_helm_template(read.file):
        fix = "point path at the folder that holds Chart.yaml, and remove any directory block"
        return Diagnosis("Argo CD reads this Helm template as a plain manifest, and fails", f"{fix}; or {exclude}")
    if read.path.endswith(".json"):
        return Diagnosis("Argo CD needs every JSON file of a directory source to be one manifest", exclude)
    if not cause or not cause.missing_kind:
        return Diagnosis("Argo CD cannot decode this file", f"correct the YAML, or {exclude}")
    if typo := misspelt_kind(read.file, cause.location.line):
        return Diagnosis("This document has no kind, since the key is misspelt", "write kind", typo)
    return Diagnosis("This document has no kind", f"give it apiVersion and kind, or {exclude}")
