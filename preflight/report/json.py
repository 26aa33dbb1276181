"""The report for programs. docs/cli.md has the contract."""

from __future__ import annotations

import json
from typing import Any

from preflight.model.files import Location
from preflight.model.findings import Finding
from preflight.model.results import ApplicationResult, CheckResult, Verdict
from preflight.report import review, unchecked

FORMAT_VERSION = 1


def render(result: CheckResult) -> str:
    return dumps(
        {
            "argocd": result.argocd,
            "upgrade_to": result.upgrade_to,
            "findings": [_finding(finding) for finding in review.worst_first(result)],
            "files": [
                {"path": file.path, "helm": _verdict(file.helm), "argocd": _verdict(file.argocd)}
                for file in result.files
            ],
            "applications": [_application(application) for application in result.applications],
            "unchecked": [_unchecked(group) for group in unchecked.groups(result)],
            "fixed": [_finding(finding) for finding in result.fixed],
            "suppressed": result.suppressed,
            "notices": result.notices,
            "errors": result.errors,
        }
    )


def dumps(fields: dict[str, Any]) -> str:
    # GitHub's runner obeys `##[` anywhere in a line of a log.
    return json.dumps({"version": FORMAT_VERSION, **fields}, indent=2).replace("##[", "##\\u005b") + "\n"


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.path,
        "line": finding.line,
        "lines": finding.lines,
        "related": [_place(location) for location in finding.related],
        "fingerprint": finding.fingerprint,
        "message": finding.message,
        "application": finding.application,
        "environment": finding.environment,
        "applications": [
            {"name": key.name, "namespace": key.namespace or None, "environment": key.environment, "kind": key.kind}
            for key in finding.apps
        ],
        "tool_error": finding.tool_error,
        "fix": finding.fix,
        "fixable": bool(finding.edits),
        "notes": finding.notes,
        "introduced_at": finding.introduced_at and _place(finding.introduced_at),
    }


def _application(application: ApplicationResult) -> dict[str, Any]:
    names = ("name", "namespace", "path", "status", "objects", "reason", "kind", "environment", "sync", "gap")
    return {name: getattr(application, name) for name in (*names, "kubernetes", "not_validated")}


def _unchecked(group: unchecked.Group) -> dict[str, Any]:
    supply = group.reason.supply and " ".join(group.reason.supply.split())
    return {"gap": group.gap, "count": group.size, "cause": group.reason.cause, "supply": supply}


def _place(location: Location) -> dict[str, Any]:
    return {"path": location.path, "line": location.line, "label": location.label}


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {name: value for name, value in verdict._asdict().items() if value is not None or name == "ok"}
