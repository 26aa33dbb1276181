"""The clusters generator."""

from __future__ import annotations

import base64

from preflight.argocd.applicationsets.errors import wrapped
from preflight.argocd.applicationsets.parameters import Parameters, StringMap, Values, is_unknown, normalized
from preflight.argocd.applicationsets.scope import Scope
from preflight.argocd.applicationsets.selectors import requirements, selector_search
from preflight.argocd.controller.cluster_secrets import is_cluster_secret
from preflight.argocd.plugins import PLACEHOLDER
from preflight.argocd.releases import Feature
from preflight.documents.nodes import Node

_LOCAL_SERVER = "https://kubernetes.default.svc"
_SUPPLY = 'give the cluster Secrets with `cluster-secrets = "FILE"` in .preflight.toml'
_NAMES = frozenset({"name", "nameNormalized", "server", "project", "metadata"})


def generate_clusters(generator: Node, scope: Scope) -> list[Parameters]:
    with wrapped("error getting cluster secrets: error converting label selector"):
        wanted = requirements(generator.get("selector"), on_labels=True)
    # A Secret that is encrypted, or that a later step fills in, says nothing about its cluster.
    secrets = [node for node in scope.cluster_secrets if is_cluster_secret(node) and _is_readable(node)]
    matching = {
        _field(secret, "name"): secret
        for secret in secrets
        if all(requirement.holds(_strings(secret, "labels")) for requirement in wanted)
    }
    if is_unknown([requirement[:3] for requirement in wanted]) or not (matching or scope.knows_all_clusters):
        known = "no cluster Secret in the repository matches" if secrets else "no cluster Secrets are known"
        if generator.is_true("flatList"):
            return [Parameters({}, generator, f"{known}: {_SUPPLY}", frozenset({"clusters"}))]
        return scope.with_values(generator, [Parameters({}, generator, f"{known}: {_SUPPLY}", _NAMES)])
    sets = [Parameters(_secret_values(secret, scope), secret) for secret in matching.values()]
    if wanted:
        labels: list[dict[str, str]] = [_strings(secret, "labels") for secret in secrets]
        scope.observe_selector(wanted, None if sets else selector_search(wanted, labels, are_clusters=True))
    elif not any(parameters.values["server"] == _LOCAL_SERVER for parameters in sets):
        sets.append(Parameters(_identity("in-cluster", _LOCAL_SERVER, "", scope), generator))
    with wrapped("error appending templated values for cluster"):
        sets = scope.with_values(generator, sets)
    if generator.is_true("flatList"):
        return [Parameters({"clusters": [parameters.values for parameters in sets]}, generator)]
    return sets


def _is_readable(secret: Node) -> bool:
    server = _field(secret, "server")
    return "://" in server and not PLACEHOLDER.search(server + _field(secret, "name"))


def _identity(name: str, server: str, project: str, scope: Scope) -> Values:
    values = {"name": name, "nameNormalized": normalized(name), "server": server}
    return values | {"project": project} if scope.release.has(Feature.CLUSTERS_HAVE_PROJECT) else values


def _secret_values(secret: Node, scope: Scope) -> Values:
    values = _identity(_field(secret, "name"), _field(secret, "server"), _field(secret, "project"), scope)
    metadata = {part: strings for part in ("annotations", "labels") if (strings := _strings(secret, part))}
    if scope.templating.is_go:
        return values | {"metadata": metadata}
    return values | {f"metadata.{part}.{name}": text for part in metadata for name, text in metadata[part].items()}


def _strings(secret: Node, part: str) -> StringMap:
    return StringMap({name: entry.value.string_at() for name, entry in secret.entries_at("metadata", part).items()})


def _field(secret: Node, name: str) -> str:
    try:
        return secret.string_at("stringData", name) or base64.b64decode(secret.string_at("data", name)).decode()
    except ValueError:
        return ""
