"""An object, or a workload's Pod, that Pod Security or a ValidatingAdmissionPolicy of the repository denies."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from preflight.analysis.objections import Wording, findings_of, for_pods, title
from preflight.analysis.sync_subject import SyncSubject
from preflight.kubernetes.questions import Cause, Effect
from preflight.model.findings import Finding, Severity
from preflight.sync.plans import Plan
from preflight.sync.verdicts import Objection


def check(subject: SyncSubject) -> Iterator[Finding]:
    causes = (Cause.POD_SECURITY, Cause.POLICY)
    return findings_of(subject, lambda one: one.fault.cause in causes, partial(_wording, subject.plan))


def _wording(plan: Plan, objection: Objection) -> Wording:
    fault, is_pod = objection.fault, objection.fault.effect is Effect.POD_REFUSED
    denied = f"the Pods of {title(objection)}" if is_pod else title(objection)
    if fault.cause is Cause.POD_SECURITY:
        namespace = objection.target.key.namespace
        reason = f"the namespace {namespace} enforces the Pod Security level {fault.hint}, which denies {denied}"
        fix = f"set what the error asks for, or lower pod-security.kubernetes.io/enforce on the namespace {namespace}"
    else:
        reason = f"the ValidatingAdmissionPolicy {fault.hint} denies {denied}"
        fix = "change the object to meet the policy, or exempt it in the policy's binding"
    if not is_pod:
        return Wording(Severity.ERROR, "The sync fails", reason, fix)
    return for_pods(plan, objection, reason, fix)
