"""In a repository of charts alone, a change is checked without the charts that it does not touch."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable

from preflight.engine.settings import Settings
from preflight.model.files import SourceFile
from preflight.render import discovery
from preflight.sources.tree import Tree
from preflight.workflows import sniff

_READ_ENDINGS = (".yaml", ".yml", ".json", ".toml")


def touched_charts(tree: Tree, settings: Settings, changed: Collection[str]) -> set[str] | None:
    """The folders of the charts that hold the change. None if it may matter outside them."""
    if settings.roots or settings.cluster_secrets:
        return None
    charts = set()
    for path in (path for path in changed if path.endswith(_READ_ENDINGS)):
        outermost = next((folder for folder in _way_to(path) if tree.is_file(posixpath.join(folder, "Chart.yaml"))), "")
        if not outermost:
            return None
        charts.add(outermost)
    if any(entry.is_symlink() and path.endswith(_READ_ENDINGS) for path, entry in tree.walk()):
        return None
    manifests = discovery.manifests(tree, tree.scope, settings.is_excluded)
    return None if any(_holds_argo_object(file) for _, file in manifests) else charts


def reach_further(files: Iterable[SourceFile]) -> bool:
    """Whether one of these changed files can alter the verdict on another."""
    return any(_holds_argo_object(file) or sniff.is_relevant(file.data) for file in files)


def narrowed(tree: Tree, charts: Collection[str]) -> Tree:
    above = {"", *(folder for chart in charts for folder in _way_to(chart))}
    beside = {posixpath.join(folder, name) for folder in above for name in os.listdir(tree.root / folder)}  # noqa: PTH208
    hidden = tree.hidden | (beside - above - set(charts))
    return Tree(tree.root, scope=tree.scope, shown_as=tree.shown_as, writable=tree.writable, hidden=hidden)


def _holds_argo_object(file: SourceFile) -> bool:
    return file.encoding != "utf-8" or b"argoproj.io/v" in file.data


def _way_to(path: str) -> list[str]:
    """The folders above a path, the outermost first."""
    names = path.split("/")
    return ["/".join(names[:depth]) for depth in range(len(names))]
