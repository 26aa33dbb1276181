"""Renders an Application again with a change, to learn whether the change is the cure."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable
from typing import Any

from preflight.analysis.helm_source import HelmSource
from preflight.analysis.subject import Subject
from preflight.documents.nodes import Entry, KeyPath, Mapping, Node, Sequence, node_from
from preflight.documents.stream import readable_documents
from preflight.fix.plan import edited_files
from preflight.model.files import Edit
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedSource


def with_parameters(rendered: Subject, changes: dict[str, dict[str, object]]) -> Subject:
    """`changes` holds new fields for Helm parameters, by the parameter's name."""

    def changed(node: Node, path: KeyPath) -> Node:
        if path[-3:-1] == ("helm", "parameters") and (change := changes.get(node.string_at("name"))):
            return node_from(node.plain() | change, node)
        if isinstance(node, Mapping) and len(path) < 5:
            entries = {name: Entry(key, changed(value, (*path, name))) for name, (key, value) in node.entries.items()}
            return Mapping(node.file, node.start, node.end, entries)
        if isinstance(node, Sequence):
            return Sequence(
                node.file, node.start, node.end, [changed(item, (*path, at)) for at, item in node.children()]
            )
        return node

    node = changed(rendered.application.node, ())
    assert isinstance(node, Mapping)
    return rendered.trial(dataclasses.replace(rendered.application, node=node))


def with_source(
    rendered: Subject, source: RenderedSource, spec: dict[str, Any], edits: dict[str, bytes] | None = None
) -> RenderedSource:
    """One source rendered again, as `spec` describes it."""
    application = rendered.application
    index = next(at for at, other in enumerate(rendered.sources) if other is source)
    fields = application.node.plain()
    if application.has_multiple_sources:
        fields["spec"]["sources"][index] = spec
    else:
        fields["spec"] |= {"source": spec, "sourceHydrator": None}
    node = node_from(fields, application.node)
    assert isinstance(node, Mapping)
    trial = rendered.trial(dataclasses.replace(application, node=node), edits)
    return (
        trial.sources[index]
        if trial.sources
        else RenderedSource(node, node, failures=(trial.refusal,) if trial.refusal else ())
    )


def with_values(helm: HelmSource, values: dict[KeyPath, bool | str]) -> RenderedSource | None:
    """The source with these values set over all others. None if it does not render so."""
    spec = helm.source.written.plain()
    options = spec["helm"] = spec.get("helm") or {}
    options["parameters"] = [*(options.get("parameters") or ()), *(_parameter(*pair) for pair in values.items())]
    trial = with_source(helm.rendered, helm.source, spec)
    return None if trial.failure or trial.gap else trial


def _parameter(path: KeyPath, value: bool | str) -> dict[str, object]:
    steps = (f"[{step}]" if isinstance(step, int) else "." + re.sub(r"[\\.,=\[]", r"\\\g<0>", step) for step in path)
    is_text = isinstance(value, str)
    return {"name": "".join(steps)[1:], "value": value if is_text else str(value).lower(), "forceString": is_text}


def with_edits(rendered: Subject, edits: Iterable[Edit]) -> Subject | None:
    """None if the edits leave no Application where this one was."""
    application, files = rendered.application, edited_files(edits)
    for before, after in files:
        if before.path == application.node.file.path and not application.node.file.origin:
            node = next((item for item in readable_documents(after) if item.start == application.node.start), None)
            if not isinstance(node, Mapping) or application.generated_by:
                return None
            application = dataclasses.replace(application, node=node)
    return rendered.trial(application, {after.path: after.data for _, after in files})


def proved(rendered: Subject, edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """The edits, if they are all to the user's own text and make the Application render."""
    edits = tuple(edits)
    if not edits or not all(edit.file.local and not edit.file.origin for edit in edits):
        return ()
    trial = with_edits(rendered, edits)
    return edits if trial and trial.status is Status.OK else ()
