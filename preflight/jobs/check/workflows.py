"""Runs the Argo Workflows rules on what a check has found."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from preflight.files.tree import Tree
from preflight.model.files import SourceFile
from preflight.model.findings import Finding
from preflight.rules.registry import run_rules
from preflight.snapshot.applications import RenderedApplication
from preflight.workflows.rendered import survey_rendered
from preflight.workflows.survey import Survey
from preflight.workflows.versions import span_of_tag


def check_workflows(
    tree: Tree | None,
    files: Sequence[SourceFile],
    applications: Sequence[RenderedApplication],
    version: str | None,
    off: Collection[str] = (),
) -> tuple[list[Finding], list[str]]:
    """The findings, and remarks on what could not be checked."""
    assumed = span_of_tag(version or "")
    survey = Survey(tree, files)
    survey_rendered(survey, applications)
    inventory = survey.inventory(assumed)
    own_paths = {file.path for file in files}
    findings = [_without_foreign_edits(one, own_paths) for one in _distinct(run_rules("workflows", inventory, off))]
    notices = []
    if templates := survey.unrendered_templates:
        others = f" and {len(templates) - 1} more" if len(templates) > 1 else ""
        notices.append(f"Workflows in templates that no Application renders are unchecked: {templates[0]}{others}.")
    stated = (one.versions for one in inventory.controllers if not assumed.holds(one.versions))
    if version and (other := next(stated, None)):
        notices.append(f"The repository installs Argo Workflows {other}, which counts before --argo-workflows.")
    return findings, notices


def _distinct(findings: Iterable[Finding]) -> Iterable[Finding]:
    """A file that several Applications deploy has each fault once, at its worst."""
    worst: dict[object, Finding] = {}
    for one in sorted(findings, key=lambda finding: finding.severity.rank):
        places = tuple((place.path, place.line) for place in one.related[:1])
        worst.setdefault((one.rule, one.path, one.line, one.location.column, one.subject, places), one)
    return worst.values()


def _without_foreign_edits(finding: Finding, own_paths: Collection[str]) -> Finding:
    # A finding's edits are all in one file.
    is_own = all(edit.file.local or edit.file.path in own_paths for edit in finding.edits[:1])
    return finding if is_own else finding._replace(edits=())
