"""A default that never reaches a Pod, with no error anywhere."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.workflow_wording import short, version_doubt, version_place
from preflight.documents.nodes import Node
from preflight.model.findings import Finding, Severity
from preflight.workflows.environment import Merge, Slot, defaults_of, merges
from preflight.workflows.inventory import Inventory
from preflight.workflows.versions import EnvMerge, behaviours

_UPGRADE = "upgrade to v3.5.5 (chart 0.40.12)"


def check(inventory: Inventory) -> Iterator[Finding]:
    for merge in merges(inventory.specs):
        yield from _lost_in_merge(merge)
    for controller in inventory.controllers:
        for path, key in controller.dropped_values:
            is_zero = path.endswith("Seconds")
            yield Finding(
                Severity.WARNING,
                key.location(),
                f"The chart leaves {short(path)} out of the controller's config" + " when it is 0" * is_zero,
                app=controller.application,
                fix='write "0" in quotes' if is_zero else "set it in controller.workflowDefaults.spec.podSpecPatch",
                subject=path,
            )
        if all(row.env_merge is EnvMerge.NONE for row in behaviours(controller.versions)):
            for field in ("env", "envFrom"):
                for default in defaults_of(controller, field)[:1]:
                    message = f"Before v3.3.0 the controller ignores mainContainer.{field}"
                    related = version_place(controller)
                    yield Finding(
                        Severity.WARNING, default.location(), message, (), related, fix=_UPGRADE, subject=field
                    )


def _lost_in_merge(merge: Merge) -> Iterator[Finding]:
    outcomes = {way: slots for way, slots in merge.outcomes.items() if way.env_merge is not EnvMerge.NONE}
    if any(slot.is_invalid for slots in outcomes.values() for slot in slots):
        return
    losses = {way: lost for way, slots in outcomes.items() if (lost := _lost(merge, slots))}
    if not losses:
        return
    way, container, field = next(iter(losses)), merge.container, merge.field
    by_position = [one for one in losses if one.env_merge is EnvMerge.BY_POSITION]
    is_certain = len(by_position) == len(outcomes)
    names = short(", ".join(map(_name, losses[way])))
    notes = [
        f"{short(slot.own.string_at('name'))} has no value of its own, and gets that of {short(_name(slot.default))}"
        for slot in outcomes[way]
        if slot.own and slot.default and slot.takes_foreign_value
    ]
    place = container.node.key_at(field) if not container.is_executor else None
    repeat = "put them in a ConfigMap and use mainContainer.envFrom" if field == "env" else "repeat the entries here"
    yield Finding(
        Severity.WARNING if is_certain else Severity.NOTE,
        (place or container.written_at).location(f"its own {field} replaces the defaults"),
        f"Template {short(container.title)} silently loses {names} of mainContainer.{field}",
        related=(losses[way][0].location("discarded"), *version_place(merge.controller)),
        app=container.spec.application,
        fix=f"{_UPGRADE}, or {repeat}" if field == "env" else repeat,
        notes=(*notes, *(version_doubt(merge.controller.versions) if by_position and not is_certain else ())),
        subject=f"{container.spec.title}/{container.title} {field}",
    )


def _lost(merge: Merge, slots: list[Slot]) -> list[Node]:
    """The defaults whose names the Pod lacks, and those whose value goes to another name."""
    kept = {_name(node) for slot in slots if (node := slot.own or slot.default)}
    misplaced = {slot.default for slot in slots if slot.takes_foreign_value}
    return [one for one in defaults_of(merge.controller, merge.field) if _name(one) not in kept or one in misplaced]


def _name(entry: Node) -> str:
    return entry.string_at("name") or entry.string_at("configMapRef", "name") or entry.string_at("secretRef", "name")
