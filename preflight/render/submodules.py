"""Argo CD checks out submodules, and many checkouts have not."""

from __future__ import annotations

import re
from collections.abc import Collection

from preflight.argocd.repo_server.source_types import joined
from preflight.files.tree import Tree


def empty_submodules(tree: Tree) -> list[str]:
    text = tree.read(".gitmodules").text if tree.is_file(".gitmodules") else ""
    paths = [joined("", path) for path in re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", text)]
    return [path for path in paths if tree.is_folder(path) and next(tree.walk(path), None) is None]


def first_needed(submodules: list[str], inputs: Collection[str], whole_folder: str | None) -> str | None:
    """`whole_folder` is a folder of which every file is read, at any depth."""
    for submodule in submodules:
        is_below = whole_folder is not None and f"/{submodule}".startswith(f"/{whole_folder}".rstrip("/") + "/")
        if is_below or any(f"{path}/".startswith(f"{submodule}/") for path in inputs):
            return submodule
    return None
