"""A name with a hyphen after a dot in an expression, which expr reads as a subtraction."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.workflow_wording import short
from preflight.model.findings import Finding, Severity
from preflight.workflows.inventory import Inventory
from preflight.workflows.rewrites import Fault
from preflight.workflows.versions import behaviours

_AS_TEXT = "the tag reaches the Pod as text, with no error"
_WAITS = "the workflow waits for that name, and stays Running"


def check(inventory: Inventory) -> Iterator[Finding]:
    for fault in inventory.expression_faults:
        if fault.hyphenated:
            name = short(fault.hyphenated[0].name or "")
            missing = [f"nothing named {short(fault.undeclared)} is declared here, either"] if fault.undeclared else []
            yield Finding(
                Severity.ERROR,
                fault.location._replace(label=f"read as {name.replace('-', ' - ')}"),
                f"The expression reads the hyphen in {name} as a subtraction, and fails",
                app=fault.expression.scope.spec.application,
                fix=f"write  {fault.rewritten}",
                edits=fault.edits,
                notes=(_effect(fault), *missing),
                subject=fault.subject,
            )


def _effect(fault: Fault) -> str:
    expression = fault.expression
    if expression.failure_is_reported:
        return "it ends in an error when it is evaluated"
    may_wait = expression.step is not None and fault.reference.path[0] in ("steps", "tasks")
    waits = {may_wait and row.fails_on_bad_expression for row in behaviours(expression.scope.spec.versions)}
    return f"{_AS_TEXT}; from v3.7.11 and v4.0.2 {_WAITS}" if len(waits) > 1 else _WAITS if True in waits else _AS_TEXT
