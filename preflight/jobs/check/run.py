"""One check, from targets to result."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from preflight.files.tree import Tree
from preflight.jobs.check.inspection import inspect, render_and_judge
from preflight.jobs.sync.stage import SyncStage
from preflight.jobs.targets.opening import open_targets
from preflight.model.errors import PreflightError
from preflight.model.files import Edit
from preflight.model.findings import Finding, Severity
from preflight.model.results import CheckResult
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, settings_for
from preflight.settings.target import Target
from preflight.triage.steps import settle, sift

if TYPE_CHECKING:
    from preflight.jobs.change.sides import Sides

_OnSides = Callable[["Sides"], object] | None

# One fix can uncover the next, as when Argo CD stops at the first file that it cannot read.
_FIX_ROUNDS = 10


def check(targets: Sequence[str], options: Options, on_sides: _OnSides = None) -> CheckResult:
    """A target or a file that cannot be read goes into `errors`, and the rest is still checked.

    Under `--since`, `on_sides` is shown the two renders of each folder.
    """
    result = _check_once(targets, options, on_sides)
    if options.fix:
        result = _fixed(targets, options, result)
    if options.write_baseline and not result.errors:
        from preflight.triage.baseline import write_baseline

        write_baseline(result.findings, Path(options.write_baseline))
        notice = f"the findings are now accepted in {options.write_baseline}; pass it with --baseline"
        suppressed = result.suppressed + len(result.findings)
        return result._replace(findings=(), suppressed=suppressed, notices=(*result.notices, notice))
    return result


def edits_of(findings: Iterable[Finding], with_notes: bool) -> list[Edit]:
    from preflight.fix.plan import compatible_edits

    wanted = (found for found in findings if with_notes or found.severity is not Severity.NOTE)
    return compatible_edits(one.edits for found in wanted for one in found.members)


def exit_code(result: CheckResult, fail_on: str, strict: bool) -> int:
    if result.errors:
        return 2
    failing = [] if fail_on == "never" else [f for f in result.findings if f.severity.rank <= Severity(fail_on).rank]
    return int(bool(failing) or (strict and result.unchecked > 0))


def _check_once(names: Sequence[str], options: Options, on_sides: _OnSides = None) -> CheckResult:
    if options.since and options.write_baseline:
        raise PreflightError("--write-baseline needs every finding, so it cannot be used with --since")
    targets, errors = open_targets(names, options)
    results = [_check_target(target, options, on_sides) for target in targets or [Target(Tree(Path.cwd()))]]
    result = CheckResult(
        results[0].argocd,
        tuple(chain.from_iterable(part.findings for part in results)),
        tuple(chain.from_iterable(part.files for part in results)),
        tuple(chain.from_iterable(part.applications for part in results)),
        tuple(chain.from_iterable(part.fixed for part in results)),
        tuple(dict.fromkeys([*chain.from_iterable(part.notices for part in results), *_other_releases(results)])),
        (*errors, *chain.from_iterable(part.errors for part in results)),
        sum(part.suppressed for part in results),
        tuple(chain.from_iterable(part.examined for part in results)),
        results[0].upgrade_to,
        any(part.none_checked for part in results),
    )
    if not (result.examined or result.applications or result.findings or result.errors or options.since):
        return result._replace(errors=("found nothing to check: no values file, Application or Workflow",))
    return result


def _other_releases(results: Sequence[CheckResult]) -> list[str]:
    others = [part for part in results if part.argocd != results[0].argocd]
    return [f"a target was checked for Argo CD {part.argocd}, as its own config says" for part in others]


def _check_target(target: Target, options: Options, on_sides: _OnSides) -> CheckResult:
    settings = settings_for(target, options)
    if options.write_baseline:
        settings = settings._replace(baseline=None)
    if not target.tree and not target.named:
        return CheckResult(str(settings.release))
    if options.since:
        from preflight.jobs.change.base_revision import BaseRevision
        from preflight.jobs.check.since import ChangeCheck

        with BaseRevision.of(target, options.since) as revision, ExitStack() as servers:
            change = ChangeCheck(target, settings, options, revision, servers)
            if on_sides and change.sides:
                on_sides(change.sides)
            return change.result()
    if options.upgrade_to:
        from preflight.jobs.check.upgrade import check_upgrade

        later = settings_for(target, options._replace(argocd=options.upgrade_to), settings.config)
        return check_upgrade(target, settings, later._replace(baseline=settings.baseline, runtime=settings.runtime))
    return _check_whole(target, settings)


def _check_whole(target: Target, settings: Settings) -> CheckResult:
    with SyncStage(settings) as stage:
        rendered = render_and_judge(target, settings, stage)
    found = inspect(target, settings, rendered)
    result = found.result(settings)
    is_whole = not (target.named or settings.is_partial or result.unchecked)
    kept, ignored = sift(found.findings, found.examined, settings.levels, report_unused=is_whole)
    findings, accepted = settle(kept, found.namesakes, settings.baseline)
    return result._replace(findings=tuple(findings), suppressed=len(ignored) + accepted)


def _fixed(targets: Sequence[str], options: Options, result: CheckResult) -> CheckResult:
    """Write the edits, and check again: what counts as fixed is what the new check no longer finds."""
    from preflight.fix.write import write_edits

    fixed: list[Finding] = []
    errors: list[str] = []
    for _ in range(_FIX_ROUNDS):
        edits = edits_of(result.findings, options.fix_notes)
        if errors or not edits:
            break
        errors = write_edits(edits)
        if any(edit.file.local is None for edit in edits) and "-" in targets:
            break  # Standard input cannot be read twice.
        before, result = result, _check_once(targets, options)
        remaining = {one.fingerprint for finding in result.findings for one in finding.members}
        fixed += [finding for finding in before.findings if finding.edits and finding.fingerprint not in remaining]
    return result._replace(fixed=(*result.fixed, *fixed), errors=(*result.errors, *errors))
