"""A build variable where Argo CD substitutes none."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.helm_source import HelmSource
from preflight.analysis.subject import Subject
from preflight.documents.nodes import Node, dotted
from preflight.model.findings import Finding, Severity

_VARIABLE = re.compile(r"\$\{?(ARGOCD_APP_(?:NAME|NAMESPACE|PROJECT_NAME|REVISION\w*|SOURCE_\w+))\b")
# Values that configure Argo CD itself, or other Applications, pass such variables on.
_PASSED_ON = re.compile(r"cmp|plugin|parameters|valueFiles|extraObjects|command|args|script", re.IGNORECASE)


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        if not any(item.string_at("kind").startswith("Application") for item in helm.source.objects):
            yield from map(helm.placed, _in_values(helm))
    for source in rendered.sources:
        if not source.spec.is_true("kustomize", "commonAnnotationsEnvsubst"):
            for name, entry in source.spec.entries_at("kustomize", "commonAnnotations").items():
                yield from _literal(entry.value, f"commonAnnotations.{name}", "add  commonAnnotationsEnvsubst: true")


def _in_values(helm: HelmSource) -> Iterator[Finding]:
    for values in (*(layer.values for layer in helm.files), helm.inline):
        if b"ARGOCD_APP_" in values.file.data:
            for path, node in values.walk():
                if "$" in node.string_at() and "\n" not in node.string_at() and not _PASSED_ON.search(dotted(path)):
                    yield from _literal(node, dotted(path), "set this key in helm.parameters, where it is substituted")


def _literal(node: Node, key: str, fix: str) -> Iterator[Finding]:
    if variable := _VARIABLE.search(node.string_at()):
        message = f"${variable[1]} is not substituted here, so {key} keeps that very text"
        yield Finding(Severity.WARNING, node.location(), message, fix=fix, subject=key)
