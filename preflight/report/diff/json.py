"""The diff for programs. docs/diff.md has the contract."""

from __future__ import annotations

from typing import Any

from preflight.compare.objects import ABSENT, Change
from preflight.diff.results import ApplicationDiff, Cause, DiffResult, FieldDiff, ObjectDiff
from preflight.report.json import dumps


def render(result: DiffResult) -> str:
    applications = [_application(application) for application in result.applications]
    return dumps(
        {"base": result.base, "applications": applications, "notices": result.notices, "errors": result.errors}
    )


def _application(application: ApplicationDiff) -> dict[str, Any]:
    return {
        "name": application.key.name,
        "namespace": application.key.namespace or None,
        "environment": application.key.environment,
        "path": application.key.declared_in,
        "change": application.change,
        "reason": application.reason,
        "objects": [_object(item) for item in application.objects],
    } | _given(kind=application.key.kind if application.key.is_chart else None)


def _object(item: ObjectDiff) -> dict[str, Any]:
    fields = [_field(change) for change in item.fields]
    extras = _given(cause=_cause(item.cause), folded=item.fold)
    return item.key._asdict() | {"change": item.change, "fields": fields} | extras


def _field(change: FieldDiff) -> dict[str, Any]:
    before, after = (None if value is ABSENT else value for value in (change.before, change.after))
    return {"path": change.path, "before": before, "after": after, "cause": _cause(change.cause)} | _given(
        change=None if change.change is Change.CHANGED else change.change,
        index=change.position,
        folded=change.fold,
        hidden=change.is_hidden or None,
    )


def _cause(cause: Cause | None) -> dict[str, Any] | None:
    return cause and {"path": cause.path, "line": cause.line} | _given(removed=cause.is_removed or None)


def _given(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
