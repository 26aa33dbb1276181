"""A key or a shape that the controller's strict config decoder refuses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.workflow_wording import short, version_doubt, version_place
from preflight.documents.nodes import KeyPath, Mapping, Node, dotted
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest
from preflight.workflows.controllers import Controller, text_of
from preflight.workflows.inventory import Inventory
from preflight.workflows.shapes import POD_SPEC_SHAPES, Key, keys_of, visit
from preflight.workflows.specs import has_placeholder
from preflight.workflows.versions import KEYS_GONE_WHEN_STRICT, Span, behaviours, newest_read

_STOPS = "so the controller and the server do not start"


def check(inventory: Inventory) -> Iterator[Finding]:
    durations = {use.value for use in inventory.durations}
    for controller in inventory.controllers:
        for finding in _findings(controller, durations):
            yield finding._replace(app=controller.application)


def _findings(controller: Controller, durations: set[Node]) -> Iterator[Finding]:
    for location, reason in controller.load_errors:
        yield Finding(Severity.ERROR, location, f"In the controller's ConfigMap {reason}, {_STOPS}", subject=reason)
    strict = [row.since for row in behaviours(controller.versions) if row.strict_config]
    for current in visit(controller.config, "Config") if controller.config else ():
        path, node, shape = current
        if current.expected:
            if node not in durations and not has_placeholder(text_of(node)) and controller.config:
                message = f"{short(dotted(path))} must be {current.expected}, {_STOPS}"
                place = controller.config.key_at(*path) or node
                yield Finding(Severity.ERROR, place.location(), message, subject=dotted(path))
        elif strict and isinstance(node, Mapping) and keys_of(shape):
            span = Span(max(strict[0], controller.versions.first), controller.versions.last)
            yield from _unknown_keys(controller, span, path, node, shape)


def _unknown_keys(controller: Controller, span: Span, path: KeyPath, node: Mapping, shape: str) -> Iterator[Finding]:
    for name, entry in node.entries.items():
        key = keys_of(shape).get(name.lower())
        presence = key.presence(span) if key else {False}
        if presence == {True} or (key and key.is_current and True in presence):
            continue
        was_valid = not path and name in KEYS_GONE_WHEN_STRICT
        is_certain = presence == {False} and span.first <= newest_read()
        is_certain &= not was_valid or span == controller.versions
        yield Finding(
            Severity.ERROR if is_certain else Severity.WARNING,
            entry.key.location("unknown"),
            f"The controller's config has no key {short(dotted((*path, name)))}, {_STOPS}",
            related=version_place(controller),
            fix="remove it: it went with v3.4.0" if was_valid else _advice(name, key, shape, span),
            notes=() if span == controller.versions else ("before v3.4.0 it is ignored", *version_doubt(span)),
            subject=dotted((*path, name)),
        )


def _advice(name: str, key: Key | None, shape: str, span: Span) -> str:
    if key:
        later = [change for change in key.changes if change > span.first and key.exists_in(change)]
        return f"upgrade to {later[0]}, or remove it" if later else f"remove it: it went with {key.changes[-1]}"
    if shape == "Workflow" and name.lower() in keys_of("WorkflowSpec"):
        return "move it under workflowDefaults.spec"
    if shape == "k8s.Container" and name.lower() in POD_SPEC_SHAPES:
        return "it belongs to a Pod, not to a container: set it under workflowDefaults.spec"
    similar = closest(name, [known.name for known in keys_of(shape).values()], 0.75)
    return f"write {similar}" if similar else "remove it"
