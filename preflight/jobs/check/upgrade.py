"""`--upgrade-to`: what changes between two Argo CD releases."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from preflight.argocd.repo_server.source_types import SourceType
from preflight.compare.applications import compare, pair_keys
from preflight.compare.findings import compare_findings
from preflight.jobs.check.inspection import Rendered, inspect, render_and_judge
from preflight.jobs.sync.stage import SyncStage
from preflight.model.errors import GapReason, Unchecked
from preflight.model.results import ApplicationResult, CheckResult, Status
from preflight.programs.needs import kustomize_of
from preflight.rules.registry import run_rules
from preflight.rules.upgrade.subject import Upgrade
from preflight.settings.resolved import Settings
from preflight.settings.target import Target
from preflight.snapshot.applications import RenderedApplication
from preflight.triage.steps import settle, sift


def check_upgrade(target: Target, earlier: Settings, later: Settings) -> CheckResult:
    """The findings that only the later release has, and as `fixed`, those that it no longer has."""
    with SyncStage(later) as stage:
        old = render_and_judge(target, earlier, stage)
        new = render_and_judge(target, later, stage, beside=old)
    before, after = inspect(target, earlier, old), inspect(target, later, new)
    found, keys = [sift(one.findings, one.examined, later.levels, report_unused=False) for one in (before, after)], {}
    pairs: list[tuple[RenderedApplication, RenderedApplication]] = []
    if old and new:
        keys = pair_keys(old.snapshot, new.snapshot, {})
        pairs = [(one.before, one.after) for one in compare(old.snapshot, new.snapshot) if one.before and one.after]
        after.notices.extend(_kustomize_not_compared(new, pairs))
        blind = {pair[1].key for pair in pairs if _lacks_a_helm(new, *pair)}
        pairs = [pair for pair in pairs if pair[1].key not in blind]
        after = after._replace(
            applications=[_for_want_of_helm(it) if it.key in blind else it for it in after.applications]
        )
    changes = compare_findings(found[0].kept, found[1].kept, {}, keys)
    now_read = [one for one in changes.fixed if one.rule == "later-documents-ignored"]
    upgrade = Upgrade(pairs, now_read, old.rendering.prober if old and pairs else None)
    own = sift(run_rules("upgrade", upgrade, later.off), (), later.levels, report_unused=False)
    findings, accepted = settle([*changes.new, *own.kept], after.namesakes, later.baseline, changes.old)
    return (
        after._replace(notices=[*before.notices, *after.notices])
        .result(earlier)
        ._replace(
            upgrade_to=str(later.release),
            findings=tuple(findings),
            fixed=tuple(settle([one for one in changes.fixed if one not in now_read], before.namesakes, None)[0]),
            suppressed=len(changes.old) + len(found[1].ignored) + len(own.ignored) + accepted,
        )
    )


def _kustomize_not_compared(
    rendered: Rendered, pairs: list[tuple[RenderedApplication, RenderedApplication]]
) -> Iterator[str]:
    workspace = rendered.rendering.workspace
    built = [pair for pair in pairs if any(source.type is SourceType.KUSTOMIZE for source in pair[1].sources)]
    for old, new in dict.fromkeys((one.environment.release, other.environment.release) for one, other in built):
        if workspace and not kustomize_of(new).fits(old.kustomize):
            with contextlib.suppress(Unchecked):
                if (used := workspace.tools.kustomize(old)) == workspace.tools.kustomize(new):
                    yield (
                        f"the upgrade goes from Kustomize {old.kustomize} to {new.kustomize}, and that was not "
                        f"compared: both sides were built with Kustomize {used.version}"
                    )


def _lacks_a_helm(rendered: Rendered, *both: RenderedApplication) -> bool:
    releases, workspace = [one.environment.release for one in both], rendered.rendering.workspace
    if not workspace or releases[0].helm_major == releases[1].helm_major or not any(s.helm for s in both[1].sources):
        return False
    try:
        return any(workspace.tools.helm(release).major != release.helm_major for release in releases)
    except Unchecked:
        return True


def _for_want_of_helm(result: ApplicationResult) -> ApplicationResult:
    if result.status is not Status.OK:
        return result
    reason = "comparing these releases takes both Helm 3 and Helm 4: name the one that is not on PATH with --helm"
    return result._replace(status=Status.UNCHECKED, objects=None, reason=reason, gap=GapReason.PROGRAM_MISSING)
