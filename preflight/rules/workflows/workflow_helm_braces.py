"""Helm and Argo Workflows both own `{{ }}`: a tag that Helm runs, or an escape that it does not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.workflow_wording import short
from preflight.documents.nodes import KeyPath, Node, Scalar, dotted
from preflight.model.findings import Finding, Severity
from preflight.workflows.controllers import Controller
from preflight.workflows.inventory import Inventory
from preflight.workflows.placing import locate
from preflight.workflows.written import ARGO_TAG_START

# One action of a Go template. Its strings and comments may hold braces.
_ACTION = re.compile(
    r"""\{\{(?:-\s)?\s*((?:/\*.*?(?:\*/|\Z)|`[^`]*`?|"(?:[^"\\]|\\.)*+"?|(?!\}\}).|(?!))*+)""", re.DOTALL
)
_ESCAPE = re.compile(r"""\{\{(?:-\s)?\s*(?:printf\s+(?:"%s"\s+)?)?\\?[`"']""")


def check(inventory: Inventory) -> Iterator[Finding]:
    for controller in inventory.controllers:
        yield from _bare_tags(controller)
        yield from _stray_escapes(controller)


def _bare_tags(controller: Controller) -> Iterator[Finding]:
    for path, scalar in (found for value in controller.templated_values for found in _strings(value)):
        for action in _ACTION.finditer(scalar.text):
            if ARGO_TAG_START.match(action[1]):
                tag = "{{" + short(action[1]) + "}}"
                yield Finding(
                    Severity.ERROR,
                    locate(scalar, action.start(), action.end() + 2, "Helm does not know this"),
                    f"The chart runs this value through Helm's tpl, so Argo's tag {tag} stops the render",
                    app=controller.application,
                    fix="write  {{`" + tag + "`}}",
                    subject=f"{dotted(path)} {tag}",
                )


def _stray_escapes(controller: Controller) -> Iterator[Finding]:
    for path, scalar in _strings(controller.config) if controller.config else ():
        if escape := _ESCAPE.search(scalar.text):
            yield Finding(
                Severity.ERROR,
                locate(scalar, escape.start(), escape.end(), "reaches Argo as it stands"),
                f"Helm does not template {short(dotted(path))}, so this escape ends up in the controller's config",
                app=controller.application,
                fix="remove the escape, and write Argo's tag bare, as in {{workflow.name}}",
                subject=dotted(path),
            )


def _strings(root: Node) -> Iterator[tuple[KeyPath, Scalar]]:
    return ((path, node) for path, node in root.walk() if isinstance(node, Scalar) and "{{" in node.text)
