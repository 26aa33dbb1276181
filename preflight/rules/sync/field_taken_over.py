"""A field that git sets, on an object that asks a controller to fill it in."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.bodies import Body, annotations_of, list_at, value_at
from preflight.argocd.controller.differences import is_ignored
from preflight.argocd.controller.tasks import CRD
from preflight.documents.nodes import KeyPath, dotted
from preflight.model.findings import Finding, Severity
from preflight.sync.plans import Target

_BUNDLE = "caBundle"
_INJECTORS = {
    "cert-manager.io/inject-ca-from": "cert-manager",
    "cert-manager.io/inject-ca-from-secret": "cert-manager",
    "cert-manager.io/inject-apiserver-ca": "cert-manager",
    "service.beta.openshift.io/inject-cabundle": "OpenShift",
}


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan = subject.plan
    for target in (one for one in plan.applied if not one.is_hook):
        for path, who, fix in _filled_in(subject, target):
            if is_ignored(plan.ignore_rules, target.key, target.resource.body, path) is False:
                finding = subject.finding(
                    Severity.WARNING,
                    f"The Application stays OutOfSync: {who} overwrites the field {dotted(path)} of {target.key.title}",
                    fix=fix,
                    about=f"{target.key.title} {path[-1]}",
                )
                yield subject.at_field(finding, target, path, key=True)
                break


def _filled_in(subject: SyncSubject, target: Target) -> Iterator[tuple[KeyPath, str, str]]:
    """The field, who fills it in, and the fix."""
    text = target.resource.json
    if target.key[:2] == ("rbac.authorization.k8s.io", "ClusterRole") and '"aggregationRule"' in text:
        body = target.resource.body
        if body.get("aggregationRule") and "rules" in body and not subject.instance.settings.ignores_aggregated_roles:
            fix = "leave rules out, or set  ignoreAggregatedRoles: true  in resource.compareoptions of argocd-cm"
            yield ("rules",), "Kubernetes", fix
    elif _BUNDLE in text and "/inject-" in text:
        body = target.resource.body
        asked = (who for name, who in _INJECTORS.items() if annotations_of(body).get(name, "false") != "false")
        if who := next(asked, None):
            fix = "leave caBundle out, or name it in ignoreDifferences and add RespectIgnoreDifferences=true"
            holders = ((path, value_at(body, *path)) for path in _holders(target, body))
            # Even a null counts.
            yield from (
                ((*path, _BUNDLE), who, fix) for path, one in holders if isinstance(one, dict) and _BUNDLE in one
            )


def _holders(target: Target, body: Body) -> list[KeyPath]:
    if target.key[:2] == CRD:
        return [("spec", "conversion", "webhook", "clientConfig")]
    if target.key[:2] == ("apiregistration.k8s.io", "APIService"):
        return [("spec",)]
    return [("webhooks", index, "clientConfig") for index in range(len(list_at(body, "webhooks")))]
