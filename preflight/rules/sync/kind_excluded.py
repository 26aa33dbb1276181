"""An object of a kind that Argo CD is set to leave alone."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller.exclusions import Exclusions
from preflight.model.findings import Finding, Severity


def check(subject: SyncSubject) -> Iterator[Finding]:
    plan = subject.plan
    for (group, kind), target in {target.key[:2]: target for target in reversed(plan.excluded)}.items():
        if Exclusions().excludes(group, kind, ""):
            why, fix = "no setting changes that", "leave it to the program that uses it"
        else:
            whose = "argocd-cm" if subject.instance.settings.is_in_sight else "the stock argocd-cm"
            why = f"{whose} excludes the kind"
            fix = "change resource.exclusions or resource.inclusions in argocd-cm, or drop the object"
        finding = subject.finding(
            Severity.WARNING if plan.rendered.sources[target.resource.source].is_local else Severity.NOTE,
            f"Argo CD never applies {target.key.title}: {why}",
            error=f"Resource {group}/{kind} {target.key.name} is excluded in the settings",
            fix=fix,
            about=f"{kind}.{group}",
        )
        yield subject.at_field(finding, target, ("kind",))
