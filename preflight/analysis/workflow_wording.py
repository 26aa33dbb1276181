"""Phrases and judgements that the Argo Workflows rules share."""

from __future__ import annotations

from preflight.model.files import Location
from preflight.model.words import shortened
from preflight.workflows.controllers import Controller
from preflight.workflows.versions import Span

_LONGEST_QUOTE = 100


def short(text: str) -> str:
    return shortened(" ".join(text.split()), _LONGEST_QUOTE)


def version_place(controller: Controller) -> tuple[Location, ...]:
    at = controller.version_at
    return (at._replace(label=f"Argo Workflows {controller.versions}"),) if at else ()


def version_doubt(versions: Span) -> tuple[str, ...]:
    return () if versions.is_exact else (f"the controller is {versions}; give --argo-workflows for a sure answer",)
