"""Which folder a source means, and which tool reads it."""

from __future__ import annotations

import posixpath
from enum import StrEnum

from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed
from preflight.documents.nodes import Mapping, Node
from preflight.files.paths import joined
from preflight.files.tree import Kind, Tree

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")


class SourceType(StrEnum):
    DIRECTORY = "Directory"
    HELM = "Helm"
    KUSTOMIZE = "Kustomize"
    PLUGIN = "Plugin"
    REF = "Ref"


_BLOCKS = (SourceType.KUSTOMIZE, SourceType.HELM, SourceType.DIRECTORY, SourceType.PLUGIN)


def is_outside(path: str) -> bool:
    return path.partition("/")[0] == ".."


def source_folder(tree: Tree, source: Node) -> str:
    path, node = source.string_at("path"), field(source, "path")
    folder = joined("", path)
    if path.startswith("/"):
        raise Failed(Cause.PATH_ABSOLUTE, f"{path}: app path is absolute", node)
    if is_outside(folder):
        raise Failed(Cause.PATH_OUTSIDE, f"{path}: app path outside root", node)
    if tree.is_file(folder):
        raise Failed(Cause.PATH_IS_FILE, f"{path}: app path is not a directory", node)
    # Git keeps no folder that holds no file.
    if not tree.is_folder(folder) or (folder and next(tree.walk(folder), None) is None):
        raise Failed(Cause.PATH_MISSING, f"{path}: app path does not exist", node)
    return folder


def names_no_tool(source: Node) -> bool:
    """Only such a source is offered to the plugins that look for their own files."""
    return not any(isinstance(source.get(kind.lower()), Mapping) for kind in _BLOCKS)


def source_type(tree: Tree, folder: str, source: Node) -> SourceType:
    explicit = [kind for kind in _BLOCKS if isinstance(source.get(kind.lower()), Mapping)]
    if len(explicit) > 1:
        message = f"multiple application sources defined: {','.join(explicit)}"
        raise Failed(Cause.TWO_TOOLS, message, source.key_at(explicit[-1].lower()) or source)
    return explicit[0] if explicit else discovered_type(tree, folder)


def discovered_type(tree: Tree, folder: str) -> SourceType:
    # The folder is walked in byte order, and the last name that says something decides.
    for name in reversed(file_names(tree, folder)):
        if name in KUSTOMIZATION_NAMES:
            return SourceType.KUSTOMIZE
        if name.endswith("Chart.yaml"):
            return SourceType.HELM
    return SourceType.DIRECTORY


def file_names(tree: Tree, folder: str) -> list[str]:
    """The files and links right in a folder. Go's `filepath.Walk` finds none if the folder is itself a link."""
    real = tree.real_path(folder)
    if real is None or tree.is_link(folder):
        return []
    names = (name for name, kind in tree.listing(real).items() if kind is not Kind.FOLDER)
    return [name for name in names if joined(folder, name) not in tree.hidden]


def out_of_bounds_link(tree: Tree) -> str | None:
    """The first link that is absolute or passes outside the tree. It fails every source of the tree."""
    for path in tree.links:
        target, reached = tree.link_target(path), posixpath.dirname(path)
        if target.startswith("/") or any(is_outside(reached := joined(reached, s)) for s in target.split("/")):
            return path
    return None
