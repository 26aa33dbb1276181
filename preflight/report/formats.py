"""The formats of a check's report, each loaded when it is asked for."""

from __future__ import annotations

from importlib import import_module

from preflight.model.results import CheckResult

FORMATS = ("text", "json", "sarif", "github", "markdown", "junit")


def render(result: CheckResult, name: str, *, notes: bool = False, colour: bool = False) -> str:
    """`notes` and `colour` concern the text format only."""
    module = import_module(f"preflight.report.{name}")
    return str(module.render(result, notes=notes, colour=colour) if name == "text" else module.render(result))
