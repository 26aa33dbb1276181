"""A kind or an API version that the cluster does not serve, though its group is known."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.objections import Wording, findings_of
from preflight.analysis.sync_subject import SyncSubject
from preflight.kubernetes.questions import Cause
from preflight.kubernetes.served import removed_in
from preflight.model.findings import Finding, Severity
from preflight.sync.verdicts import Doubt, Objection


def check(subject: SyncSubject) -> Iterator[Finding]:
    return findings_of(subject, lambda one: one.fault.cause is Cause.NOT_SERVED, _wording)


def _wording(objection: Objection) -> Wording:
    api_version, kind, hint = objection.target.resource.api_version, objection.target.key.kind, objection.fault.hint
    if removed := removed_in(api_version, kind):
        reason = f"Kubernetes 1.{removed} removed {kind} from {api_version}"
    else:
        reason = f"{'its CRD' if objection.question.definition else 'Kubernetes'} serves no {kind} in {api_version}"
    if objection.fault.paths[0] == ("kind",):
        fix = f"write {hint}"
    elif hint:
        fix = f"use {hint}, and check the fields that differ in it"
    else:
        fix = "remove the object" if removed else "correct the apiVersion or the kind"
    fix += "; set kube-version to say what the cluster runs" if objection.doubt is Doubt.VERSION else ""
    return Wording(Severity.ERROR, "The sync fails", reason, fix)
