"""An argocd-cm that Argo CD does not find, or a customization in it that Argo CD refuses or never uses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.bodies import Body, text_at
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest, listed
from preflight.sync.plans import Target
from preflight.sync.setup import SETTINGS

_LABEL = "app.kubernetes.io/part-of"
_PREFIX = "resource.customizations."
_TYPES = ("health", "useOpenLibs", "actions", "ignoreDifferences", "ignoreResourceUpdates", "knownTypeFields")
_CORE_KINDS = """all ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod
    PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount""".split()  # noqa: SIM905
_BREAKS = "and then compares and syncs no Application"


def check(subject: SyncSubject) -> Iterator[Finding]:
    for target in (one for one in subject.plan.applied if (one.key.kind, one.key.name) == ("ConfigMap", SETTINGS)):
        body = target.resource.body
        yield from _label(subject, target, body)
        for key in body["data"] if isinstance(body.get("data"), dict) else ():
            if key.startswith(_PREFIX) and (problem := _customization(subject, key)):
                finding = subject.finding(problem[0], problem[1], fix=problem[2], about=key)
                yield subject.at_field(finding, target, ("data", key), key=True)


def _label(subject: SyncSubject, target: Target, body: Body) -> Iterator[Finding]:
    """A server-side apply leaves a label that somebody else has set."""
    label, method = text_at(body, "metadata", "labels", _LABEL), subject.plan.policy.method(target.annotations)
    if label != "argocd" and (label or method.replace or not method.server_side):
        finding = subject.finding(
            Severity.WARNING,
            f"Argo CD finds {SETTINGS} by the label {_LABEL}: argocd. "
            "Once a sync removes it, Argo CD has no settings, " + _BREAKS,
            error=f'configmap "{SETTINGS}" not found',
            fix=f"give it the label  {_LABEL}: argocd",
            about=_LABEL,
        )
        yield subject.at_field(finding, target, ("metadata", "labels", _LABEL) if label else ("metadata", "name"))


def _customization(subject: SyncSubject, key: str) -> tuple[Severity, str, str] | None:
    """The severity, the message and the fix."""
    name, dot, selected = key.removeprefix(_PREFIX).partition(".")
    if not dot:
        return None
    if name not in _TYPES:
        similar = closest(name, _TYPES)
        fix = f"write {_PREFIX}{similar}.{selected}" if similar else f"use one of {listed(_TYPES)}"
        return Severity.ERROR, f"Argo CD has no customization {name}. It refuses these settings, {_BREAKS}", fix
    if selected.count("_") > 1 or not selected:
        message = f"This key does not end in GROUP_Kind. Argo CD refuses these settings, {_BREAKS}"
        return Severity.ERROR, message, "write the API group with no version, one underscore, and the kind"
    if "_" in selected or selected in _CORE_KINDS:
        return None
    group, _, kind = selected.rpartition(".")
    known = (one.group for cluster in subject.instance.clusters for one in cluster.owners if one.kind == kind)
    message = f"With no group before an underscore, this means a core kind {selected}, so it applies to nothing"
    return Severity.WARNING, message, f"write {_PREFIX}{name}.{group or next(known, '') or 'GROUP'}_{kind}"
