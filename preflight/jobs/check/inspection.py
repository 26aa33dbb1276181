"""Runs every rule on one revision of one target."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from preflight.discover import search, workflow_signs
from preflight.jobs.check import values
from preflight.model.errors import GapReason, Unread
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.results import ApplicationResult, CheckResult, FileResult
from preflight.settings.resolved import Settings
from preflight.settings.target import Target

if TYPE_CHECKING:
    from preflight.jobs.check.applications import Judge
    from preflight.jobs.rendering import Rendering
    from preflight.jobs.sync.revision import Synced
    from preflight.jobs.sync.stage import SyncStage
    from preflight.snapshot.applications import RenderedApplication
    from preflight.snapshot.snapshot import Prober, Snapshot


class Rendered(NamedTuple):
    snapshot: Snapshot
    rendering: Rendering
    judge: Judge
    synced: Synced | None = None
    """None if that stage did not run."""


class Inspection(NamedTuple):
    """The findings are as the rules gave them."""

    findings: list[Finding]
    files: list[FileResult]
    applications: list[ApplicationResult]
    examined: list[SourceFile]
    notices: list[str]
    unread: list[Unread]
    none_checked: bool = False
    snapshot: Snapshot | None = None

    @property
    def namesakes(self) -> set[str]:
        names = Counter(key.name for key in (self.snapshot.declared if self.snapshot else ()))
        return {name for name, count in names.items() if count > 1}

    def result(self, settings: Settings) -> CheckResult:
        """With no findings yet."""
        faults = [str(one.reason) for one in self.applications if one.gap is GapReason.MACHINE]
        return CheckResult(
            str(settings.release),
            files=tuple(self.files),
            applications=tuple(self.applications),
            notices=tuple(dict.fromkeys(self.notices)),
            errors=tuple(dict.fromkeys([*(str(error) for _, error in self.unread), *faults])),
            examined=tuple(self.examined),
            none_checked=self.none_checked,
        )


def render_and_judge(
    target: Target, settings: Settings, stage: SyncStage, beside: Rendered | None = None
) -> Rendered | None:
    if target.tree is None:
        return None
    from preflight.jobs.check.applications import Judge
    from preflight.jobs.rendering import Rendering

    judge = Judge(settings.off)

    def on_rendered(rendered: RenderedApplication, prober: Prober) -> None:
        stage.expect(rendered)
        judge(rendered, prober)

    rendering = Rendering(target, settings, on_rendered, beside and beside.rendering)
    snapshot = rendering.snapshot()
    snapshot = rendering.add_charts(snapshot, rendering.reached_charts(snapshot))
    return Rendered(snapshot, rendering, judge, stage.of_whole(snapshot, rendering))


def inspect(
    target: Target,
    settings: Settings,
    rendered: Rendered | None,
    is_wanted: Callable[[str], bool] = lambda path: True,
    *,
    with_workflows: bool = True,
) -> Inspection:
    """`is_wanted` says which of the values files that no rendered Application reads are to be checked."""
    snapshot = rendered.snapshot if rendered else None
    checked = values.check_all(target, settings, snapshot, is_wanted)
    found = Inspection([], checked.results, [], checked.examined, checked.notices, checked.unread, snapshot=snapshot)
    if rendered:
        found = _with_applications(found, rendered, settings)
    found.findings.extend(checked.findings)
    for environment in (settings.default, *settings.environments):
        found.notices.extend(environment.release.notices)
    if with_workflows:
        _add_workflows(found, target, settings)
    if rendered:
        found.findings.extend(list(rendered.judge.unexplained(rendered.snapshot, found.findings)))
    if rendered and (synced := rendered.synced):
        found = found._replace(
            findings=synced.joined(found.findings),
            applications=synced.results(found.applications, found.findings),
            notices=[*found.notices, *synced.notices],
        )
    if snapshot and found.findings:
        from preflight.jobs.check.secret_values import with_masked_reasons, with_secret_values

        found = found._replace(
            findings=with_secret_values(found.findings, snapshot),
            applications=with_masked_reasons(found.applications, snapshot),
        )
    examined = list({file.path: file for file in found.examined}.values())
    return found._replace(findings=_not_excluded(found.findings, target, settings), examined=examined)


def _with_applications(found: Inspection, rendered: Rendered, settings: Settings) -> Inspection:
    from preflight.jobs.check.applications import written_files
    from preflight.jobs.check.coverage import uncovered

    snapshot, rendering, judge, _ = rendered
    if snapshot.declared or snapshot.sets:
        found.findings.extend(judge.findings(snapshot, rendering.prober))
        found.applications.extend(judge.results(snapshot, rendering.prober))
    left = uncovered(snapshot, settings)
    return found._replace(
        examined=[*written_files(snapshot), *found.examined],
        notices=[*snapshot.notices, *left.notices, *found.notices],
        unread=[*snapshot.errors, *left.unread, *found.unread],
        none_checked=left.none_checked,
    )


def _add_workflows(found: Inspection, target: Target, settings: Settings) -> None:
    if target.tree and not settings.is_partial:
        files = list(search.workflow_files(target.tree, settings.is_excluded))
    else:
        named = [file for file in target.named if file in found.examined]
        files = named if any(workflow_signs.is_relevant(file.data) for file in named) else []
    applications = list(found.snapshot.applications.values()) if found.snapshot else []
    if files or any(map(workflow_signs.concerns, applications)):
        from preflight.jobs.check.workflows import remembered_check

        version = settings.default.argo_workflows
        findings, notices = remembered_check(target.tree, files, applications, version, settings.off)
        found.findings.extend(findings)
        found.notices.extend(notices)
        found.examined.extend(files)


def _not_excluded(findings: list[Finding], target: Target, settings: Settings) -> list[Finding]:
    """`exclude` never hides why an Application fails."""
    tree = target.tree
    if tree is None or not settings.exclude:
        return findings
    paths = {tree.shown(path): path for path in tree.files}
    return [
        finding
        for finding in findings
        if (finding.application and finding.severity is Severity.ERROR)
        or not (finding.path in paths and settings.is_excluded(paths[finding.path]))
    ]
