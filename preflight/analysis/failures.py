"""Sorts the failures of an Application's sources, so that exactly one rule reports each."""

from __future__ import annotations

from enum import Enum, auto

from preflight.argocd.controller.spec import field
from preflight.helm.values import read_values
from preflight.snapshot.applications import Failure, RenderedApplication, RenderedSource, Stage


class Fault(Enum):
    SOURCE = auto()
    VALUE_FILE = auto()
    MANIFEST = auto()
    VALUES_SYNTAX = auto()
    TOOL = auto()
    OUTPUT = auto()


def failing_sources(rendered: RenderedApplication, fault: Fault) -> list[tuple[RenderedSource, Failure]]:
    """The sources that fail in this way. Those that fail at one place, as a $ref and its user do, count once."""
    failing: dict[tuple[str, int, int], tuple[RenderedSource, Failure]] = {}
    for source in rendered.sources:
        if failure := source.failure:
            at = failure.location
            failing.setdefault((at.path, at.line, at.column), (source, failure))
    return [pair for pair in failing.values() if _fault_of(rendered, *pair) is fault]


def _fault_of(rendered: RenderedApplication, source: RenderedSource, failure: Failure) -> Fault:
    if failure.stage is Stage.FILE:
        return Fault.MANIFEST
    if failure.stage is Stage.TOOL:
        return Fault.VALUES_SYNTAX if _is_in_own_value_file(rendered, source, failure) else Fault.TOOL
    if failure.stage is Stage.OUTPUT:
        return Fault.OUTPUT
    files = [field(item, "path") for item in source.spec.items_at("helm", "fileParameters")]
    return Fault.VALUE_FILE if failure.node in (*source.spec.items_at("helm", "valueFiles"), *files) else Fault.SOURCE


def _is_in_own_value_file(rendered: RenderedApplication, source: RenderedSource, failure: Failure) -> bool:
    listed = source.helm.value_files if source.helm else []
    own = (one.file for one in listed if one.passed and one.file and one.tree is rendered.tree)
    major = rendered.settings.release.helm_major
    return any(file.path == failure.location.path and read_values(file, major).error for file in own)
