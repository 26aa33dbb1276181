"""Overlays that make the same Applications in different ways, and so cannot be meant for one Argo CD."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from preflight.discover import search
from preflight.discover.kustomize_graph import KustomizeGraph
from preflight.files.tree import Tree

_LONGEST_NAME = 100


def overlay_environments(tree: Tree, excluded: search.Excluded) -> dict[str, str]:
    """The name of an environment for each such topmost kustomization."""
    if not (paths := search.application_files(tree, excluded)):
        return {}
    graph, groups = KustomizeGraph.of(tree), list[set[str]]()
    for path in (path for path in paths if path in graph.resources):
        above, tops = graph.above(path), set(graph.tops(path))
        if len(tops) > 1 and graph.changing & above and not graph.renaming & above:
            related = [group for group in groups if group & tops]
            groups = [*(group for group in groups if group not in related), tops.union(*related)]
    return {top: name for group in groups for top, name in _named(sorted(group))}


def _named(folders: list[str]) -> Iterator[tuple[str, str]]:
    """By the parts of their paths in which they differ."""
    parts = [folder.split("/") for folder in folders]
    if len({one[-1] for one in parts}) == len(parts):
        parts = [one[-1:] for one in parts]
    for _ in ("from the start", "from the end"):
        shared = min(len(posixpath.commonprefix(parts)), min(map(len, parts)) - 1)
        parts = [one[shared:][::-1] for one in parts]
    for folder, own in zip(folders, parts, strict=True):
        name = re.sub(r"[^\w.-]+", "-", "-".join(own), flags=re.ASCII).lstrip(".-")
        yield folder, name[:_LONGEST_NAME] or "top"
