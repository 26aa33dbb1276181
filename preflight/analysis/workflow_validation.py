"""How much it matters that the controller's validation refuses a template."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from preflight.analysis.workflow_wording import short
from preflight.documents.nodes import Node
from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest
from preflight.workflows.calls import run_of
from preflight.workflows.inventory import Inventory
from preflight.workflows.specs import Spec, Template


class Refusal(NamedTuple):
    at: Node | Location
    problem: str
    fix: str

    def finding(self, spec: Spec, severity: Severity = Severity.ERROR) -> Finding:
        message = f"The controller refuses {short(spec.title)}: {self.problem}"
        at = self.at if isinstance(self.at, Location) else self.at.location()
        return Finding(severity, at, message, app=spec.application, fix=self.fix, subject=message)


def whole_specs(inventory: Inventory) -> list[Spec]:
    """Those to which no patch or Sensor may still add."""
    return [spec for spec in inventory.objects if not spec.is_fragment and spec.kind != "WorkflowEventBinding"]


def rated_templates(inventory: Inventory) -> Iterator[tuple[Spec, Template, Severity]]:
    """A fault in a template is an error if something in sight runs it. The others fail whoever first does."""
    runs = (run_of(spec, inventory, validated=True) for spec in inventory.objects if spec.is_submitted)
    validated = {template.node for run in runs for _, template in run.templates}
    for spec in whole_specs(inventory):
        for template in spec.named_templates.values():
            yield spec, template, Severity.ERROR if template.node in validated else Severity.WARNING


def instead_of(name: str, known: Iterable[str], otherwise: str) -> str:
    near = closest(name, known, 0.8)
    return f"write {near}" if near else otherwise
