"""A change that adds a field to a CRD and uses it, where the controller compares by the live schema."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.objections import Wording, field_of, findings_of
from preflight.analysis.sync_subject import SyncSubject
from preflight.model.findings import Finding, Severity
from preflight.sync.verdicts import Objection

_STRUCTURED = "error calculating structured merge diff: error building typed value from config resource"


def check(subject: SyncSubject) -> Iterator[Finding]:
    for finding in findings_of(subject, lambda one: one.stops_comparison, _wording):
        if subject.instance.uses_server_side_diff(subject.plan):
            yield finding
        else:
            field = (finding.tool_error or "").partition("): ")[2]
            error = f"Failed to compare desired state to live state: failed to calculate diff: {_STRUCTURED}: {field}"
            yield finding._replace(tool_error=error, tool=f"Argo CD {subject.instance.release}")


def _wording(objection: Objection) -> Wording:
    reason = f"Argo CD compares {field_of(objection)} by the live CRD, which does not have it yet"
    fix = "merge and sync the change to the CRD first, and use the field in a later commit"
    return Wording(Severity.ERROR, "The sync never starts", reason, fix)
