"""Which Applications to render."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from preflight.argocd.application import Application
from preflight.documents.nodes import Node
from preflight.files.touched import Touched
from preflight.files.tree import Tree
from preflight.snapshot.applications import Request


class Reads(NamedTuple):
    """What an Application depends on, as far as is known before its tools run."""

    paths: Collection[str]
    has_listing: bool = False


class Selection(NamedTuple):
    """By default, all of them. One that may make other Applications is always rendered, to find those."""

    touched: Touched | None = None
    """Only those that read one of these paths."""
    also: Callable[[Request], bool] = lambda request: False
    """Those that are wanted whatever they read."""

    def takes(self, request: Request, reads: Reads) -> bool:
        if self.touched is None or self.also(request):
            return True
        return self.touched.meets(reads.paths) or (self.touched.is_reshaped and reads.has_listing)


ALL = Selection()


class Scope:
    """The folder that the user named. It concerns what is written in it, what that makes, and what reads from it."""

    def __init__(self, tree: Tree) -> None:
        self._folder, self._touched = tree.root / tree.scope, Touched([tree.scope], [tree])

    def holds(self, node: Node, parent: Application | None) -> bool:
        local = None if parent and node.file.origin else node.location().file.local
        if local is not None and local.is_relative_to(self._folder):
            return True
        return parent is not None and self.starts(parent)

    def starts(self, application: Application) -> bool:
        return self.holds(application.generated_by or application.node, application.parent)

    def is_read_by(self, paths: Collection[str]) -> bool:
        return self._touched.meets(paths)
