"""A custom resource whose CRD the repository holds, and does not install or spells otherwise."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, written_at
from preflight.argocd.controller.tasks import GroupKind
from preflight.documents.stream import objects_in
from preflight.helm.chart import load_chart
from preflight.model.findings import Finding, Severity
from preflight.sync.plans import Target

_COMMON_KINDS = {
    "v1": "ConfigMap PersistentVolumeClaim Pod Secret Service ServiceAccount",
    "apps/v1": "DaemonSet Deployment StatefulSet",
    "batch/v1": "CronJob Job",
    "networking.k8s.io/v1": "Ingress NetworkPolicy",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
}
_BUILT_IN = {kind: api_version for api_version, kinds in _COMMON_KINDS.items() for kind in kinds.split()}


def check(subject: SyncSubject) -> Iterator[Finding]:
    unknown = {target.key[:2]: target for target in reversed(subject.plan.applied) if target.is_namespaced is None}
    for (group, kind), target in unknown.items():
        if similar := subject.cluster.similar_kinds.of(f"{kind}.{group}"):
            yield _misspelt(subject, target, similar)
        elif kind in _BUILT_IN and group in subject.cluster.custom_groups:
            message = f"{kind} is a kind of Kubernetes itself, and no CRD in sight defines one in {group}"
            finding = _finding(subject, target, f"{message}. The sync fails without one", f"write {_BUILT_IN[kind]}")
            yield subject.at_field(finding, target, ("apiVersion",))
    if unknown and subject.cluster.is_whole:
        yield from _skipped(subject, unknown)


def _misspelt(subject: SyncSubject, target: Target, similar: str) -> Finding:
    kind, _, group = similar.partition(".")
    field, fix = ("kind", f"write {kind}") if kind != target.key.kind else ("apiVersion", f"write the group {group}")
    message = f"No CRD in the repository defines this kind, and one defines {similar}. The sync fails without it"
    return subject.at_field(_finding(subject, target, message, fix), target, (field,))


def _skipped(subject: SyncSubject, unknown: dict[GroupKind, Target]) -> Iterator[Finding]:
    rendered = subject.plan.rendered
    for index, source in enumerate(rendered.sources):
        if not (source.helm and source.spec.is_true("helm", "skipCrds")):
            continue
        charts = load_chart(source.helm.chart).family()
        files = (file for chart in charts for path, file in chart.files.items() if path.startswith("crds/"))
        specs = (item.get("spec") or item for file in files for item in objects_in(file))
        kinds = ((spec.string_at("group"), spec.string_at("names", "kind")) for spec in specs)
        if target := next(filter(None, map(unknown.get, kinds)), None):
            message = (
                f"skipCrds leaves out the CRD for {target.key.kind}, and no Application installs it. "
                "Unless the cluster has it, the sync fails"
            )
            finding = _finding(subject, target, message, "remove skipCrds, or install the CRDs in an Application")
            related = (written_at(subject.plan, target, ("kind",), "this needs it"),)
            path = ("sources", index) if subject.plan.application.has_multiple_sources else ("source",)
            yield subject.at_declared(finding._replace(related=related), ("spec", *path, "helm", "skipCrds"))


def _finding(subject: SyncSubject, target: Target, message: str, fix: str) -> Finding:
    group, kind = target.key[:2]
    error = f"The Kubernetes API could not find {group}/{kind} for requested resource"
    if subject.plan.policy.skips_missing_kind(target.annotations):
        error = f'no matches for kind "{kind}" in version "{target.resource.api_version}"'
    return subject.finding(Severity.WARNING, message, error=error, fix=fix, about=f"{kind}.{group}", stops_sync=True)
