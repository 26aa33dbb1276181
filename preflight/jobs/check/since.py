"""`--since`: checks a target before and after a change, and keeps what differs."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from preflight.compare.findings import Comparison, compare, is_masked, uncovered
from preflight.fetch.git.changes import find_base, within
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.jobs.check import narrowing
from preflight.jobs.check.inspect import Inspection, inspect
from preflight.jobs.targets.base_revision import BaseRevision
from preflight.jobs.targets.opening import Target
from preflight.model.errors import PreflightError
from preflight.model.findings import Finding
from preflight.model.results import CheckResult
from preflight.settings.config import Config
from preflight.settings.resolved import Settings, settings_for
from preflight.system import cache
from preflight.triage.ignores import apply_ignores


class _Side(NamedTuple):
    target: Target
    settings: Settings


def inspect_since(target: Target, settings: Settings) -> CheckResult:
    """The new findings with their fingerprints, and the fixed ones. Ignore comments are already applied."""
    copy = None if target.is_fetched else WorkingCopy.find(target.root)
    if copy is None:
        raise PreflightError("--since compares a git checkout with one of its commits, and the target is in none")
    with cache.scratch() as folder, ThreadPoolExecutor(1) as pool:
        # Both this and git's comparison go through the whole repository.
        alone = pool.submit(lambda: target.tree is not None and narrowing.charts_stand_alone(target.tree, settings))
        revision = BaseRevision(target, copy, find_base(copy, settings.options.since or ""), folder)
        head, base, notices = _sides(_Side(target, settings), revision, alone.result())
        result = _Change(head, base, revision).result()
    return result._replace(notices=(*notices, *result.notices))


def _sides(head: _Side, revision: BaseRevision, charts_stand_alone: bool) -> tuple[_Side, _Side, list[str]]:
    tree, options = head.target.tree, head.settings.options
    charts = narrowing.touched_charts(tree, revision.changed) if tree and charts_stand_alone else None
    if tree and charts is not None:
        part = revision.export(charts)
        if not narrowing.reach_further(revision.both_versions(within(revision.changed, charts))):
            narrow = head.target._replace(tree=narrowing.narrowed(tree, charts))
            return head._replace(target=narrow), head._replace(target=part), []

    target, earlier_options, notices = revision.export(), revision.options(options), []
    try:
        settings = settings_for(target, earlier_options)
    except PreflightError:
        notices.append("the base's config cannot be read, so the base was checked without it")
        settings = head.settings._replace(config=Config(), allowed_hosts=options.allowed_hosts, roots=())
    if options.apps and not earlier_options.apps:
        target = target._replace(tree=None, named=())
    if head.settings.allowed_hosts != settings.allowed_hosts:
        notices.append("allowed-hosts is taken from the base's config, so this change to it counts once it is merged")
    trusted = head.settings._replace(allowed_hosts=settings.allowed_hosts)
    return head._replace(settings=trusted), _Side(target, settings), notices


class _Change:
    def __init__(self, head: _Side, base: _Side, revision: BaseRevision) -> None:
        self.head, self.base, self.revision = head, base, revision
        changed = None if self._alters_every_verdict() else revision.changed
        self._check(changed)
        # A side may have left out what the other looked at, such as the values file of a new Application.
        if changed is not None and (one_sided := set(self._one_sided()) - changed):
            self._check(changed | one_sided)

    def result(self) -> CheckResult:
        after, revision = self.after, self.revision
        still_there = compare(self.comparison.fixed, self.ignored, revision.new_names, lambda _: False)
        fixed = [
            revision.moved_to_head(finding)
            for finding in still_there.fixed
            if not is_masked(finding, self.before, after) and not self._is_excluded(finding)
        ]
        new = (uncovered(finding, fixed, revision.is_added) for finding in self.comparison.new)
        old_errors = [error for error in after.errors if self._is_old(error)]
        return after._replace(
            findings=tuple(map(self._traced, new)),
            fixed=tuple(fixed),
            suppressed=len(self.comparison.old) + len(self.ignored),
            errors=tuple(error for error in after.errors if error not in old_errors),
            notices=(*after.notices, *(f"as before this change: {error}" for error in old_errors)),
        )

    def _alters_every_verdict(self) -> bool:
        def inputs(settings: Settings) -> object:
            secrets = settings.cluster_secrets and settings.cluster_secrets.data
            return settings.config._replace(severity=None, baseline=None, allowed_hosts=()), secrets

        return inputs(self.head.settings) != inputs(self.base.settings)

    def _check(self, changed: Collection[str] | None) -> None:
        inspection = Inspection(*self.head, changed)
        self.after, self.before = inspection.result, inspect(*self.base, changed)
        self.deployment = inspection.deployment
        target, settings = self.head
        is_complete = not (target.named or settings.options.apps or self.after.unchecked or self.before.unchecked)
        later, earlier = (apply_ignores(it.findings, it.examined, is_complete)[0] for it in (self.after, self.before))
        kept = set(map(id, later))
        self.ignored = [finding for finding in self.after.findings if id(finding) not in kept]
        self.comparison: Comparison = compare(
            settings.rated(earlier), settings.rated(later), self.revision.new_names, self.revision.is_added
        )

    def _traced(self, finding: Finding) -> Finding:
        """A template can fail on a line that is as it was. A pull request shows only lines of its diff."""
        if not self.deployment or finding.introduced_at or self.revision.is_in_question(finding.path):
            return finding
        estate, name = self.deployment.estate, finding.application
        rendered = [one for one in estate.applications if one.application.name == name]
        sets = [one for one in estate.application_sets if any(made.name == name for made in one.applications)]
        inputs = {path for one in rendered for path in one.inputs} | {path for one in sets for path in one.inputs}
        inputs.update(filter(None, (self.revision.path_of(one.application.node.location().file) for one in rendered)))
        change = self.revision.only_change_in(inputs)
        return finding._replace(introduced_at=change, related=(*finding.related, change)) if change else finding

    def _one_sided(self) -> Iterator[str]:
        yield from self._unseen(self.comparison.new, self.after, self.before)
        yield from self._unseen(self.comparison.fixed, self.before, self.after)

    def _unseen(self, findings: Iterable[Finding], own: CheckResult, other: CheckResult) -> Iterator[str]:
        """The files behind `findings` that only their own side looked at."""
        shown = {file.path for file in own.examined} - {file.path for file in other.examined}
        absent = {one.name for one in own.applications} - {one.name for one in other.applications}
        for finding in findings:
            for place in (finding.location, *finding.related):
                path = self.revision.path_of(place.file)
                if path and (place.path in shown or finding.application in absent):
                    yield path

    def _is_old(self, error: str) -> bool:
        return error in self.before.errors and not self.revision.is_in_question(error.partition(":")[0])

    def _is_excluded(self, finding: Finding) -> bool:
        path = self.revision.path_of(finding.location.file)
        return path is not None and self.head.settings.is_excluded(path)
