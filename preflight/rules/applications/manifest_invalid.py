"""A file of a directory source that Argo CD cannot decode."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.fix.exclude import exclude_edits, extended_pattern
from preflight.model.findings import Finding
from preflight.render.results import DirectoryFile, RenderedApplication
from preflight.rules.applications.failures import Fault, failing_files, failing_source
from preflight.rules.applications.helm_source import source_location
from preflight.rules.applications.resemblance import is_helm_template, misspelt_kind
from preflight.rules.applications.wording import Diagnosis, failed

_FURTHER_FILES = 5


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    for source, failure in failing_source(rendered, Fault.MANIFEST):
        first, *others = failing_files(source)
        causes = (read.decoding.cause for read in others[:_FURTHER_FILES])
        related = [source_location(source, "read as plain manifests")]
        related += [cause.location._replace(label="fails too") for cause in causes if cause]
        strays = [read.path for read in (first, *others) if _is_stray_json(read)]
        edits = exclude_edits(rendered, source, strays) if first.path in strays else ()
        diagnosis = _diagnose(first, extended_pattern(source, strays if first.path in strays else [first.path]))
        yield failed(rendered, failure, diagnosis._replace(related=tuple(related), edits=edits))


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
