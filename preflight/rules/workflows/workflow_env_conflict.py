"""A `mainContainer` default that is merged into another variable, which makes the Pod invalid."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.workflow_wording import short, version_doubt, version_place
from preflight.model.findings import Finding, Severity
from preflight.workflows.environment import Merge, Slot, merges
from preflight.workflows.inventory import Inventory
from preflight.workflows.versions import EnvMerge

_ONE_SOURCE = "may not have more than one field specified at a time"
_FIXES = {
    EnvMerge.BY_POSITION: "upgrade to v3.5.5 (chart 0.40.12), or put the variables in a ConfigMap and load that with "
    "mainContainer.envFrom",
    EnvMerge.BY_NAME: "give the variable the same kind of source in both places, or set it in only one",
}


def check(inventory: Inventory) -> Iterator[Finding]:
    for merge in merges(inventory.specs):
        if clashing := [way for way, slots in merge.outcomes.items() if any(slot.is_invalid for slot in slots)]:
            slots = merge.outcomes[clashing[-1]]
            is_certain = len(clashing) == len(merge.outcomes)
            (index, first), *others = (pair for pair in enumerate(slots) if pair[1].is_invalid)
            finding = _finding(merge, clashing[-1].env_merge, index, first, is_certain)
            places = (slot.default.location() for _, slot in others if slot.default)
            yield finding._replace(other_lines=tuple(one.line for one in places if one.path == finding.path))


def _finding(merge: Merge, way: EnvMerge, index: int, slot: Slot, is_certain: bool) -> Finding:
    assert slot.default and slot.own
    container, field = merge.container, merge.field
    default, own = (short(node.string_at("name")) or f"{field}[{index}]" for node in (slot.default, slot.own))
    whose = "the executor's" if container.is_executor else "the template's"
    how = "v3.3.0 to v3.5.4 merge the two lists by position" if way is EnvMerge.BY_POSITION else "the names are equal"
    places = [slot.own.location(f"{container.spec.title}: {whose} {own} has the same place in the Pod")]
    if container.is_executor:
        label = f"{container.spec.title}: a {container.template.pod_type} template runs the executor, which sets {own}"
        places = [container.written_at.location(label)]
    fix = _FIXES[way] if field == "env" else "upgrade to v3.5.5 (chart 0.40.12), or list the same kind of source first"
    return Finding(
        Severity.ERROR if is_certain else Severity.WARNING,
        slot.default.location(f"merged with {whose} {own}"),
        f"mainContainer.{field} makes the Pod of template {short(container.title)} invalid",
        related=(*places, *version_place(merge.controller)),
        app=merge.controller.application,
        tool="Kubernetes",
        tool_error=refusal(field, index, slot) if way is EnvMerge.BY_POSITION else refusal(field, "*", slot),
        fix=fix,
        notes=(
            f"{how}, so one entry gets both {' and '.join(slot.sources)}",
            *(() if is_certain else version_doubt(merge.controller.versions)),
        ),
        subject=f"{container.spec.title}/{container.title} {field} {default}",
    )


def refusal(field: str, index: int | str, slot: Slot) -> str:
    """The API server's words."""
    if field == "envFrom":
        return f'envFrom: Invalid value: "": {_ONE_SOURCE}'
    reason = "may not be specified when `value` is not empty" if "value" in slot.sources else _ONE_SOURCE
    return f'env[{index}].valueFrom: Invalid value: "": {reason}'
