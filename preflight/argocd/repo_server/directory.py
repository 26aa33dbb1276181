"""Which files a directory source reads."""

from __future__ import annotations

from preflight.argocd.globs.dialects import gobwas_match
from preflight.argocd.repo_server.manifests import is_manifest_name
from preflight.argocd.repo_server.source_types import file_names
from preflight.documents.nodes import Node
from preflight.files.paths import joined
from preflight.files.tree import Tree


def manifest_paths(tree: Tree, folder: str, directory: Node | None) -> list[str]:
    """In Argo CD's order, relative to `folder`. `directory` is the source's block of that name."""
    if directory and directory.is_true("recurse") and not tree.is_link(folder):
        paths = [path.removeprefix(f"{folder}/") for path in tree.walk(folder)]
    else:
        paths = file_names(tree, folder)
    return [path for path in paths if is_selected(path, directory) and tree.is_file(joined(folder, path))]


def is_selected(path: str, directory: Node | None) -> bool:
    exclude, include = (directory.string_at(name) if directory else "" for name in ("exclude", "include"))
    if not is_manifest_name(path) or (exclude and gobwas_match(exclude, path)):
        return False
    return not include or gobwas_match(include, path)
