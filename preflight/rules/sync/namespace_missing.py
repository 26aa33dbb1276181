"""An object that has no namespace, or whose namespace nothing creates."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, by_evidence
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.policy import meant_option
from preflight.model.findings import Finding, Severity
from preflight.sync.plans import ARGO_KINDS, Target

_OF_PLATFORMS = ("openshift", "gke-", "gmp-")
"""How the namespaces start that a cluster of some vendor comes with."""


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan = subject.plan
    users = {target.key.namespace: target for target in reversed(plan.applied) if target.is_namespaced}
    # A misspelt CreateNamespace is the cause, and has a finding of its own.
    is_meant = any(meant_option(option) == "CreateNamespace=true" for option in plan.policy.options)
    for name, target in users.items() if not plan.is_made_up else ():
        if not name:
            yield _nowhere(subject, target)
        elif not (subject.instance.has_namespace(subject.cluster, name) or UNKNOWN in name):
            yield from () if is_meant and name == plan.namespace else _not_created(subject, name, target)


def _nowhere(subject: SyncSubject, target: Target) -> Finding:
    key = target.key
    version = target.resource.api_version.rpartition("/")[2]
    finding = subject.finding(
        Severity.ERROR,
        f"The sync fails: neither {key.title} nor the Application's destination names a namespace",
        error=f"Namespace for {key.name} {key.group}/{version}, Kind={key.kind} is missing.",
        fix="set spec.destination.namespace in the Application, or metadata.namespace in the object",
        about="no namespace",
        stops_sync=True,
    )
    traced = subject.at_field(finding, target, ("metadata", "name"))
    related = (traced.location._replace(label="this has no namespace"),)
    return subject.at_declared(finding._replace(related=related), ("spec", "destination"), key=True)


def _not_created(subject: SyncSubject, name: str, target: Target) -> Iterator[Finding]:
    plan, cluster = subject.plan, subject.cluster
    similar = cluster.similar_namespaces.of(name)
    is_left_to_git = cluster.is_whole and cluster.makes_its_namespaces and not name.startswith(_OF_PLATFORMS)
    severity, is_there = by_evidence(bool(similar) or is_left_to_git), subject.was_created(name)
    effect = "The cluster keeps it, and in a new one" if is_there else "Unless the cluster has it,"
    if severity is Severity.NOTE and (cluster.namespace_users[name] is not plan or target.key[:2] in ARGO_KINDS):
        return
    is_destination = name == plan.namespace
    if similar:
        fix = f"write {similar}"
    elif is_destination:
        fix = "add the sync option CreateNamespace=true, or commit the Namespace"
    else:
        fix = "commit the Namespace, or use the destination's: CreateNamespace makes only that one"
    finding = subject.finding(
        severity,
        f"Nothing in the repository creates the namespace {name}. {effect} the sync fails",
        error=f'namespaces "{name}" not found',
        fix=fix,
        about=name,
        stops_sync=not is_there,
    )
    if is_destination:
        yield subject.at_declared(finding, ("spec", "destination", "namespace"))
    else:
        yield subject.at_field(finding, target, ("metadata", "namespace"))
