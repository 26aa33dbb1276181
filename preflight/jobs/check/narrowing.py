"""In a repository of charts alone, a change is checked without the charts that it does not touch."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable
from pathlib import Path

from preflight.discover import search, workflow_signs
from preflight.fetch.git.changes import tracked_files
from preflight.files.paths import folders_above
from preflight.files.tree import Tree, read_file
from preflight.model.files import SourceFile
from preflight.settings.resolved import Settings

_READ_ENDINGS = (".yaml", ".yml", ".json", ".toml")


class _TrackedFiles(Tree):
    """Git has listed these and found no link among them, so there is nothing to walk or resolve."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        super().__init__(root)
        self.files = list(paths)

    def read(self, path: str) -> SourceFile:
        return read_file(self.root / path, path)


def charts_stand_alone(tree: Tree, settings: Settings) -> bool:
    """Whether git tracks no Argo object, link or submodule, by which one chart could matter to another."""
    if settings.roots or settings.cluster_secrets or settings.options.config:
        return False
    tracked = tracked_files(tree.root)
    if any(_may_be_read(tree, path) for path, is_regular in tracked.items() if not is_regular):
        return False
    manifests = search.manifests(_TrackedFiles(tree.root, tracked), tree.scope, settings.is_excluded)
    return not any(_holds_argo_object(file) for _, file in manifests)


def touched_charts(tree: Tree, changed: Collection[str]) -> set[str] | None:
    """The folders of the charts that hold the change. None if a part of it lies outside them."""
    charts = set()
    for path in (path for path in changed if _may_be_read(tree, path)):
        holding = [folder for folder in folders_above(path) if tree.is_file(posixpath.join(folder, "Chart.yaml"))]
        outermost = holding[-1] if holding else ""
        if not outermost or (tree.root / path).is_symlink():
            return None
        charts.add(outermost)
    return charts


def reach_further(files: Iterable[SourceFile]) -> bool:
    """Whether one of these changed files can alter the verdict on another."""
    read = (file for file in files if file.path.endswith(_READ_ENDINGS))
    return any(_holds_argo_object(file) or workflow_signs.is_relevant(file.data) for file in read)


def narrowed(tree: Tree, charts: Collection[str]) -> Tree:
    above = {"", *(folder for chart in charts for folder in folders_above(chart))}
    beside = {posixpath.join(folder, name) for folder in above for name in os.listdir(tree.root / folder)}  # noqa: PTH208
    hidden = tree.hidden | (beside - above - set(charts))
    return Tree(tree.root, scope=tree.scope, shown_as=tree.shown_as, writable=tree.writable, hidden=hidden)


def _may_be_read(tree: Tree, path: str) -> bool:
    return path.endswith(_READ_ENDINGS) or tree.is_folder(path)


def _holds_argo_object(file: SourceFile) -> bool:
    return file.encoding != "utf-8" or b"argoproj.io/v" in file.data
