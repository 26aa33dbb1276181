"""A field that the controller's release no longer has."""

from __future__ import annotations

import json
from collections.abc import Iterator

from preflight.analysis.workflow_wording import version_place
from preflight.documents.nodes import Entry, Scalar, dotted, is_null
from preflight.documents.stream import readable_documents
from preflight.model.files import Edit
from preflight.model.findings import Finding, Severity
from preflight.workflows.inventory import Inventory
from preflight.workflows.shapes import keys_of, visit

_UNLOCKED = "so nothing is locked"
_EFFECT_AND_FIX = {
    "schedule": ("so this schedule never runs", "put it in a list, as in  schedules: ['0 * * * *']"),
    "mutex": (_UNLOCKED, "put it in a list, as in  mutexes: [{name: NAME}]"),
    "semaphore": (_UNLOCKED, "put it in a list, as in  semaphores: [{configMapKeyRef: {name: NAME, key: KEY}}]"),
}
_OTHERWISE = (
    "so it has no effect",
    "name a PriorityClass in podPriorityClassName, or in a template's priorityClassName",
)


def check(inventory: Inventory) -> Iterator[Finding]:
    for spec in inventory.objects:
        shape, root = ("CronWorkflowSpec" if spec.kind == "CronWorkflow" else "WorkflowSpec"), spec.root.get("spec")
        for part in visit(root, shape) if root else ():
            for name, entry in part.node.entries_at().items():
                key = keys_of(part.shape).get(name.lower())
                if not key or key.is_current or spec.versions.first < key.changes[-1] or is_null(entry.value):
                    continue
                effect, fix = _EFFECT_AND_FIX.get(key.name, _OTHERWISE)
                is_refused = key.name == "schedule" and not part.node.items_at("schedules") and not spec.is_fragment
                yield Finding(
                    Severity.ERROR if is_refused else Severity.WARNING,
                    entry.key.location("removed"),
                    f"Argo Workflows {key.changes[-1]} removed {key.name}, {effect}",
                    related=tuple(place for one in spec.controllers[:1] for place in version_place(one)),
                    app=spec.application,
                    tool="The controller" if is_refused else "",
                    tool_error="cron workflow must have at least one schedule" if is_refused else None,
                    fix=fix,
                    edits=_as_list(entry) if is_refused and not part.node.get("schedules") else (),
                    subject=f"{spec.title} {dotted((*part.path, key.name))}",
                )


def _as_list(entry: Entry) -> tuple[Edit, ...]:
    """The edit of `schedule`, if the file then reads the same but for that."""
    key, value = entry
    file = key.file
    if file.origin or value.file is not file or not isinstance(value, Scalar) or value.style in ("|", ">"):
        return ()
    typed = file.text[value.start : value.end] if value.style else json.dumps(value.text)
    name = file.text[key.start : key.end].replace("schedule", "schedules")
    edits = (Edit(file, key.start, key.end, name), Edit(file, value.start, value.end, f"[{typed}]"))
    wanted = []
    for document in readable_documents(file):
        wanted.append(fields := document.plain())
        if (own := document.key_at("spec", "schedule")) and own.start == key.start:
            fields["spec"]["schedules"] = [fields["spec"].pop("schedule")]
    return edits if wanted and [one.plain() for one in readable_documents(file.edited(edits))] == wanted else ()
