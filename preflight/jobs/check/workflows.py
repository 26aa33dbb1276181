"""Runs the Argo Workflows rules on what a check has found."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from preflight.discover.workflow_signs import concerns, may_hold_config
from preflight.files.tree import Tree
from preflight.model.files import SourceFile
from preflight.model.findings import Finding
from preflight.rules.registry import run_rules
from preflight.snapshot.applications import RenderedApplication

_Outcome = tuple[tuple[Finding, ...], tuple[str, ...], tuple[SourceFile, ...]]


def remembered_check(
    tree: Tree | None,
    files: Sequence[SourceFile],
    applications: Sequence[RenderedApplication],
    version: str | None,
    off: Collection[str],
) -> tuple[Sequence[Finding], Sequence[str]]:
    """An edit to an Application that has nothing to do with Workflows does not run these rules again."""
    if tree is None or not applications:
        return check_workflows(tree, files, applications, version, off)[:2]
    from preflight.jobs.check.stored_findings import remembered

    key = [repr((version, off)), tree.listing_digest, *(file.digest for file in files)]
    facts = [fact for rendered in applications for fact in _facts(rendered)]
    return remembered(tree, [*key, *facts], lambda: check_workflows(tree, files, applications, version, off))[:2]


def _facts(rendered: RenderedApplication) -> Iterator[str | None]:
    failure = rendered.failure and (rendered.failure.location.path, rendered.failure.location.line)
    yield from (repr((rendered.key, rendered.status, failure, bool(rendered.resources))), rendered.placed_by)
    if concerns(rendered) or any(map(may_hold_config, rendered.sources)):
        yield rendered.digest if rendered.resources else ""
        listed = (one for source in rendered.sources if source.helm for one in source.helm.value_files)
        yield from (one.file.digest for one in listed if one.file)


def check_workflows(
    tree: Tree | None,
    files: Sequence[SourceFile],
    applications: Sequence[RenderedApplication],
    version: str | None,
    off: Collection[str] = (),
) -> _Outcome:
    """The findings, remarks on what could not be checked, and the further files that the rules read."""
    from preflight.workflows.rendered import survey_rendered
    from preflight.workflows.survey import Survey
    from preflight.workflows.versions import span_of_tag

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
    return tuple(findings), tuple(notices), inventory.neighbours.files_read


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
