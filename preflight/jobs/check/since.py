"""`--since`: checks a target before and after a change, and keeps what differs.

The result is the difference of two full checks. Whatever is left out here is the same on both sides.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable
from contextlib import ExitStack

from preflight.analysis.values_file import Use
from preflight.compare.findings import Comparison, compare_findings, uncovered
from preflight.discover import search, workflow_signs
from preflight.files.paths import folders_above, joined
from preflight.files.touched import Touched
from preflight.jobs.change.base_revision import BaseRevision
from preflight.jobs.change.sides import Sides, settings_of_both
from preflight.jobs.check.applications import Judge
from preflight.jobs.check.inspection import Inspection, Rendered, inspect
from preflight.jobs.check.mended import Mended
from preflight.jobs.check.values import values_files
from preflight.jobs.sync.stage import SyncStage
from preflight.model.errors import Unreadable
from preflight.model.findings import Finding, Severity, owner
from preflight.model.keys import AppKey
from preflight.model.results import ApplicationResult, CheckResult, Status
from preflight.rules.registry import all_rules, run_rules
from preflight.settings.options import Options
from preflight.settings.resolved import Settings
from preflight.settings.target import Target
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.snapshot import Prober, Snapshot
from preflight.triage.steps import settle, sift


class ChangeCheck:
    """`sides` is None where only named files are checked."""

    def __init__(
        self, target: Target, settings: Settings, options: Options, revision: BaseRevision, servers: ExitStack
    ) -> None:
        self._target, self._revision = target, revision
        self._base, self._head, self._notices = settings_of_both(revision, settings, options)
        self._judge, self._stage = Judge(settings.off), servers.enter_context(SyncStage(self._head))
        self.sides = Sides(revision, target, self._base, self._head, self._on_rendered) if target.tree else None
        self._wanted: set[str] = set()
        """Untouched values files to check all the same."""
        self._traced: set[str] = set()
        self._asked: set[AppKey] = set()
        """The Applications whose sync may differ from the base's."""

    def result(self) -> CheckResult:
        with_workflows = self._prepare(self.sides) if self.sides else True
        while True:
            before, after = self._inspect(with_workflows)
            comparison, ignored = self._compare(before, after)
            if not self.sides or not self._look_further(self.sides, [*comparison.new, *comparison.fixed]):
                break
        still_there = compare_findings(comparison.fixed, ignored, self._revision.new_names)
        fixed = list(filter(Mended(before, after, self._revision, self.sides, self._head), still_there.fixed))
        new = [self._with_its_change(uncovered(one, fixed, self._revision.is_added)) for one in comparison.new]
        new = [*map(self._worse_if_it_built, new), *self._on_the_change(after)]
        stopped = {one.app for one in new if one.stops_sync}
        listed = [one for one in after.applications if one.key in stopped or self._is_listed(one)]
        findings, accepted = settle(new, after.namesakes, self._head.baseline, comparison.old)
        old_errors = [one for one in after.unread if self._was_so_before(one.path, one.error, before)]
        result = after._replace(
            applications=[
                one._replace(sync=Status.FAILS) if one.key in stopped and self._head.syncs else one for one in listed
            ],
            unread=[one for one in after.unread if one not in old_errors],
            notices=[*self._notices, *after.notices, *(f"as before this change: {error}" for _, error in old_errors)],
        ).result(self._head)
        return result._replace(
            findings=tuple(findings),
            fixed=tuple(settle([one._replace(edits=()) for one in fixed], before.namesakes, None)[0]),
            suppressed=len(comparison.old) + len(ignored) + accepted,
        )

    def _on_rendered(self, rendered: RenderedApplication, prober: Prober) -> None:
        self._stage.expect_if_changed(rendered)
        self._judge(rendered, prober)

    def _prepare(self, sides: Sides) -> bool:
        """Renders what rules need beside the affected Applications. Says whether Workflows are concerned."""
        revision = self._revision
        both = [(path, tree) for path in revision.changed for tree in (revision.now, revision.then)]
        self._trace(sides, {path for path, tree in both if tree.glance(path, _may_ignore)})
        if _has_gaps(sides.before) and not _has_gaps(sides.after):
            # Only a check with no gaps can tell that a comment is unused.
            self._trace(sides, {path for path in revision.now.files if revision.now.glance(path, _may_ignore)})
        affected = [*sides.before.applications.values(), *sides.after.applications.values()]
        is_direct = any(tree.glance(path, workflow_signs.is_relevant) for path, tree in both if _is_manifest(path))
        if is_direct or any(map(workflow_signs.concerns, affected)):
            sides.render_all()
        while True:
            before, after = values_files(sides.before), values_files(sides.after)
            differing = {path for path in before | after if _role(before.get(path)) != _role(after.get(path))}
            self._wanted |= differing
            # A file that loses or gains its reader here may have others that were left out.
            if self._trace(sides, differing):
                continue
            # A directory source that was left out may reach such a file.
            folders = {
                f for path in differing if not (after | before)[path].is_chart_default for f in folders_above(path)
            }
            if not folders or not sides.render_also(lambda request, folders=folders: _reads_from(request, folders)):  # type: ignore[misc]
                return is_direct or bool(affected) or sides.alters_all or self._is_near_workflows()

    def _is_near_workflows(self) -> bool:
        """A chart's files matter to Workflows only if some of them have to do with Workflows."""
        tree, charts = self._revision.now, set()
        for path in self._revision.changed:
            holding = [folder for folder in folders_above(path) if tree.is_file(posixpath.join(folder, "Chart.yaml"))]
            if not holding:
                return True
            charts.add(holding[-1])
        files = (path for chart in charts for path in search.paths_below(tree, chart) if _is_manifest(path))
        return any(tree.glance(path, workflow_signs.is_relevant) for path in files)

    def _inspect(self, with_workflows: bool) -> tuple[Inspection, Inspection]:
        sides = self.sides
        if sides is None:
            return inspect(self._revision.target, self._base, None), inspect(self._target, self._head, None)
        takes_all = sides.alters_all or self._base.default.facts != self._head.default.facts

        def is_wanted(path: str) -> bool:
            return takes_all or path in self._wanted or sides.touched.covers(path)

        then, now = self._stage.of_change(sides)
        self._asked = set(now.verdicts) if now else set()
        base = Rendered(sides.before, sides.base, self._judge, then)
        head = Rendered(sides.after, sides.head, self._judge, now)
        with_workflows |= takes_all
        return (
            inspect(self._revision.target, self._base, base, is_wanted, with_workflows=with_workflows),
            inspect(self._target, self._head, head, is_wanted, with_workflows=with_workflows),
        )

    def _compare(self, before: Inspection, after: Inspection) -> tuple[Comparison, list[Finding]]:
        head, revision = self._head, self._revision
        is_whole = not (self._target.named or head.is_partial or after.result(head).unchecked)
        later = sift(after.findings, after.examined, head.levels, report_unused=is_whole)
        # An unused comment is not fixed by a change after which nobody can tell.
        was_whole = is_whole and not before.result(head).unchecked
        earlier = sift(before.findings, before.examined, head.levels, report_unused=was_whole)
        keys = self.sides.later_keys if self.sides else {}
        return compare_findings(earlier.kept, later.kept, revision.new_names, keys, revision.is_added), later.ignored

    def _look_further(self, sides: Sides, differences: Iterable[Finding]) -> bool:
        """A finding that Applications share may seem new or fixed only because the others that have it are left out."""
        shared = [finding for finding in differences if owner(finding) is None]
        groups = {all_rules()[finding.rule].group for finding in differences}
        if not groups.isdisjoint(("comments", "workflows", "sync")) and sides.render_all():
            return True
        paths = {self._revision.path_of(finding.location.file) for finding in shared}
        return self._trace(sides, set(filter(None, paths)))

    def _trace(self, sides: Sides, paths: set[str]) -> bool:
        """Renders every Application that can have a finding in these files."""
        if not (paths := paths - self._traced):
            return False
        self._traced |= paths
        self._wanted |= paths
        wider = self._revision.touched(paths)
        own = Touched(paths, [self._revision.now, self._revision.then])

        def is_made_from(request: Request) -> bool:
            application, parent = request.application, request.parent
            nodes = filter(None, (application.node, application.generated_by, application.parameters_from))
            if any(request.tree.path_of(node.location().file) in paths for node in nodes):
                return True
            is_templated = parent is not None and application.node.file.origin is not None
            return parent is not None and is_templated and (own.meets(parent.inputs) or is_made_from(parent))

        return sides.render_also(is_made_from, wider)

    def _on_the_change(self, after: Inspection) -> list[Finding]:
        sides, head = self.sides, self._head
        if not sides or not sides.before.applications or not head.syncs:
            return []
        from preflight.rules.change.subject import Change
        from preflight.triage.ignores import ignores_in

        revision = self._revision
        files = (revision.now.read(path) for path in revision.changed if revision.now.glance(path, _may_ignore))
        comments = [one for file in files for one in ignores_in(file) if revision.is_added(one.location)]
        change = Change(
            sides.before,
            sides.after,
            sides.changes,
            sides.later_keys,
            revision,
            sides.base,
            sides.head,
            comments,
            head.is_excluded,
        )
        return sift(run_rules("change", change, head.off), (), head.levels, report_unused=False).kept

    def _worse_if_it_built(self, finding: Finding) -> Finding:
        """An overlay that the base builds needs no file that git ignores."""
        if not self.sides or finding.rule != "overlay-fails" or finding.rule in self._head.levels:
            return finding
        folder = finding.subject
        did_build = folder not in self.sides.before.unbuilt and self._revision.then.is_folder(folder)
        return finding._replace(severity=Severity.ERROR) if did_build else finding

    def _with_its_change(self, finding: Finding) -> Finding:
        """A template can fail on a line that is as it was. A pull request shows only lines of its diff."""
        sides, revision = self.sides, self._revision
        if not sides or finding.introduced_at or revision.is_in_question(finding.path):
            return finding
        rendered = sides.after.applications.get(finding.app) if finding.app else None
        if rendered is None:
            return finding
        maker = sides.after.sets.get(rendered.key.parent) if rendered.key.parent else None
        written = revision.path_of(rendered.application.node.location().file)
        change = revision.only_change_in({*rendered.inputs, *(maker.inputs if maker else ()), *filter(None, [written])})
        return finding._replace(introduced_at=change, related=(*finding.related, change)) if change else finding

    def _is_listed(self, result: ApplicationResult) -> bool:
        """An untouched sibling that is unchecked must not fail the change."""
        assert self.sides and result.key
        return (
            result.key in self.sides.affected or result.key in self._asked or self._set_differs(self.sides, result.key)
        )

    def _set_differs(self, sides: Sides, key: AppKey) -> bool:
        if not (new := sides.after.sets.get(key)):
            return False
        old = next((sides.before.sets[old] for old in sides.before.sets if sides.later_keys.get(old) == key), None)
        if old is None or sides.alters_all or sides.touched.meets(new.inputs):
            return True
        return (old.status, old.node.plain()) != (new.status, new.node.plain())

    def _was_so_before(self, path: str, error: Exception, before: Inspection) -> bool:
        """A file that is past a limit blocks no change to others. One that this machine cannot read always does."""
        if isinstance(error, Unreadable) or not path or self._revision.is_in_question(self._revision.now.shown(path)):
            return False
        return any(path == one.path and str(error) == str(one.error) for one in before.unread)


def _has_gaps(snapshot: Snapshot) -> bool:
    statuses = [one.status for one in snapshot.applications.values()]
    return Status.UNCHECKED in (*statuses, *(one.status for one in snapshot.sets.values()))


def _may_ignore(data: bytes) -> bool:
    return b"preflight:" in data


def _is_manifest(path: str) -> bool:
    return path.endswith((".yaml", ".yml", ".json"))


def _role(use: Use | None) -> object:
    if use is None:
        return None
    return use._replace(reaches=(), given_to_helm=()), bool(use.given_to_helm), bool(use.reaches), bool(use.readers)


def _reads_from(request: Request, folders: Collection[str]) -> bool:
    paths = (source.string_at("path") for source in request.application.sources if not source.get("helm"))
    return any(path and joined("", path) in folders for path in paths)
