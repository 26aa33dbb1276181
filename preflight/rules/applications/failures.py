"""Sorts the failure of an Application, so that exactly one rule reports it."""

from __future__ import annotations

from enum import Enum, auto

from preflight.argocd.schema import admit
from preflight.argocd.spec import field
from preflight.helm.values import read_values
from preflight.render.results import DirectoryFile, Failure, RenderedApplication, RenderedSource, Stage


class Fault(Enum):
    FIELD = auto()
    SPEC = auto()
    SOURCE = auto()
    VALUE_FILE = auto()
    MARKERS = auto()
    MANIFEST = auto()
    VALUES_SYNTAX = auto()
    TOOL = auto()
    OUTPUT = auto()


def fault_of(rendered: RenderedApplication) -> Fault | None:
    if rendered.refusal:
        problems = admit(rendered.application.node, rendered.settings.release)
        return Fault.FIELD if any(problem.error == rendered.refusal.error for problem in problems) else Fault.SPEC
    source = next((source for source in rendered.sources if source.failure), None)
    if not source or not source.failure:
        return None
    if source.failure.stage is Stage.FILE:
        return Fault.MARKERS if _has_only_markers(failing_files(source)[0]) else Fault.MANIFEST
    if source.failure.stage is Stage.TOOL:
        return Fault.VALUES_SYNTAX if _is_in_own_value_file(rendered, source, source.failure) else Fault.TOOL
    if source.failure.stage is Stage.OUTPUT:
        return Fault.OUTPUT
    files = [field(item, "path") for item in source.spec.items_at("helm", "fileParameters")]
    return (
        Fault.VALUE_FILE
        if source.failure.node in (*source.spec.items_at("helm", "valueFiles"), *files)
        else Fault.SOURCE
    )


def failing_source(rendered: RenderedApplication, fault: Fault) -> list[tuple[RenderedSource, Failure]]:
    """The source that fails the Application, if it does so in this way; else nothing."""
    failing = [(source, source.failure) for source in rendered.sources if source.failure]
    return failing[:1] if failing and fault_of(rendered) is fault else []


def failing_files(source: RenderedSource) -> list[DirectoryFile]:
    return [read for read in source.directory_files if read.decoding.error]


def _has_only_markers(read: DirectoryFile) -> bool:
    cause = read.decoding.cause
    return read.decoding.by_markers and bool(cause and cause.missing_kind)


def _is_in_own_value_file(rendered: RenderedApplication, source: RenderedSource, failure: Failure) -> bool:
    listed = source.helm.value_files if source.helm else []
    own = (one.file for one in listed if one.passed and one.file and one.tree is rendered.tree)
    major = rendered.settings.release.helm_major
    return any(file.path == failure.location.path and read_values(file, major).error for file in own)
