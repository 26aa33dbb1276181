"""A loop's collected output used as a list, although it is JSON text."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.workflow_wording import short
from preflight.model.findings import Finding, Severity
from preflight.workflows.inventory import Inventory
from preflight.workflows.versions import behaviours


def check(inventory: Inventory) -> Iterator[Finding]:
    for fault in inventory.expression_faults:
        if use := fault.list_use:
            scope, name = fault.expression.scope, fault.reference.path[1] or ""
            found, fix = "JSON text", f"write  {fault.rewritten}"
            if use.is_all_parameters:
                found, fix = "a map of its parameters", f"pick one:  sprig.fromJson({fault.rewritten}['NAME'])"
            elif not behaviours(scope.spec.versions)[-1].has_from_json:
                fix = f"upgrade to v3.2.1, and {fix}"
            yield Finding(
                Severity.WARNING if use.may_be_meant else Severity.ERROR,
                fault.location._replace(label="not a list"),
                f"The output of the loop {short(name)} is {found}, not the list that {use.user} needs",
                related=(scope.steps[name].location("the loop"),),
                app=scope.spec.application,
                fix=fix,
                edits=fault.edits,
                notes=("len counts its characters",) if use.may_be_meant and not use.is_all_parameters else (),
                subject=fault.subject,
            )
