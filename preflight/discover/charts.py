"""The charts of a tree that can be installed by themselves, and the values with which each is tried."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.discover.values_files import has_values_name, is_meant_as_manifest
from preflight.documents.stream import readable_documents
from preflight.files.paths import folders_above, joined
from preflight.files.tree import Tree
from preflight.model.files import SourceFile

if TYPE_CHECKING:
    from preflight.discover.search import Excluded

_PARTS = ("templates", "crds", "charts")


def chart_folders(tree: Tree, excluded: Excluded) -> list[str]:
    """Less subcharts, those that Kustomize inflates, and those with nothing to render."""
    folders = {posixpath.dirname(path): None for path in tree.files if posixpath.basename(path) == "Chart.yaml"}
    inner = {joined(folder, part) for folder in folders for part in _PARTS} | set(_chart_homes(tree) if folders else ())
    return [
        folder
        for folder in folders
        if inner.isdisjoint(folders_above(joined(folder, "Chart.yaml")))
        and not excluded(joined(folder, "Chart.yaml"))
        and has_content(tree, folder)
    ]


def ci_values(tree: Tree, folder: str, excluded: Excluded) -> Iterator[str]:
    """Relative to the chart."""
    for path in tree.walk(joined(folder, "ci"), is_lenient=True):
        name = posixpath.relpath(path, folder or ".")
        is_yaml = name.endswith((".yaml", ".yml")) and name.count("/") == 1
        is_values = has_values_name(name) or (is_yaml and not tree.glance(path, _is_manifest))
        if is_values and tree.is_file(path) and not excluded(path):
            yield name


def chart_around(tree: Tree, path: str) -> str | None:
    """The folder of the nearest chart that holds a file."""
    return next((folder for folder in folders_above(path) if tree.is_file(joined(folder, "Chart.yaml"))), None)


def has_content(tree: Tree, folder: str) -> bool:
    names = tree.listing(folder)
    return holds_something(names, None) or bool(tree.glance(joined(folder, "Chart.yaml"), _names_dependencies))


def holds_something(names: Iterable[str], description: bytes | None) -> bool:
    """Whether a chart has anything to render, going by the names in its folder and by its Chart.yaml."""
    return not {*_PARTS, "requirements.yaml"}.isdisjoint(names) or _names_dependencies(description or b"")


def _chart_homes(tree: Tree) -> Iterator[str]:
    for path in tree.files:
        if posixpath.basename(path) in KUSTOMIZATION_NAMES and (home := tree.glance(path, _chart_home)):
            yield joined(posixpath.dirname(path), home)


def _chart_home(data: bytes) -> str | None:
    documents = readable_documents(SourceFile("", data)) if b"helmChart" in data else []
    return next((document.string_at("helmGlobals", "chartHome") or "charts" for document in documents), None)


def _names_dependencies(data: bytes) -> bool:
    return "dependencies" in SourceFile("", data).text


def _is_manifest(data: bytes) -> bool:
    return is_meant_as_manifest(SourceFile("", data))
