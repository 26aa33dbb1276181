"""A chart's files, read once and held in memory. Helm is only ever given a copy of these."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import cached_property

from preflight.argocd.failures import Cause, Failed
from preflight.files.paths import folders_above, joined
from preflight.files.tree import Tree
from preflight.model import limits
from preflight.model.errors import GapReason, PreflightError, Unchecked
from preflight.model.files import SourceFile
from preflight.render.job import edited
from preflight.system import cache


class ChartFiles(Tree):
    """`content` is keyed by path in the chart. `inputs` are the paths of `origin` that it was read from."""

    def __init__(self, origin: Tree, folder: str, content: dict[str, SourceFile], inputs: set[str]) -> None:
        super().__init__(origin.root, writable=origin.writable)
        self.origin, self.folder, self.content, self.inputs = origin, folder, content, inputs
        self.files = list(content)

    def shown(self, path: str) -> str:
        return self.content[path].path if path in self.content else self.origin.shown(joined(self.folder, path))

    def is_file(self, path: str) -> bool:
        return path in self.content

    def read(self, path: str) -> SourceFile:
        if path not in self.content:
            raise PreflightError(f"{self.shown(path)}: No such file or directory")
        return self.content[path]

    @cached_property
    def digest(self) -> str:
        return cache.key(*(part for path, file in self.content.items() for part in (path, file.data)))

    def edited(self, edits: Mapping[str, bytes]) -> ChartFiles:
        if not edits or not any(file.path in edits for file in self.content.values()):
            return self
        content = {path: edited(file, edits) for path, file in self.content.items()}
        return ChartFiles(self.origin, self.folder, content, self.inputs)


def read_chart(tree: Tree, folder: str) -> ChartFiles:
    content, inputs, size = {}, {folder}, 0
    for path in _paths(tree, folder):
        content[path.removeprefix(f"{folder}/")] = file = tree.read(path)
        size += len(file.data)
        if size > limits.ARCHIVE_BYTES or len(content) > limits.ARCHIVE_MEMBERS:
            most = f"{limits.ARCHIVE_BYTES // 1_000_000} MB and {limits.ARCHIVE_MEMBERS} files"
            raise Unchecked(f"{tree.shown(folder)}: larger than the limit of {most} a chart", GapReason.LIMIT)
    return ChartFiles(tree, folder, content, inputs)


def _paths(tree: Tree, top: str) -> Iterator[str]:
    """Helm follows links, to folders too."""
    folders = [top]
    for folder in folders:
        for path in tree.walk(folder):
            if tree.links and tree.is_link(path):
                if tree.is_folder(path) and not _is_loop(tree, path) and len(folders) < limits.ARCHIVE_MEMBERS:
                    folders.append(path)
                    continue
                if not tree.is_file(path):
                    cause = "too many links" if tree.is_folder(path) else "no such file or directory"
                    raise Failed(
                        Cause.CHART_LINK,
                        f"Error: error evaluating symlink {path}: {cause}",
                        link_file(tree, path).at(1),
                    )
            yield path


def _is_loop(tree: Tree, link: str) -> bool:
    target, folders = tree.resolve(link), map(tree.resolve, folders_above(link))
    return target is not None and any(above and above.is_relative_to(target) for above in folders)


def link_file(tree: Tree, path: str) -> SourceFile:
    """A link as git keeps it: a file that holds the target."""
    return SourceFile(tree.shown(path), os.fsencode(tree.link_target(tree.trail(path)[0] or path)))
