"""An entry of `helmCharts` with no namespace, whose chart prints the release's."""

from __future__ import annotations

import json
from collections.abc import Iterator

from preflight.analysis.kustomize.source import KustomizeSource, kustomize_sources
from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.repo_server.kustomize_references import text_of
from preflight.kubernetes.bodies import with_value
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedSource

_FALLBACK = "default"


def check(subject: Subject) -> Iterator[Finding]:
    destination = subject.application.node.string_at("spec", "destination", "namespace")
    for kustomize in kustomize_sources(subject):
        if any(one.node.get("helmCharts") for one in kustomize.own) and _mentions(kustomize.source):
            meant = next(filter(None, (text_of(one.node, "namespace") for one in kustomize.own)), destination)
            if meant and _FALLBACK not in meant and UNKNOWN not in meant:
                yield from _in_source(kustomize, meant)


def _in_source(kustomize: KustomizeSource, meant: str) -> Iterator[Finding]:
    for kustomization in kustomize.own:
        node = kustomization.node
        for index, entry in enumerate(node.items_at("helmCharts")):
            if text_of(entry, "namespace") or not (name := text_of(entry, "name")):
                continue
            edited = json.dumps(with_value(node.plain(), ("helmCharts", index), entry.plain() | {"namespace": meant}))
            trial = kustomize.built(options=kustomize.options.plain() or None, edits={node.file.path: edited.encode()})
            if not trial.failure and not trial.gap and _mentions(trial) < _mentions(kustomize.source):
                yield Finding(
                    Severity.WARNING,
                    entry.location(),
                    f"Helm is given no namespace for the chart {name}, so its objects name the namespace {_FALLBACK}",
                    fix=f"add  namespace: {meant}  to this entry",
                    subject=name,
                )


def _mentions(source: RenderedSource) -> int:
    return sum(resource.json.count(_FALLBACK) for resource in source.resources)
