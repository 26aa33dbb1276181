"""A field that the API server does not store as it was sent, so that the object is never Synced."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.objections import Wording, field_of, findings_of
from preflight.analysis.sync_subject import SyncSubject
from preflight.kubernetes.bodies import get
from preflight.kubernetes.questions import Cause, Effect
from preflight.model.findings import Finding, Severity
from preflight.sync.verdicts import Objection

_SYNCED = "The Application is Synced, but not as it is written"
_SERVER_SIDE_DIFF = "annotate the Application with argocd.argoproj.io/compare-options: ServerSideDiff=true"


def check(subject: SyncSubject) -> Iterator[Finding]:
    return findings_of(subject, _is_dropped, _wording)


def _is_dropped(objection: Objection) -> bool:
    """A hook is never compared, so it only matters if it loses what was written."""
    fault = objection.fault
    is_lost = fault.effect in (Effect.OUT_OF_SYNC, Effect.LOST)
    return is_lost and (not objection.target.is_hook or fault.cause is Cause.UNKNOWN_FIELD)


def _wording(objection: Objection) -> Wording:
    fault, field, path = objection.fault, field_of(objection), objection.fault.paths[0]
    outcome = "The hook runs without it" if objection.target.is_hook else "The Application stays OutOfSync"
    if fault.cause is Cause.UNKNOWN_FIELD:
        reason = f"the API server drops {field}, since there is no such field"
        fix = f"write it as {fault.hint}" if fault.hint else "remove it, or correct its name or indentation"
        if fault.effect is Effect.LOST and not objection.target.is_hook:
            outcome = _SYNCED
        elif objection.question.manifest.server_side_diff and not objection.target.is_hook:
            outcome = "After the first sync, Argo CD cannot compare the Application"
    elif fault.effect is Effect.LOST:
        outcome = _SYNCED
        reason = f"client-side apply merges {field} into an earlier entry with the same {fault.hint}, which wins"
        fix = "keep one of the two entries; for one port with two protocols, use ServerSideApply=true"
    elif fault.cause is Cause.FILLED_IN:
        where = objection._replace(fault=fault._replace(paths=(path if isinstance(path[-1], int) else path[:-1],)))
        reason = f"the API server adds {fault.hint} to {field_of(where)}, which the diff of server-side apply counts"
        fix = f"write out {fault.hint}, or {_SERVER_SIDE_DIFF}"
    elif fault.cause is Cause.REWRITTEN:
        reason, fix = f"the API server stores {field} as {fault.hint}", f"write {fault.hint}"
    elif isinstance(path[-1], int) and objection.question.live:
        reason = f"removing one of two entries with the same key also removes {field}"
        fix = "sync this object once with Replace=true"
    else:
        reason = f"the API server does not store {field}"
        is_empty = not get(objection.target.resource.body, *path)
        fix = "leave it out" if is_empty else "remove it, unless the cluster has its feature switched on"
    return Wording(Severity.WARNING, outcome, reason, fix)
