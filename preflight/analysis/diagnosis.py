"""Phrases that several rules use."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from preflight.analysis.causes import ADVICE
from preflight.analysis.provenance import traced
from preflight.analysis.subject import Subject
from preflight.argocd.failures import Failure
from preflight.documents.nodes import Node
from preflight.model.files import Edit, Location
from preflight.model.findings import Finding, Severity
from preflight.model.words import listed
from preflight.snapshot.applications import Request


class Diagnosis(NamedTuple):
    """Why an Application fails. `at` is set where there is a better line than the failure's own."""

    message: str
    fix: str | None = None
    at: Location | None = None
    related: tuple[Location, ...] = ()
    edits: tuple[Edit, ...] = ()
    subject: str = ""


def some_of(names: Iterable[str]) -> str:
    return listed(list(dict.fromkeys(names)))


def lines_beside(first: Location, others: Iterable[Location]) -> tuple[int, ...]:
    """The further lines that are in the file of `first`."""
    return tuple(sorted({other.line for other in others if other.path == first.path} - {first.line}))


def object_name(item: Node) -> str:
    name = item.string_at("metadata", "name") or item.string_at("metadata", "generateName")
    return f"{item.string_at('kind')}/{name}"


def argocd(rendered: Request) -> str:
    return f"Argo CD {rendered.environment.release}"


def diagnose(failure: Failure) -> Diagnosis:
    return Diagnosis(*ADVICE[failure.cause])


def failed(rendered: Subject, failure: Failure, diagnosis: Diagnosis) -> Finding:
    """The error for one cause of an Application's failure."""
    at = diagnosis.at or failure.location
    generator = rendered.application.parameters_from
    others = [*diagnosis.related, *([generator.location("its parameters come from here")] if generator else [])]
    related = {(other.path, other.line): other for other in others}
    related.pop((at.path, at.line), None)
    finding = Finding(
        Severity.ERROR,
        at,
        diagnosis.message,
        related=tuple(related.values()),
        tool_error=failure.error,
        tool=argocd(rendered),
        fix=diagnosis.fix,
        edits=diagnosis.edits,
        subject=diagnosis.subject,
    )
    return traced(rendered, finding, None if diagnosis.at else failure.node)
