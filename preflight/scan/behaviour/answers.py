"""The answers to the scan's four questions, as results.json holds them."""

from __future__ import annotations

from typing import Any

from preflight.analysis.causes import ADVICE
from preflight.analysis.chart_upgrade import ChartUpgrade
from preflight.kubernetes.questions import OF_UPDATES, Effect
from preflight.model.errors import Gap
from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.model.words import listed, shortened
from preflight.render.charts.requests import LocalChart
from preflight.scan.behaviour.installs import Install

Answer = dict[str, Any]
_LONGEST = 600
_REFUSALS = ("object-refused", "api-not-served")
_YES: Answer = {"ok": True}


def unknown(gap: Gap) -> Answer:
    return {"ok": None, "error": shortened(gap.message, _LONGEST), "gap": str(gap.reason)}


def renders(install: Install) -> Answer:
    rendered = install.rendered
    if failure := rendered.failure:
        return _no(ADVICE[failure.cause][0], failure.location, failure.error)
    return unknown(rendered.gap) if rendered.gap else _YES


def syncs(install: Install) -> Answer:
    if not install.renders:
        return {"ok": None}
    stopping = [one for one in (*install.early_findings, *install.sync_findings) if one.stops_sync]
    if install.objections(Effect.REFUSED):
        stopping += [one for one in install.sync_findings if one.rule in _REFUSALS]
    if stopping:
        return _because(stopping[0])
    if isinstance(verdict := install.verdict, Gap):
        return unknown(verdict)
    return _YES | ({"not_validated": verdict.not_validated} if verdict.not_validated else {})


def stays_synced(install: Install) -> Answer:
    if not install.renders or syncs(install)["ok"] is False:
        return {"ok": None}
    warnings = [one for one in install.early_findings if one.severity is Severity.WARNING]
    reasons = install.unstable_calls if install.varying or install.reads_the_clock else []
    reasons += [one for one in warnings if one.rule == "sync-fails"]
    if any(not one.target.is_hook for one in install.objections(Effect.OUT_OF_SYNC)):
        reasons += [one for one in install.sync_findings if one.rule == "field-dropped"]
    if reasons:
        return _because(min(reasons, key=lambda finding: finding.severity.rank))
    return {"ok": None} if isinstance(install.verdict, Gap) else _YES


def upgrades(install: Install, earlier: LocalChart, version: str) -> Answer:
    """With the same Application on both sides. `install` is one that syncs."""
    before, after = install.from_version(earlier)
    known: Answer = {"from": version}
    if not before.renders:
        said = before.rendered.gap and unknown(before.rendered.gap)
        return (said or {"ok": None, "error": "the version before does not render"}) | known
    if claims := ChartUpgrade(before.rendered, after.rendered).lost_claims:
        known["warning"] = f"It no longer has {listed([one.key.title for one in claims])}, so save the data first"
    if isinstance(after.verdict, Gap):
        return unknown(after.verdict) | known
    if any(one.fault.cause in OF_UPDATES for one in after.objections(Effect.REFUSED)):
        finding = next((one for one in after.sync_findings if one.rule == "field-immutable"), None)
        if finding:
            return _because(finding) | known | {"first": finding.fix}
    return syncs(after) | known


def _because(finding: Finding) -> Answer:
    return _no(finding.message, finding.location, finding.tool_error)


def _no(message: str, at: Location, said: str | None) -> Answer:
    answer = {"ok": False, "error": shortened(message, _LONGEST), "path": at.path, "line": at.line}
    return answer | ({"tool_error": shortened(said, _LONGEST)} if said else {})
