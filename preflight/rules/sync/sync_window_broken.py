"""A sync window that the controller cannot read, or that it passes over."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.controller import windows
from preflight.argocd.controller.bodies import Body, list_at, text_at, texts_at
from preflight.documents.nodes import KeyPath
from preflight.model.findings import Finding, Severity
from preflight.sync.setup import Piece
from preflight.workflows.durations import Grammar, nanoseconds, respelled
from preflight.workflows.schedules import schedule_problem

_KINDS = ("allow", "deny")


def check(subject: SyncSubject) -> Iterator[Finding]:
    versions = subject.instance.projects.get(subject.plan.project, []) if subject.has_final_spec else []
    found = [list(_in_project(subject, project)) for project in versions]
    # Where the repository holds several versions of the project, each must be at fault.
    if found and all(found):
        yield from found[0]


def _in_project(subject: SyncSubject, project: Piece) -> Iterator[Finding]:
    is_first_user = subject.instance.project_users[project.name] is subject.plan
    for index, window in enumerate(list_at(project.body, "spec", "syncWindows")):
        if not isinstance(window, dict):
            continue
        path = ("spec", "syncWindows", index)
        if windows.is_for(window, subject.node, subject.instance.release):
            for field, fix in _unreadable(window):
                finding = subject.finding(
                    Severity.WARNING if project.may_be_partial else Severity.ERROR,
                    f"Argo CD cannot read the {field} of this sync window, so it blocks every sync of its Applications",
                    fix=fix,
                    about=f"{project.name} {field}",
                    stops_sync=True,
                )
                yield _placed(finding, project, (*path, field))
        if is_first_user and (problem := _passed_over(window)):
            field, why, fix = problem
            message = f"This sync window has no effect: {why}"
            finding = subject.finding(Severity.WARNING, message, fix=fix, about=f"{project.name} {field}")
            yield _placed(finding, project, (*path, field))


def _unreadable(window: Body) -> Iterator[tuple[str, str]]:
    if "@" in (schedule := text_at(window, "schedule")):
        yield "schedule", "write five fields, as in  0 0 * * *  for @daily: a sync window takes no descriptor"
    elif problem := schedule_problem(schedule):
        yield "schedule", f"{problem[1]}, since {problem[0]}"
    if nanoseconds(duration := text_at(window, "duration"), Grammar.GO) is None:
        yield "duration", f"write {respelled(duration, Grammar.GO) or 'hours, minutes or seconds, as in 1h30m'}"


def _passed_over(window: Body) -> tuple[str, str, str] | None:
    """The field, the reason and the fix."""
    if (kind := text_at(window, "kind")) not in _KINDS:
        meant = kind.lower() if kind.lower() in _KINDS else "allow or deny"
        return "kind", "its kind is neither allow nor deny", f"write {meant}"
    if not any(texts_at(window, field) for field in windows.SELECTORS):
        return "applications", "it names no applications, clusters or namespaces", "add  applications: ['*']"
    return None


def _placed(finding: Finding, project: Piece, path: KeyPath) -> Finding:
    at = project.location(path, "")
    return finding._replace(location=at) if at.file.local else finding._replace(related=(at,))
