"""The settings that the Argo CD operator, which OpenShift GitOps is built on, makes of an `ArgoCD` resource."""

from __future__ import annotations

import json
from collections.abc import Iterator

from preflight.argocd.controller.bodies import list_at, text_at, texts_at, value_at
from preflight.sync.setup import LABEL_KEY, PARAMETERS, SETTINGS, Piece, as_config_map

_SERVER_SIDE_DIFF = "ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF"


def config_maps_of(resource: Piece) -> list[Piece]:
    spec = resource.body.get("spec")
    made = ((SETTINGS, _settings(spec), "extraConfig"), (PARAMETERS, _parameters(spec), "cmdParams"))
    return [
        as_config_map(name, {key: text for key, text in data if text} | _map_at(spec, field), resource.node)
        for name, data, field in made
    ]


def _settings(spec: object) -> Iterator[tuple[str, str]]:
    yield LABEL_KEY, text_at(spec, "applicationInstanceLabelKey")
    yield "resource.exclusions", text_at(spec, "resourceExclusions")
    yield "resource.inclusions", text_at(spec, "resourceInclusions")
    if for_all := _map_at(spec, "resourceIgnoreDifferences", "all"):
        yield "resource.customizations.ignoreDifferences.all", json.dumps(for_all)
    for entry in list_at(spec, "resourceIgnoreDifferences", "resourceIdentifiers"):
        yield _key("ignoreDifferences", entry), json.dumps(_map_at(entry, "customization"))
    for entry in list_at(spec, "resourceHealthChecks"):
        yield _key("health", entry), text_at(entry, "check")


def _parameters(spec: object) -> Iterator[tuple[str, str]]:
    yield "application.namespaces", ",".join(texts_at(spec, "sourceNamespaces"))
    for variable in list_at(spec, "controller", "env"):
        if text_at(variable, "name") == _SERVER_SIDE_DIFF:
            yield "controller.diff.server.side", text_at(variable, "value")


def _key(customization: str, entry: object) -> str:
    kind = "_".join(filter(None, (text_at(entry, "group"), text_at(entry, "kind"))))
    return f"resource.customizations.{customization}.{kind}"


def _map_at(body: object, *path: str) -> dict[str, object]:
    return found if isinstance(found := value_at(body, *path), dict) else {}
