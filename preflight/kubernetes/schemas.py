"""Finds the way through the OpenAPI types of the server, or through the schema of a CRD."""

from __future__ import annotations

from typing import NamedTuple

from preflight.documents.nodes import KeyPath, dotted
from preflight.kubernetes.bodies import children, get, mapping
from preflight.kubernetes.client import Body, Client
from preflight.model.words import closest

_COMMON_NAMES = ("name", "namespace", "type", "kind", "apiVersion", "metadata", "spec", "port", "path")


class Schema(NamedTuple):
    """An empty one stands for a field of which nothing is known."""

    node: Body
    types: dict[str, Body]

    def at(self, *path: str | int) -> Schema:
        node = self.node
        for step in path:
            if isinstance(step, int):
                node = mapping(node, "items")
            else:
                node = mapping(node, "properties", step) or mapping(node, "additionalProperties")
            reference = node.get("$ref") or mapping(node, "allOf", 0).get("$ref", "")
            node = self.types.get(reference.rpartition("/")[2], {}) | node
        return Schema(node, self.types)

    @property
    def fields(self) -> list[str]:
        return list(mapping(self.node, "properties"))

    @property
    def strategies(self) -> list[str]:
        return str(self.node.get("x-kubernetes-patch-strategy", "")).split(",")

    @property
    def merge_key(self) -> str:
        return str(self.node.get("x-kubernetes-patch-merge-key", ""))

    def meant_by(self, path: KeyPath) -> str:
        """A field that is spelt nearly so, or the place nearby that has a field of this very name."""
        name, parent = str(path[-1]), path[:-1]
        fields = self.at(*parent).fields
        if similar := closest(name.lower(), [field.lower() for field in fields], 0.8):
            return dotted((*parent, next(field for field in fields if field.lower() == similar)))
        for size in range(len(parent), -1, -1) if name not in _COMMON_NAMES else ():
            above = parent[:size]
            places = [above, *((*above, field) for field in self.at(*above).fields if field != "status")]
            places += [(*above, "containers", 0), (*above, "template", "spec")]
            if place := next((place for place in places if name in self.at(*place).fields), None):
                return dotted((*place, name))
        return ""


def built_in_schema(client: Client, api_version: str, kind: str) -> Schema:
    group, _, version = api_version.rpartition("/")
    wanted, types = {"group": group, "version": version, "kind": kind}, client.schemas(api_version)
    found = (node for node in types.values() if wanted in node.get("x-kubernetes-group-version-kind", ()))
    return Schema(next(found, {}), types)


def custom_schema(definition: Body, api_version: str) -> Schema:
    versions = [version for _, version in children(get(definition, "spec", "versions"))]
    found = (version for version in versions if get(version, "name") == api_version.rpartition("/")[2])
    return Schema(mapping(next(found, {}), "schema", "openAPIV3Schema"), {})
