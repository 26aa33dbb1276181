"""A reference that keeps the name which a ConfigMap or Secret had before Kustomize changed it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from preflight.analysis.helm_source import key_location
from preflight.analysis.kustomize.source import KustomizeSource, kustomize_sources
from preflight.analysis.subject import Subject
from preflight.argocd.repo_server.kustomize_references import text_of, values_of
from preflight.documents.nodes import KeyPath, Node
from preflight.kubernetes.bodies import walk
from preflight.model.findings import Finding, Severity
from preflight.snapshot.resources import Resource

_GENERATORS = {"ConfigMap": "configMapGenerator", "Secret": "secretGenerator"}
_REFERENCE = re.compile(r"(configmap|secret)(?:s|name|refs?|keyref)?$")
_HASH = re.compile(r"-[2456789bcdfghkmt]{10}$")


def check(subject: Subject) -> Iterator[Finding]:
    for kustomize in kustomize_sources(subject):
        for (kind, name), written in dict(_written(kustomize)).items():
            made = _renamed(subject.resources, kind, name)
            users = (one for one in kustomize.source.resources if made and json.dumps(name) in one.json)
            for user in users:
                paths = (path for path, value in walk(user.body) if value == name and _refers_to(path) == kind.lower())
                if made and (path := next(paths, None)):
                    yield _finding(subject, user, path, made, written)


def _written(kustomize: KustomizeSource) -> Iterator[tuple[tuple[str, str], Node]]:
    """The ConfigMaps and Secrets whose names the build may change, by kind and name."""
    for kind, field in _GENERATORS.items():
        if kustomize.top and any(one.renames for one in kustomize.own):
            items = (item for item in kustomize.top.manifests_with(kind) if item.string_at("kind") == kind)
            yield from (((kind, item.string_at("metadata", "name")), item) for item in items)
        for entry in (entry for one in kustomize.own for entry in values_of(one.node, field)):
            yield (kind, text_of(entry, "name")), entry


def _renamed(resources: list[Resource], kind: str, name: str) -> Resource | None:
    """None if something still has the name: the object itself, or a custom resource from which one is made."""
    if not name or any(
        one.key.name == name and kind in one.key.kind.replace("Certificate", "Secret") for one in resources
    ):
        return None
    found = (one for one in resources if one.key[:2] == ("", kind) and name in _HASH.sub("", one.key.name))
    return min(found, key=lambda one: len(one.key.name), default=None)


def _refers_to(path: KeyPath) -> str | None:
    keys = [step.lower() for step in path if isinstance(step, str)]
    match = _REFERENCE.search(keys[-2] if keys[-1] == "name" and len(keys) > 1 else keys[-1])
    return match[1] if match and "metadata" not in keys else None


def _finding(subject: Subject, user: Resource, path: KeyPath, made: Resource, written: Node) -> Finding:
    kind, name = made.key.kind, written.string_at("name") or written.string_at("metadata", "name")
    namespace = user.body["metadata"].get("namespace")
    if namespace and namespace != made.body["metadata"].get("namespace"):
        fix = f"give the {kind} the same  namespace: {namespace}"
    elif "." in user.key.group:
        field = "/".join(step for step in path if isinstance(step, str))
        fix = (
            f"in a file under configurations, add a nameReference for {kind} with  kind: {user.key.kind}, path: {field}"
        )
    else:
        fix = f"list the {kind} and the {user.key.kind} in one kustomization, with the same namespace"
    return Finding(
        Severity.WARNING,
        key_location(subject.node_of(user), path),
        f"Kustomize renames the {kind} {name} but not this reference, which then names nothing in the build",
        related=(written.location("the build gives this another name"),),
        fix=fix,
        subject=f"{user.key.kind} {kind}/{name}",
    )
