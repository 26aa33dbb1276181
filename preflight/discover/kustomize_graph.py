"""Which kustomizations of a tree reach which of its files, read without running Kustomize."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from preflight.argocd.repo_server.kustomize_references import Role, is_remote, references, text_of
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.documents.stream import readable_documents
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError

_RENAMES = re.compile(r"name(?:Prefix|Suffix)|allowNameChange|/metadata/name\b|- *metadata\.name\b")
_graphs: WeakKeyDictionary[Tree, KustomizeGraph] = WeakKeyDictionary()


class KustomizeGraph:
    def __init__(self, tree: Tree) -> None:
        self.users: dict[str, set[str]] = {}
        """For a file or folder, the folders of the kustomizations that name it."""
        self.resources: set[str] = set()
        self.changing: set[str] = set()
        """The kustomizations that may change an Application."""
        self.renaming: set[str] = set()
        """Those that may change its name."""
        self.doubtful: set[str] = set()
        """Those that list what the tree lacks."""
        for path in tree.files:
            if posixpath.basename(path) in KUSTOMIZATION_NAMES:
                try:
                    self._add(tree, path)
                except PreflightError:
                    # A source that reads this file reports it.
                    continue

    @classmethod
    def of(cls, tree: Tree) -> KustomizeGraph:
        if tree not in _graphs:
            _graphs[tree] = cls(tree)
        return _graphs[tree]

    def is_fragment(self, path: str) -> bool:
        """A patch looks like an Application, and is none."""
        return path in self.users and path not in self.resources

    def above(self, path: str) -> set[str]:
        found, pending = set[str](), [path]
        while pending:
            new = self.users.get(pending.pop(), set()) - found
            found |= new
            pending += new
        return found

    def tops(self, path: str) -> Iterator[str]:
        return (folder for folder in sorted(self.above(path)) if folder not in self.users)

    def _add(self, tree: Tree, path: str) -> None:
        folder, file = posixpath.dirname(path), tree.read(path)
        for kustomization in readable_documents(file)[:1]:
            changes = any(text_of(kustomization, name) for name in ("namePrefix", "nameSuffix", "components", "vars"))
            texts = [file.text]
            for _, role, target in references(kustomization):
                named = joined(folder, target)
                self.users.setdefault(named, set()).add(folder)
                if role is Role.BASE:
                    self.resources.add(named)
                    if not (is_remote(target) or tree.is_file(named) or tree.is_folder(named)):
                        self.doubtful.add(folder)
                elif tree.is_file(named):
                    texts.append(tree.read(named).text)
            if changes or any("Application" in text or "argoproj.io" in text for text in texts):
                self.changing.add(folder)
            if any(map(_RENAMES.search, texts)):
                self.renaming.add(folder)
