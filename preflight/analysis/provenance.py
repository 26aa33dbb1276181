"""Leads from a field of an Application that a chart printed back to the value that it was made of."""

from __future__ import annotations

import re

from preflight.analysis.subject import Subject
from preflight.documents.nodes import KeyPath, Node, Scalar
from preflight.helm.values import merge_maps
from preflight.model.findings import Finding

_ACTION = re.compile(r"\{\{.*\}\}")


def traced(rendered: Subject, finding: Finding, field: Node | None) -> Finding:
    """The finding moves to a value that is the field's whole text, and shows one that is a part of it."""
    application = rendered.application
    if not isinstance(field, Scalar) or field.file is not application.node.file or not field.file.origin:
        return finding
    action = _ACTION.search(finding.location.text)
    if not action or not field.text:
        return finding
    named = set(re.findall(r"\w+", action[0]))
    values = _values_of_parent(rendered)
    found = [(path, value) for path, value in values if _is_part(value.text, field.text)]
    by_key = [(path, value) for path, value in found if _last_key(path) in named]
    whole = [(path, value) for path, value in by_key or found if value.text == field.text]
    candidates = whole or by_key
    # Of the items of a list, the one with this Application's name.
    homes = {path[:-1] for path, value in values if value.text == application.name}
    own = [(path, value) for path, value in candidates if path[:-1] in homes or application.name in path]
    if len(own or candidates) != 1:
        return finding
    at = (own or candidates)[0][1].location()
    if whole and by_key and at.file.local:
        return finding._replace(
            location=at, related=(finding.location._replace(label="printed here"), *finding.related)
        )
    return finding._replace(related=(at._replace(label="made of this value"), *finding.related))


def _values_of_parent(rendered: Subject) -> list[tuple[KeyPath, Scalar]]:
    sources = Subject.of(rendered.parent, rendered.prober).helm_sources if rendered.parent else ()
    nodes = (pair for helm in sources for pair in merge_maps(helm.defaults, helm.user).walk())
    return [(path, node) for path, node in nodes if isinstance(node, Scalar) and node.text]


def _is_part(part: str, text: str) -> bool:
    return part in text and re.search(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])", text) is not None


def _last_key(path: KeyPath) -> str:
    return next((step for step in reversed(path) if isinstance(step, str)), "")
