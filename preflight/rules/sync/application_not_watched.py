"""An Application in a namespace where Argo CD does not look, or which its project does not admit."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, by_evidence
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.projects import may_list_namespace
from preflight.model.findings import Finding, Severity
from preflight.model.words import listed


def check(subject: SyncSubject) -> Iterator[Finding]:
    instance, application = subject.instance, subject.plan.application
    namespace, own = subject.plan.key.namespace, instance.own_namespaces
    if not namespace or not own or namespace in own or UNKNOWN in namespace or not subject.has_final_spec:
        return
    if not instance.is_at_home(application):
        return
    projects, name = instance.projects.get(subject.plan.project, []), subject.plan.project
    is_watched = may_list_namespace(instance.settings.application_namespaces, namespace, instance.release)
    permissions = map(instance.permissions, projects)
    is_admitted = any(one is None or one.permits_applications_in(namespace) for one in permissions)
    home = listed(sorted(own))
    if not is_watched and (instance.settings.is_in_sight or not is_admitted):
        finding = subject.finding(
            by_evidence(instance.settings.is_in_sight),
            f"Argo CD runs in {home}, and nothing in the repository has it watch {namespace}. "
            "An Application there is never synced, and shows no error",
            fix=f"set metadata.namespace to {min(own)}, or list {namespace} in application.namespaces "
            "and in the project's sourceNamespaces",
            about=namespace,
            stops_sync=True,
        )
    elif projects and not is_admitted:
        finding = subject.finding(
            Severity.WARNING if projects[0].may_be_partial else Severity.ERROR,
            f"The project {name} admits no Application in the namespace {namespace}, so Argo CD does not sync this",
            error=f"application '{application.name}' in namespace '{namespace}' "
            f"is not permitted to use project '{name}'",
            fix=f"add {namespace} to the project's sourceNamespaces",
            about=f"{name} {namespace}",
            stops_sync=True,
            related=(projects[0].location(("spec", "sourceNamespaces"), "what the project admits"),),
        )
    else:
        return
    yield subject.at_declared(finding, ("metadata", "namespace"))
