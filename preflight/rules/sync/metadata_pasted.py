"""A manifest that was copied from a cluster with its `resourceVersion` or `uid`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.bodies import text_at
from preflight.argocd.controller.differences import is_ignored
from preflight.model.findings import Finding, Severity
from preflight.sync.plans import BUILT_IN_GROUPS, Plan, Target

_VERSION, _UID = "resourceVersion", "uid"
_HOLDS = re.compile(r'"(?:resourceVersion|uid)": ?"')
_RBAC = "rbac.authorization.k8s.io"
# Like custom resources, these refuse an update that names no version.
_VERSIONED_GROUPS = ("admissionregistration.k8s.io", "apiextensions.k8s.io", "policy")
_REPLACE_ONCE = "sync it once with the annotation argocd.argoproj.io/sync-options: Replace=true"
_CONFLICT = "the object has been modified; please apply your changes to the latest version and try again"


def check(subject: SyncSubject) -> Iterator[Finding]:
    for target in subject.plan.applied:
        if target.is_hook:
            continue  # it is created anew each time, and never compared
        earlier = _earlier(subject, target)
        was = _pasted(earlier.targets[target.key], _VERSION) if earlier else ""
        if version := _pasted(target, _VERSION):
            for finding in _of_version(subject, target, earlier, is_stale=version == was):
                yield subject.at_field(finding, target, ("metadata", _VERSION), key=True)
        elif earlier and was and _remembers(earlier, earlier.targets[target.key]) and _remembers(subject.plan, target):
            yield subject.at_field(_of_removal(subject, target), target, ("metadata", "name"))
        elif _pasted(target, _UID) and not _is_kept_live(subject.plan, target, _UID):
            yield subject.at_field(_of_uid(subject, target), target, ("metadata", _UID), key=True)


def _pasted(target: Target, field: str) -> str:
    value = text_at(target.resource.body, "metadata", field) if _HOLDS.search(target.resource.json) else ""
    return "" if value == "0" else value


def _earlier(subject: SyncSubject, target: Target) -> Plan | None:
    owners = subject.live.owners.get(target.key, ()) if subject.live else ()
    return next((one for one in owners if one.key.name == subject.plan.key.name), None)


def _is_ignored(plan: Plan, target: Target, field: str) -> bool:
    return is_ignored(plan.ignore_rules, target.key, target.resource.body, ("metadata", field)) is not False


def _is_kept_live(plan: Plan, target: Target, field: str) -> bool:
    return plan.policy.respects_ignored and _is_ignored(plan, target, field)


def _remembers(plan: Plan, target: Target) -> bool:
    """Client-side apply keeps the field in its last-applied copy, and asks to delete it once the manifest lacks it."""
    method, group = plan.policy.method(target.annotations), target.key.group
    is_versioned = group in _VERSIONED_GROUPS or group not in BUILT_IN_GROUPS
    return is_versioned and not (method.server_side or method.replace or method.force)


def _of_version(subject: SyncSubject, target: Target, earlier: Plan | None, *, is_stale: bool) -> Iterator[Finding]:
    plan, title = subject.plan, target.key.title
    method = plan.policy.method(target.annotations)
    if _is_kept_live(plan, target, _VERSION) or (method.force and _is_ignored(plan, target, _VERSION)):
        return
    fix = "remove metadata.resourceVersion" + " and metadata.uid" * bool(_pasted(target, _UID))
    fix += f"; if it has been synced with that field, also {_REPLACE_ONCE}" * _remembers(plan, target)
    has = f"{title} has a pasted metadata.resourceVersion"
    is_reconciled = target.key.group == _RBAC and not method.replace
    if is_reconciled or (earlier and not is_stale and not method.force):
        error = "resourceVersion should not be set on objects to be created" if is_reconciled else _CONFLICT
        message = f"{has}. The sync fails, unless the cluster has the object at that very version"
        yield subject.finding(Severity.WARNING, message, fix=fix, about=title, error=error, stops_sync=True)
        return
    effect = "it stays OutOfSync" if method.force else "each later sync of it fails"
    yield subject.finding(Severity.WARNING, f"{has}. Once it is synced, {effect}", fix=fix, about=title)
    # The warning may be old. The sync that this change starts is not.
    if earlier and is_stale and not method.force and _is_sent_again(plan, earlier, target):
        message = f"The sync fails: {has}, which the live object has left behind"
        yield subject.finding(
            Severity.ERROR, message, fix=fix, about=f"{title} stale", error=_CONFLICT, stops_sync=True
        )


def _is_sent_again(plan: Plan, earlier: Plan, target: Target) -> bool:
    """The field leaves the object OutOfSync, so a change to any other sends it too."""
    keys = [target.key] if _is_ignored(plan, target, _VERSION) else plan.targets
    return any(
        key not in earlier.targets or earlier.targets[key].resource.json != plan.targets[key].resource.json
        for key in keys
    )


def _of_removal(subject: SyncSubject, target: Target) -> Finding:
    return subject.finding(
        Severity.WARNING,
        f"The sync fails if {target.key.title} was ever applied with its pasted metadata.resourceVersion, "
        "which client-side apply now asks to delete",
        fix=_REPLACE_ONCE,
        about=f"{target.key.title} removed",
        error="metadata.resourceVersion: Invalid value: 0: must be specified for an update",
        stops_sync=True,
    )


def _of_uid(subject: SyncSubject, target: Target) -> Finding:
    return subject.finding(
        Severity.NOTE,
        f"{target.key.title} has a pasted metadata.uid. Unless the cluster has the very object that it was copied "
        "from, it is never Synced, and each sync after the first fails",
        fix="remove metadata.uid",
        about=f"{target.key.title} uid",
    )
