"""An Application whose project is nowhere in the repository."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject, by_evidence
from preflight.argocd.application import UNKNOWN
from preflight.model.findings import Finding


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan, instance = subject.plan, subject.instance
    name = plan.project
    if name == "default" or name in instance.projects or UNKNOWN in name or not subject.has_final_spec:
        return
    similar = instance.similar_projects.of(name)
    keeps_projects = bool(instance.projects) and instance.is_whole and instance.is_at_home(plan.application)
    keeps_projects |= subject.earlier is not None and name in subject.earlier.projects
    if not (similar or keeps_projects or instance.project_users[name] is plan):
        return
    finding = subject.finding(
        by_evidence(bool(similar) or keeps_projects),
        f"The repository holds no AppProject named {name}. Unless the cluster has one, Argo CD does not sync this",
        error=f"Application referencing project {name} which does not exist",
        fix=f"write {similar}" if similar else "commit the AppProject, or name one that exists",
        about=name,
        stops_sync=True,
    )
    yield subject.at_declared(finding, ("spec", "project"))
