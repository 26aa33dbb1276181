"""What Argo CD's checkout has and this one lacks: submodules, the rest of a sparse checkout, unreadable folders."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection

from preflight.fetch.git.working_copy import WorkingCopy
from preflight.files.paths import folders_above, joined
from preflight.files.tree import Tree
from preflight.model.errors import Gap, GapReason


class Absent:
    def __init__(self, tree: Tree, working_copy: WorkingCopy | None) -> None:
        self._gaps: dict[str, Gap] = {}
        self._files: set[str] = set()
        modules = tree.read_if_possible(".gitmodules")
        for written in re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", modules.text if modules else ""):
            if tree.is_folder(path := joined("", written)) and next(tree.walk(path, is_lenient=True), None) is None:
                advice = f"the submodule {path} is not checked out; run `git submodule update --init`"
                self._gaps[path] = Gap(GapReason.NOT_CHECKED_OUT, advice)
        self.sparse = sorted(path for path in (working_copy.sparse if working_copy else ()) if not tree.kind(path))
        for path in self.sparse:
            top = [path, *(folder for folder in folders_above(path) if not tree.kind(folder))][-1]
            advice = f"{top} is outside this sparse checkout; run `git sparse-checkout add {top}`"
            self._gaps.setdefault(top, Gap(GapReason.NOT_CHECKED_OUT, advice))
            self._files.update({top} & {path})
        if tree.files:
            self._gaps |= {path: error.gap for path, error in tree.unlistable.items()}

    def gap(self, inputs: Collection[str], all_below: str | None = None, files_in: str | None = None) -> Gap | None:
        """`all_below` is a folder of which every file is read, and `files_in` one of which those right in it are."""
        if not self._gaps:
            return None
        reached = {place for path in inputs for place in (path, *folders_above(path))}
        for path, gap in self._gaps.items():
            is_beside = path in self._files and posixpath.dirname(path) == files_in
            if path in reached or is_beside or all_below in [*folders_above(path)]:
                return gap
        return None
