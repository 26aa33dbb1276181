"""The fields that the controller takes out of an Application object."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from preflight.argocd.controller.bodies import Body, list_at, value_at
from preflight.argocd.controller.spec import KUSTOMIZE_MODIFIERS
from preflight.argocd.releases import Feature, Release
from preflight.documents.nodes import KeyPath

# Go writes these back whatever they hold: they are required, pointers, or the user's own maps.
_KEPT = """project repoURL kind count enabled info valuesObject plugin jsonnet patches labels annotations commonLabels
    commonAnnotations sourceHydrator"""
_ALWAYS_KEPT = frozenset(_KEPT.split())
_SWITCHES = frozenset({"prune", "selfHeal", "allowEmpty"})


def normalized_away(application: Body) -> Iterator[KeyPath]:
    """What goes as soon as the controller sees the object. Only a single source is normalized."""
    spec = application.get("spec")
    if value_at(spec, "project") == "":
        yield "spec", "project"
    policy = value_at(spec, "syncPolicy")
    if isinstance(policy, dict) and all(value is None or value == [] for value in policy.values()):
        yield "spec", "syncPolicy"
    for name in () if list_at(spec, "sources") else ("helm", "kustomize", "directory"):
        if isinstance(block := value_at(spec, "source", name), dict) and _sets_nothing(block):
            yield "spec", "source", name


def dropped_by_a_sync(application: Body, release: Release) -> Iterator[KeyPath]:
    """To start a sync, the controller writes the whole object back through Go's types, which omit what is empty."""
    kept = _ALWAYS_KEPT | _SWITCHES if release.has(Feature.AUTOMATED_KEEPS_FALSE) else _ALWAYS_KEPT
    pending: list[tuple[KeyPath, Any]] = [(("spec",), application.get("spec"))]
    while pending:
        path, value = pending.pop()
        if isinstance(path[-1], str) and (value is False or value in ("", [])):
            yield path
        elif isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else enumerate(value)
            pending += reversed([((*path, step), child) for step, child in children if step not in kept])


def _sets_nothing(block: dict[str, Any]) -> bool:
    if block.get("valuesObject") is not None:
        return False
    values = (value for name, value in block.items() if name not in KUSTOMIZE_MODIFIERS and name != "jsonnet")
    jsonnet = block.get("jsonnet")
    return not any(values) and not (isinstance(jsonnet, dict) and any(jsonnet.values()))
