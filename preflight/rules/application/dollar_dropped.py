"""A `$` in a field in which Argo CD substitutes build variables."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import some_of
from preflight.analysis.subject import Subject
from preflight.argocd.controller.spec import field
from preflight.argocd.repo_server.variables import REFERENCE, build_variables
from preflight.documents.nodes import Node
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest


def check(rendered: Subject) -> Iterator[Finding]:
    for source in rendered.sources:
        known = build_variables(rendered.application, source.spec, "", rendered.environment.release)
        for what, node, remedy in _substituted_fields(source.spec):
            names = {match[0]: match[match.lastindex or 0] for match in REFERENCE.finditer(node.string_at())}
            lost = {written: name for written, name in names.items() if name != "$" and name not in known}
            if lost:
                similar = next(filter(None, (closest(name, known, 0.85) for name in lost.values())), None)
                fix = f"write ${similar}, if that is meant" if similar else f"write each $ as $${remedy}"
                message = f"Argo CD replaces {some_of(written[:40] for written in lost)} in {what} with nothing"
                yield Finding(Severity.WARNING, node.location(), message, fix=fix, subject=what)


def _substituted_fields(spec: Node) -> Iterator[tuple[str, Node, str]]:
    for parameter in spec.items_at("helm", "parameters"):
        what = f"the parameter {parameter.string_at('name')}"
        yield what, field(parameter, "value"), ", or move the value to helm.values"
    for image in spec.items_at("kustomize", "images"):
        yield "this image", image, ""
    maps = ["commonLabels", *["commonAnnotations"] * spec.is_true("kustomize", "commonAnnotationsEnvsubst")]
    for name in maps:
        yield from ((f"{name}.{key}", entry.value, "") for key, entry in spec.entries_at("kustomize", name).items())
    for name in ("extVars", "tlas"):
        for variable in spec.items_at("directory", "jsonnet", name):
            yield f"the Jsonnet variable {variable.string_at('name')}", field(variable, "value"), ""
