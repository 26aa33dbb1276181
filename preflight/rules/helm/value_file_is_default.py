"""An entry of `valueFiles` that names the chart's own values.yaml."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from preflight.analysis.diagnosis import some_of
from preflight.analysis.helm_source import HelmSource, leaves
from preflight.analysis.subject import Subject
from preflight.documents.nodes import dotted
from preflight.files.paths import joined
from preflight.helm.merge import user_values
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import ValueFile


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        for position, (listed, _) in enumerate(helm.files):
            if listed.tree is helm.source.tree and listed.path == joined(helm.source.folder, "values.yaml"):
                yield _undoes(helm, position) or _adds_nothing(helm, listed)


def _undoes(helm: HelmSource, position: int) -> Finding | None:
    listed, defaults = helm.files[position]
    earlier = user_values(layer.values for layer in helm.files[:position])
    undone = [
        dotted(path)
        for path, node in leaves(earlier)
        if (default := defaults.get(*path)) and helm.user.get(*path) is default and default.plain() != node.plain()
    ]
    if not undone:
        return None
    message = f"The chart's own defaults come after another file, and undo its {some_of(undone)}"
    fix = "remove this entry: Helm always starts from the chart's values.yaml"
    return Finding(Severity.WARNING, listed.entry.location(), message, fix=fix, subject="order")


def _adds_nothing(helm: HelmSource, listed: ValueFile) -> Finding:
    rendered, at = helm.rendered, listed.entry.location()
    beside = posixpath.join(posixpath.dirname(at.path), "values.yaml")
    path = _path_in_tree(rendered, beside)
    is_other_file = path and listed.file and beside != listed.file.path and rendered.tree.is_file(path)
    if not path or not is_other_file or any(one.file and one.file.path == beside for one in helm.inputs.value_files):
        message = "This names the chart's own values.yaml, which Helm reads anyway"
        return Finding(Severity.NOTE, at, message, fix="remove the entry", subject="values.yaml")
    fix = f"write /{path}" if helm.source.is_local else f"add a source with  ref: values  and write $values/{path}"
    message = f"This names the chart's own values.yaml, not {beside} beside the Application"
    return Finding(
        Severity.NOTE if helm.source.is_local else Severity.WARNING, at, message, fix=fix, subject="values.yaml"
    )


def _path_in_tree(rendered: Subject, shown: str) -> str | None:
    """Only for an Application that is a file of its own: beside a template is the values.yaml of another chart."""
    if rendered.application.node.file.origin:
        return None
    tree = rendered.tree
    path = joined(tree.scope, posixpath.relpath(shown, tree.shown_as or "."))
    return path if tree.shown(path) == shown else None
