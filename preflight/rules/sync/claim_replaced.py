"""A claim that each sync replaces, which Kubernetes refuses once it is bound."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.bodies import text_at, words
from preflight.argocd.controller.differences import is_ignored
from preflight.argocd.controller.policy import SYNC_OPTIONS
from preflight.model.findings import Finding, Severity
from preflight.sync.plans import Target

_REPLACE = "Replace=true"
_VOLUME = ("spec", "volumeName")


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan = subject.plan
    for claim in (one for one in plan.applied if one.key[:2] == ("", "PersistentVolumeClaim") and not one.is_hook):
        method, body = plan.policy.method(claim.annotations), claim.resource.body
        is_kept = plan.policy.respects_ignored and is_ignored(plan.ignore_rules, claim.key, body, _VOLUME) is not False
        if method.replace and (method.force or not (text_at(body, *_VOLUME) or is_kept)):
            yield _finding(subject, claim, is_forced=method.force)


def _finding(subject: SyncSubject, claim: Target, *, is_forced: bool) -> Finding:
    options, title = subject.plan.policy.options, claim.key.title
    is_spared = "ApplyOutOfSyncOnly=true" in options
    when = "A sync that changes it" if is_spared else "Every sync"
    if is_forced:
        message = f"With Replace and Force, {when.lower()} deletes {title} and makes a new one, without the data"
    else:
        message = f"{title} cannot be replaced once it is bound, since it would lose its volumeName. {when} then fails"
    is_own = _REPLACE in words(claim.annotations, SYNC_OPTIONS)
    finding = subject.finding(
        Severity.WARNING,
        message,
        fix=f"take {_REPLACE} off the claim"
        if is_own
        else f"move {_REPLACE} to the objects that need it, as {SYNC_OPTIONS}",
        about=title,
        stops_sync=not (is_forced or is_spared) and subject.is_live(claim.key),
    )
    if is_own:
        return subject.at_field(finding, claim, ("metadata", "annotations", SYNC_OPTIONS))
    return subject.at_declared(finding, ("spec", "syncPolicy", "syncOptions", options.index(_REPLACE)))
