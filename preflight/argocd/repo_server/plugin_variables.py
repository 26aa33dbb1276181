"""The environment variables that the repo-server gives to a config management plugin."""

from __future__ import annotations

import json
import re
from typing import Any

from preflight.argocd.releases import Feature, Release
from preflight.argocd.repo_server.helm_command import Capabilities
from preflight.argocd.repo_server.variables import Variables, substitute
from preflight.documents.nodes import Node, is_null

_ESCAPED_BY_GO = re.compile("[<>&\u2028\u2029]")


def plugin_variables(plugin: Node, build: Variables, cluster: Capabilities, release: Release) -> dict[str, str]:
    """Of two with one name, the last stays. An entry of `env` can use the build variables, and no other entry."""
    known = {**build, "KUBE_VERSION": cluster.kube_version, "KUBE_API_VERSIONS": ",".join(cluster.api_versions)}
    pairs = list(known.items())
    for entry in plugin.items_at("env"):
        pairs.append((f"ARGOCD_ENV_{entry.string_at('name')}", substitute(entry.string_at("value"), known)))
    parameters = [_parameter(node) for node in plugin.items_at("parameters")]
    pairs.append(("ARGOCD_APP_PARAMETERS", _as_go_prints(parameters or None)))
    for parameter in parameters:
        name = f"PARAM_{_escaped(parameter['name'])}"
        pairs += [(name, parameter["string"])] if "string" in parameter else []
        pairs += [(f"{name}_{_escaped(key)}", value) for key, value in parameter.get("map", {}).items()]
        pairs += [(f"{name}_{index}", value) for index, value in enumerate(parameter.get("array", ()))]
    return {name: value for name, value in pairs if value or release.has(Feature.PLUGINS_GET_EMPTY_VARIABLES)}


def _parameter(node: Node) -> dict[str, Any]:
    fields = {
        "string": node.string_at("string"),
        "map": {key: entry.value.string_at() for key, entry in node.entries_at("map").items()},
        "array": [item.string_at() for item in node.items_at("array")],
    }
    return {"name": node.string_at("name")} | {key: it for key, it in fields.items() if not is_null(node.get(key))}


def _escaped(name: str) -> str:
    # Go turns one character into one, so ß stays as it is.
    upper = "".join(letter.upper() if len(letter.upper()) == 1 else letter for letter in name)
    return re.sub("[^A-Z0-9_]", "_", upper)


def _as_go_prints(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return _ESCAPED_BY_GO.sub(lambda character: f"\\u{ord(character[0]):04x}", text)
