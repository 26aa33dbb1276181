"""Finds the option of an Application's `kustomize` block that makes the build fail."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from preflight.analysis.diagnosis import Diagnosis
from preflight.analysis.helm_source import key_location
from preflight.analysis.subject import Subject
from preflight.analysis.trials import with_source
from preflight.documents.nodes import KeyPath, dotted
from preflight.snapshot.applications import RenderedSource

_MOST_TRIALS = 12
_FIXES = {
    "replicas": "name a Deployment, StatefulSet or ReplicaSet of the kustomization",
    "commonLabels": "if the kustomization sets this label too, add  forceCommonLabels: true",
    "commonAnnotations": "if the kustomization sets this annotation too, add  forceCommonAnnotations: true",
}


def failing_option(rendered: Subject, source: RenderedSource) -> Diagnosis | None:
    """The option, or the item of one, without which the source builds."""
    options = source.written.entries_at("kustomize")
    for name in options:
        if _builds_without(rendered, source, (name,)):
            items = islice(_items(source, name), _MOST_TRIALS)
            path = ("kustomize", *next((item for item in items if _builds_without(rendered, source, item)), (name,)))
            message = f"Kustomize builds this source only without {dotted(path)}"
            fix = _FIXES.get(name, "correct it, or remove it")
            return Diagnosis(message, fix, key_location(source.written, path), subject=f"kustomize.{name}")
    return None


def _items(source: RenderedSource, name: str) -> Iterator[KeyPath]:
    option = source.written.get("kustomize", name)
    return ((name, step) for step, _ in (option.children() if option else ()))


def _builds_without(rendered: Subject, source: RenderedSource, path: KeyPath) -> bool:
    spec = source.written.plain()
    holder = spec["kustomize"] if len(path) == 1 else spec["kustomize"][path[0]]
    del holder[path[-1]]
    trial = with_source(rendered, source, spec)
    return not trial.failure and not trial.gap
