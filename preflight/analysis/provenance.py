"""Moves a finding on an Application that a chart printed to the value that the field was made of."""

from __future__ import annotations

from preflight.analysis.subject import Subject
from preflight.documents.nodes import Node, Scalar
from preflight.model.findings import Finding


def traced(rendered: Subject, finding: Finding, field: Node | None) -> Finding:
    """The finding moves to a value that is the field's whole text, and shows one that is a part of it."""
    root = rendered.application.node
    if not isinstance(field, Scalar) or field.file is not root.file or not field.file.origin or not field.text:
        return finding
    paths = [path for path, node in root.walk() if isinstance(node, Scalar) and node.start == field.start]
    if not paths or "{{" not in finding.location.text:
        return finding
    from preflight.analysis.tracing.tracer import Tracer

    trace = Tracer(rendered.prober).declared(rendered, paths[0])
    if not trace.setting:
        return finding
    if field.text in trace.location.text and trace.location.file.local:
        return trace.place(finding)
    return finding._replace(related=(trace.location._replace(label="made of this value"), *finding.related))
