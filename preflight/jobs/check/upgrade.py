"""What changes between two Argo CD releases."""

from __future__ import annotations

from preflight.argocd.releases import find_release
from preflight.compare.findings import compare
from preflight.jobs.check.inspect import Inspection
from preflight.jobs.targets.opening import Target
from preflight.model.errors import Unchecked
from preflight.model.results import ApplicationResult, CheckResult, Status
from preflight.render.answers import Answers
from preflight.render.tools import Tools
from preflight.rules.registry import run_rules
from preflight.rules.upgrade.subject import Upgrade
from preflight.settings.resolved import Settings
from preflight.snapshot.applications import RenderedApplication


def inspect_upgrade(target: Target, settings: Settings, version: str) -> CheckResult:
    """The findings that only the other release has, and as `fixed`, those that it no longer has."""
    later = settings._replace(release=find_release(version))
    old, new = Inspection(target, settings), Inspection(target, later)
    before, after = old.result, new.result
    changes = compare(before.findings, after.findings, {}, lambda _: False)
    earlier = {_identity(rendered): rendered for rendered in _rendered(old)}
    pairs = [(earlier[key], rendered) for rendered in _rendered(new) if (key := _identity(rendered)) in earlier]
    applications = after.applications
    if settings.release.helm_major != later.release.helm_major and not _has_both_helms(settings, later):
        with_helm = {rendered.application.name for rendered in _rendered(new) if any(s.helm for s in rendered.sources)}
        pairs = [pair for pair in pairs if pair[1].application.name not in with_helm]
        applications = tuple(
            _for_want_of_helm(result) if result.name in with_helm else result for result in applications
        )
    now_read = [one for one in changes.fixed if one.rule == "later-documents-ignored"]
    return after._replace(
        argocd=before.argocd,
        upgrade_to=after.argocd,
        findings=(
            *changes.new,
            *run_rules("upgrade", Upgrade(pairs, [one._replace(fingerprint="") for one in now_read])),
        ),
        fixed=tuple(one for one in changes.fixed if one not in now_read),
        applications=applications,
        notices=tuple(dict.fromkeys([*before.notices, *after.notices])),
        suppressed=len(changes.old),
    )


def _rendered(inspection: Inspection) -> list[RenderedApplication]:
    return inspection.deployment.estate.applications if inspection.deployment else []


def _identity(rendered: RenderedApplication) -> tuple[str | None, str, str]:
    application = rendered.application
    return application.namespace, application.name, application.node.location().path


def _has_both_helms(*both: Settings) -> bool:
    try:
        return all(
            Tools(settings.for_rendering(), Answers()).helm().major == settings.release.helm_major for settings in both
        )
    except Unchecked:
        return False


def _for_want_of_helm(result: ApplicationResult) -> ApplicationResult:
    if result.status is not Status.OK:
        return result
    reason = "comparing these releases takes both Helm 3 and Helm 4: name the one that is not on PATH with --helm"
    return result._replace(status=Status.UNCHECKED, objects=None, reason=reason)
