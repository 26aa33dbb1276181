"""Everything that a kustomization, or the configuration of a built-in plugin, makes Kustomize read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import parse_qs

from preflight.documents.nodes import Mapping, Node


class Role(Enum):
    BASE = auto()  # a file of resources, or the folder of another kustomization
    PLUGIN = auto()  # the same, but the resources configure plugins; or such a resource inline
    FILE = auto()


class Reference(NamedTuple):
    node: Node
    role: Role
    target: str


class RemoteBase(NamedTuple):
    url: str
    revision: str
    folder: str


_FIELDS = {
    **dict.fromkeys(("resources", "bases", "components"), Role.BASE),
    **dict.fromkeys(("generators", "transformers", "validators"), Role.PLUGIN),
    **dict.fromkeys(("crds", "configurations"), Role.FILE),
}
PATCH_FIELDS = ("patches", "patchesStrategicMerge", "patchesJson6902")
_WITH_FILES = ("replacements", "openapi", "configMapGenerator", "secretGenerator")
_REMOTE = re.compile(r"(?:git::)?(?:[a-z]+://|[a-z][a-z0-9-]*@|github\.com[/:])", re.IGNORECASE)
_HOST_AND_PATH = re.compile(r"([a-z]+://[^/]*/|[^/:]*[/:])(.*)", re.IGNORECASE | re.DOTALL)


def values_of(node: Node, name: str) -> list[Node]:
    """The items or the value of a field. Go matches a field's name in any case."""
    found = [entry.value for key, entry in node.entries_at().items() if key.casefold() == name.casefold()]
    return [item for value in found for item in value.items_at() or [value]]


def text_of(node: Node, name: str) -> str:
    """Of several spellings Go keeps the last, in the sorted order of the JSON that it reads."""
    keys = sorted(key for key in node.entries_at() if key.casefold() == name.casefold())
    value = (node.get(keys[-1]) or node).plain() if keys else None
    return "" if value is None else str(value)


def references(kustomization: Node) -> Iterator[Reference]:
    """All but those of `helmCharts`."""
    for name, role in _FIELDS.items():
        yield from _strings(kustomization, name, role)
    yield from patch_files(kustomization)
    yield from _files_of(kustomization, _WITH_FILES)


def patch_files(kustomization: Node) -> Iterator[Reference]:
    return _files_of(kustomization, PATCH_FIELDS)


def _files_of(kustomization: Node, names: tuple[str, ...]) -> Iterator[Reference]:
    for name in names:
        for item in values_of(kustomization, name):
            # `patches` once was a list of paths.
            yield from _files(item) if isinstance(item, Mapping) else _string(item, Role.FILE)


def plugin_references(configuration: Node) -> Iterator[Reference]:
    for holder in (configuration, *values_of(configuration, "replacements")):
        yield from _files(holder)


def _files(holder: Node) -> Iterator[Reference]:
    for name in ("path", "paths", "env", "envs", "targetFilePath"):
        yield from _strings(holder, name, Role.FILE)
    for reference in _strings(holder, "files", Role.FILE):
        yield reference._replace(target=reference.target.split("=", 1)[-1])


def _strings(node: Node, name: str, role: Role) -> Iterator[Reference]:
    for item in values_of(node, name):
        yield from _string(item, role)


def _string(node: Node, role: Role) -> Iterator[Reference]:
    value = node.plain()
    if isinstance(value, str | int) and value != "":
        yield Reference(node, role, str(value))


def is_remote(target: str) -> bool:
    return _REMOTE.match(target) is not None


def remote_base(target: str) -> RemoteBase | None:
    """The git repository that a remote target names, or None for the URL of one file."""
    address, _, query = re.sub("(?i)^git::", "", target).partition("?")
    options = parse_qs(query)
    revision = (options.get("ref") or options.get("version") or [""])[0]
    if not (parts := _HOST_AND_PATH.fullmatch(address)):
        return None
    host, path = parts.groups()
    marked = re.match(r"(.*?_git/[^/]*)(.*)", path) or re.match(r"(.*?)//(.*)", path)
    marked = marked or re.match(r"(.*?\.git)(/.*|$)", path)
    if host.lower().startswith("http"):
        is_forge = host.lower().endswith("/github.com/") and not re.search("/(raw|download)/", path)
        if path.endswith((".yaml", ".yml", ".json")) or not (marked or revision or is_forge):
            return None
    elif host.lower().startswith("github.com"):
        host = "https://github.com/"
    repository, folder = marked.groups() if marked else ("/".join(path.split("/")[:2]), "/".join(path.split("/")[2:]))
    return RemoteBase(host + repository, revision, folder.strip("/"))
