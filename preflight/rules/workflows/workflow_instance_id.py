"""A Workflow or CronWorkflow that no controller picks up."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.workflow_wording import short
from preflight.model.findings import Finding, Severity
from preflight.workflows.inventory import Inventory, may_match
from preflight.workflows.specs import INSTANCE_LABEL, Spec


def check(inventory: Inventory) -> Iterator[Finding]:
    for spec in inventory.objects:
        if not spec.is_submitted or spec.is_fragment:
            continue
        watching = list(inventory.watching(spec))
        if not watching or any(may_match(one, spec) or not (one.is_whole or one.instance_id) for one in watching):
            continue
        if not spec.instance_id and not spec.application and inventory.neighbours.submits_with_instance_id:
            continue
        controller = spec.controllers[0]
        wanted, setting = short(controller.instance_id) or "RELEASE_NAME", controller.setting("instanceID")
        label = spec.root.key_at("metadata", "labels", INSTANCE_LABEL)
        has = f"has the instance ID {short(spec.instance_id)}" if spec.instance_id else "has no instance ID"
        has_id = controller.instance_id or controller.instance_id_unknown
        at = setting if setting and has_id else controller.config
        yield Finding(
            _severity(spec, inventory),
            (label or spec.root.key_at("metadata") or spec.root).location(),
            f"{short(spec.title)} {has}, so the controller ignores it, with no event or log line",
            related=(at.location(f"the controller's is {wanted}" if has_id else "the controller has none"),)
            if at
            else (),
            app=spec.application,
            fix=f"label it  {INSTANCE_LABEL}: {wanted}" if has_id else "remove the label",
            subject=spec.title,
        )


def _severity(spec: Spec, inventory: Inventory) -> Severity:
    if spec.application:
        return Severity.ERROR
    # `argo submit --instanceid` adds the label, and a Workflow with only a generateName cannot be applied.
    is_sent_by_hand = inventory.has_applications or not spec.root.get("metadata", "name")
    return Severity.NOTE if spec.kind == "Workflow" and is_sent_by_hand and not spec.instance_id else Severity.WARNING
