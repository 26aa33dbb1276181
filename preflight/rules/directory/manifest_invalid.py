"""A file of a directory source that Argo CD cannot decode."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import Diagnosis, failed
from preflight.analysis.directory_source import chart_under_block, undecodable_files
from preflight.analysis.helm_source import source_location
from preflight.analysis.kustomize.wording import without_lines
from preflight.analysis.resemblance import is_helm_template, misspelt_kind
from preflight.analysis.subject import Subject
from preflight.analysis.trials import proved
from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failure
from preflight.documents.nodes import Node
from preflight.files.paths import folders_above, joined
from preflight.fix.exclude import exclude_edits, extended_pattern, literal
from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedSource
from preflight.snapshot.resources import DirectoryFile

_FURTHER_FILES = 5


def check(rendered: Subject) -> Iterator[Finding]:
    for source in (source for source in rendered.sources if source.failure):
        failing = undecodable_files(source)
        if failing and (block := chart_under_block(source)):
            yield _whole_chart(rendered, source, block, failing)
            continue
        strays = [read.path for read in failing if _is_stray_json(read)]
        edits = exclude_edits(rendered, source, strays) if strays else ()
        # The templates of a chart fail for one reason.
        templates = {read.path: read for read in failing if is_helm_template(read.file)}
        for read, *alike in filter(None, [[*templates.values()], *([r] for r in failing if r.path not in templates)]):
            is_stray = _is_stray_json(read)
            diagnosis = _in_chart(source, read) or _diagnose(read, extended_pattern(source, [read.path]))
            yield _finding(rendered, source, read, alike, diagnosis._replace(edits=edits if is_stray else ()))


def _finding(
    rendered: Subject,
    source: RenderedSource,
    read: DirectoryFile,
    alike: list[DirectoryFile],
    diagnosis: Diagnosis,
    label: str = "",
) -> Finding:
    causes = (other.decoding.cause for other in alike[:_FURTHER_FILES])
    error, cause = read.decoding.error, read.decoding.cause
    at = cause.location if cause else read.file.at(1)
    related = [at._replace(label=label) if label else source_location(source, "read as plain manifests")]
    related += [one.location._replace(label="fails too") for one in causes if one]
    failure = Failure(Cause.MANIFEST, error or "", at)
    return failed(rendered, failure, diagnosis._replace(related=tuple(related), subject="file"))


def _whole_chart(rendered: Subject, source: RenderedSource, key: Node, failing: list[DirectoryFile]) -> Finding:
    """The block is the cause, however many of the chart's files fail."""
    first, *others = sorted(failing, key=lambda read: not is_helm_template(read.file))
    block = field(source.written, "directory")
    is_bare = list(block.entries_at()) == ["recurse"] and not source.overrides
    diagnosis = Diagnosis(
        "This block makes Argo CD ignore Chart.yaml and read the chart's files as plain manifests, which fails",
        "remove the directory block",
        key.location(),
        edits=proved(rendered, without_lines(key, block)) if is_bare else (),
    )
    return _finding(rendered, source, first, others, diagnosis, "fails here")._replace(known_at=first.file.path)


def _in_chart(source: RenderedSource, read: DirectoryFile) -> Diagnosis | None:
    """A template that `recurse` comes to in a chart below the path, or that the path leads to directly."""
    path, tree = joined(source.folder, read.path), source.tree
    chart = next((one for one in folders_above(path) if tree and tree.is_file(joined(one, "Chart.yaml"))), None)
    if chart is None or not is_helm_template(read.file):
        return None
    fix = f"point path at {chart or '.'}" + " with no directory block" * bool(source.spec.get("directory"))
    if chart.startswith(f"{source.folder}/".lstrip("/")) and chart != source.folder:
        pattern = extended_pattern(source, [], [f"{literal(chart.removeprefix(f'{source.folder}/'))}/*"])
        fix += f', or give the chart an Application of its own and set  directory.exclude: "{pattern}"'
    return Diagnosis("Argo CD runs Helm only for a Chart.yaml right in the path, so it fails on this template", fix)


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
