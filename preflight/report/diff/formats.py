"""The formats of a diff, each loaded when it is asked for."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from preflight.diff.results import DiffResult

FORMATS = ("text", "json", "markdown", "html")


def render(result: DiffResult, name: str, *, colour: bool = False) -> str:
    """`colour` concerns the text format only."""
    module = import_module(f"preflight.report.diff.{name}")
    return str(module.render(result, colour=colour) if name == "text" else module.render(result))
