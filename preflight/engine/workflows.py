"""Runs the Argo Workflows rules on what a check has found."""

from __future__ import annotations

from collections.abc import Sequence

from preflight.model.files import SourceFile
from preflight.model.findings import Finding
from preflight.render.results import RenderedApplication
from preflight.sources.tree import Tree


def check_workflows(
    tree: Tree | None, files: Sequence[SourceFile], applications: Sequence[RenderedApplication], version: str | None
) -> tuple[list[Finding], list[str]]:
    return [], ["Argo Workflows files were found, and are not checked yet."]
