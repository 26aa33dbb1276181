"""A change that the API server refuses because of what is live."""

from __future__ import annotations

import json
from collections.abc import Iterator

from preflight.analysis.objections import Wording, field_of, findings_of, title
from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.bodies import list_at, text_at
from preflight.kubernetes.questions import OF_UPDATES, Cause, Manifest
from preflight.model.findings import Finding, Severity
from preflight.model.words import listed
from preflight.sync.verdicts import Objection

_RECREATE = "annotate it with argocd.argoproj.io/sync-options: Force=true,Replace=true"
_OTHER_WAYS = {
    "Job": f"make the Job a hook, give it a new name, or {_RECREATE}",
    "StatefulSet": "delete it with `kubectl delete --cascade=orphan` before the sync, which keeps its Pods and claims",
    "PersistentVolumeClaim": "make a claim with a new name and move the data",
    "PersistentVolume": "make a volume with a new name",
    "CustomResourceDefinition": "migrate its objects first",
    "RoleBinding": "remove Replace=true, so that Argo CD recreates the binding",
    "ClusterRoleBinding": "remove Replace=true, so that Argo CD recreates the binding",
}
_BEFORE_AN_UPGRADE = {
    "StatefulSet": "delete {} with `kubectl delete --cascade=orphan`, which keeps its Pods and claims",
    "PersistentVolumeClaim": "save the data of {} and delete it, or set values that keep it as it is",
    "PersistentVolume": "save the data of {} and delete it, or set values that keep it as it is",
    "CustomResourceDefinition": "migrate the objects of {}",
}


def check(subject: SyncSubject) -> Iterator[Finding]:
    word = _for_a_chart if subject.plan.key.is_chart else _wording
    return findings_of(subject, lambda one: one.fault.cause in OF_UPDATES, word)


def _for_a_chart(objection: Objection) -> Wording:
    """The fix is what the chart's users must do."""
    key = objection.target.key
    first = _BEFORE_AN_UPGRADE.get(key.kind, "delete {}, or sync it once with Force and Replace")
    first = "sync {} once with Replace" if objection.fault.cause is Cause.LEFT_OVER else first
    fix = _after_saving_data(objection) or first.format(key.title)
    return _wording(objection)._replace(outcome="The upgrade of this chart fails", fix=fix)


def _wording(objection: Objection) -> Wording:
    fault, kind = objection.fault, objection.target.key.kind
    if fault.cause is Cause.LEFT_OVER:
        reason = f"the live object keeps a field that does not go with the new {field_of(objection)}"
        manifest = objection.question.manifest
        fix = "sync this object once with Replace=true" + ", or with client-side apply" * manifest.server_side
        fix += ", while ServerSideDiff is off" * manifest.server_side_diff
    elif fault.detail.startswith("status.storedVersions"):
        reason = f"{title(objection)} drops a version in which its objects are stored"
        fix = "keep that version with storage: false; drop it once they are migrated and status.storedVersions lacks it"
    elif fault.cause is Cause.NOT_REPLACEABLE:
        reason = f"Replace=true would drop fields that the server gave {title(objection)}, and that cannot change"
        fix = f"{_RECREATE}, or remove Replace=true"
    else:
        reason = f"{field_of(objection)} cannot change once the object exists"
        other = _OTHER_WAYS.get(kind, f"have the {kind} recreated once: give it a new name, or {_RECREATE}")
        other = _after_saving_data(objection) or other
        if objection.question.manifest.server_side_diff:
            other += "; with ServerSideDiff=true, Argo CD cannot even compare the Application while the old one is live"
        fix = f"keep {fault.hint or 'it as it is live'}, or {other}"
    return Wording(Severity.ERROR, "The sync fails", reason, fix)


def _after_saving_data(objection: Objection) -> str | None:
    """A StatefulSet finds its claims by the names of their templates, so one that is made anew misses the others."""
    key, question = objection.target.key, objection.question
    if key[:2] != ("apps", "StatefulSet") or not question.live:
        return None
    old, new = _claims(question.live, key.name), _claims(question.manifest, key.name)
    lost, added = [name for name in old if name not in new], [name for name in new if name not in old]
    if not lost:
        return None
    delete = f"delete {key.title} with `kubectl delete --cascade=orphan`"
    if added:
        move = f"copy the data of the claims {listed(lost)} to claims named {listed(added)}"
        return f"{move}, and then {delete}: without the copy, its Pods start on new, empty claims"
    return f"save the data of the claims {listed(lost)}, and then {delete}: its Pods restart without those claims"


def _claims(manifest: Manifest, owner: str) -> list[str]:
    templates = list_at(json.loads(manifest.json), "spec", "volumeClaimTemplates")
    return [f"{text_at(template, 'metadata', 'name')}-{owner}-N" for template in templates]
