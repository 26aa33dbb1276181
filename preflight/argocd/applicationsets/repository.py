"""What the repo-server lists for the git generator."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cached_property

from preflight.argocd.globs.dialects import doublestar_match, path_match
from preflight.documents.nodes import Node
from preflight.documents.parse import parse_text
from preflight.files.tree import Tree


class Repository:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._documents: dict[str, Node | None] = {}

    @cached_property
    def files(self) -> list[str]:
        return sorted(self.tree.files)

    @cached_property
    def folders(self) -> list[str]:
        """Those that hold a file, as git knows no others."""
        found = {""}
        for path in self.files:
            while (path := posixpath.dirname(path)) not in found:
                found.add(path)
        return sorted(found - {""})

    def directories(self, pattern: str, matches: Callable[[str, str], bool] = path_match) -> list[str]:
        """Hidden folders are never listed."""
        candidates = _starting_with(self.folders, literal_start(pattern))
        return [path for path in candidates if "/." not in f"/{path}" and matches(pattern, path)]

    def files_by_pathspec(self, pattern: str) -> list[str]:
        """`git ls-files`, the default: `*` crosses slashes, and a folder's name stands for all that it holds."""
        if pattern.startswith(":(glob)"):
            return self.files_by_doublestar(pattern.removeprefix(":(glob)"))
        cleaned = posixpath.normpath(pattern)
        if cleaned == ".":
            return self.files
        wildcard = re.sub(r"\\(.)", r"[\1]", cleaned.replace("[^", "[!")) + "/" * pattern.endswith("/")
        return [
            path
            for path in _starting_with(self.files, literal_start(cleaned))
            if path.startswith(f"{cleaned}/") or fnmatchcase(path, wildcard)
        ]

    def files_by_doublestar(self, pattern: str) -> list[str]:
        pattern = posixpath.normpath(pattern).lstrip("/")
        return [path for path in _starting_with(self.files, literal_start(pattern)) if doublestar_match(pattern, path)]

    def document(self, path: str) -> Node | None:
        """The file's first document. Raises `DecodeError`."""
        if path not in self._documents:
            file = self.tree.read(path)
            bom = "\ufeff" if file.bom else ""
            self._documents[path] = parse_text(file, bom + file.text, -len(bom), file.encoding).root
        return self._documents[path]


def literal_start(pattern: str) -> str:
    return re.split(r"[*?\[{\\]", pattern, maxsplit=1)[0]


def _starting_with(paths: list[str], prefix: str) -> list[str]:
    return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")]
