"""A destination that is no cluster which the repository registers."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, by_evidence
from preflight.argocd.releases import Feature
from preflight.model.findings import Finding, Severity
from preflight.sync.clusters import LOCAL, Registry, is_known

_SEVERAL = 3


def check(subject: SyncSubject) -> Iterator[Finding]:
    registry = subject.instance.registry
    destination = registry.resolve(subject.node)
    if None not in destination or not is_known(destination) or not subject.has_final_spec:
        return
    field, text = ("server", destination.server) if destination.server else ("name", destination.name or "")
    other_field, others = ("name", registry.by_name) if field == "server" else ("server", registry.by_server)
    message = f"No cluster in the repository has this {field}. Unless Argo CD knows one that has, it does not sync this"
    if text in others:
        message = f"This is the {other_field} of a cluster and not its {field}, so Argo CD does not sync this"
        severity, fix = Severity.ERROR, f"write {other_field}: {text}"
    elif advice := _advice(registry, field, text):
        severity, fix = Severity.WARNING, advice
    else:
        keeps_clusters = registry.is_whole and subject.instance.is_at_home(subject.plan.application)
        was_known = subject.earlier is not None and None not in subject.earlier.registry.resolve(subject.node)
        severity = by_evidence(was_known or (keeps_clusters and not _is_in_common_use(subject)))
        fix = "register the cluster, or give preflight its Secret with cluster-secrets in .preflight.toml"
    if severity is not Severity.NOTE or subject.cluster.plans[0] is subject.plan:
        error = _error(subject, field, text)
        finding = subject.finding(severity, message, error=error, fix=fix, about=text, stops_sync=True)
        yield subject.at_declared(finding, ("spec", "destination", field))


def _is_in_common_use(subject: SyncSubject) -> bool:
    """What several files agree on is no slip. That cluster was registered otherwise, as by `argocd cluster add`."""
    files = set()
    for plan in subject.cluster.plans:
        files.add((plan.application.generated_by or plan.application.node).location().path)
        if len(files) == _SEVERAL:
            return True
    return False


def _advice(registry: Registry, field: str, text: str) -> str | None:
    if field == "name":
        similar = registry.similar_names.of(text)
        return f"write {similar}" if similar else None
    similar = registry.similar_servers.of(text)
    if similar == LOCAL.server or text.rpartition("://")[2].startswith("kubernetes.default"):
        return f"write {LOCAL.server}"
    if similar:
        return f"write the URL of the cluster {registry.by_server[similar].name}"
    return None if "://" in text else "write the cluster's URL, or give its name under name"


def _error(subject: SyncSubject, field: str, text: str) -> str:
    if field == "name":
        return f"there are no clusters with this name: {text}"
    resolves = subject.instance.release.has(Feature.RESOLVES_DESTINATION)
    return f'cluster "{text}" not found' if resolves else f"cluster '{text}' has not been configured"
