"""An unquoted word with a hyphen in `when`."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.workflow_wording import short
from preflight.documents.nodes import Scalar
from preflight.model.findings import Finding, Severity
from preflight.workflows.conditions import bare_words
from preflight.workflows.inventory import Inventory
from preflight.workflows.placing import edits_inside, is_flow, locate


def check(inventory: Inventory) -> Iterator[Finding]:
    for spec in inventory.specs:
        holders = [(step, f"{one.name}/{step.string_at('name')}") for one in spec.templates for step in one.steps]
        for node, name in ((spec.node, "spec"), *spec.templates_and_defaults):
            holders += [(metric, f"{name}/metrics") for metric in node.items_at("metrics", "prometheus")]
        if spec.kind == "CronWorkflow" and (schedule := spec.root.get("spec")):
            holders.append((schedule, "spec"))
        for holder, owner in holders:
            when = holder.get("when")
            if not isinstance(when, Scalar) or not isinstance(when.value, str) or "${" in when.text:
                continue
            words = list(bare_words(when.text))
            # In the chart's `extraObjects`, Helm's escape hides where a tag ends.
            changes = [change for word in words for change in word.changes if "`" not in when.text]
            edits = edits_inside(when, changes, in_flow=is_flow(holder)) if changes else ()
            for word in words:
                text = short(when.text[word.start : word.end])
                yield Finding(
                    Severity.ERROR,
                    locate(when, word.start, word.end, "read as a subtraction"),
                    f"The unquoted {text} in this condition subtracts strings, so it ends in an error",
                    app=spec.application,
                    fix=f"quote both sides, as in  '{{{{...}}}}' == '{text}'",
                    edits=edits if word.changes else (),
                    subject=f"{spec.title}/{owner} {text}",
                )
