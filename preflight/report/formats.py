"""The formats of a check's report, each loaded when it is asked for."""

from __future__ import annotations

from importlib import import_module

from preflight.model.results import CheckResult

FORMATS = ("text", "json", "sarif", "github", "markdown", "junit")


def render(result: CheckResult, name: str, *, notes: bool = False, colour: bool = False, full: bool = False) -> str:
    """`notes`, `colour` and `full` concern the text format only. No format shows a Secret's value."""
    has_errors = any(file.helm.error or file.argocd.error for file in result.files)
    if has_errors or result.findings or result.fixed or result.applications:
        from preflight.report.masking import masked

        result = masked(result)
    module = import_module(f"preflight.report.{name}")
    return str(
        module.render(result, notes=notes, colour=colour, full=full) if name == "text" else module.render(result)
    )
