"""What a walk has found, and what it has still to render."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from preflight.argocd.application import Application
from preflight.discover.roots import is_application_set
from preflight.documents.nodes import Mapping
from preflight.model import limits
from preflight.render.answers import Answers
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.expansions import Expansion
from preflight.system import cache


@dataclass
class Estate:
    applications: list[RenderedApplication] = field(default_factory=list)
    application_sets: list[Expansion] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    found: list[Application] = field(default_factory=list)
    """All of them in order, also those that are not rendered because the change cannot affect them."""
    answers: Answers = field(default_factory=Answers)


class Pending:
    """A cycle ends where an Application comes round again unchanged, or else at the limits."""

    def __init__(self) -> None:
        self.applications: list[Application] = []
        self.sets: list[tuple[Mapping, Application | None]] = []
        self.errors: dict[str, None] = {}
        self._seen: set[str] = set()

    def add(self, nodes: Iterable[Mapping], parent: Application | None) -> None:
        for node in nodes:
            if not is_application_set(node):
                self.add_application(Application(node, parent))
            elif self.admits(node, parent):
                self.sets.append((node, parent))

    def add_application(self, application: Application) -> None:
        if self.admits(application.node, application.parent):
            self.applications.append(application)

    def admits(self, node: Mapping, parent: Application | None) -> bool:
        parts = [node.get("apiVersion"), node.get("kind"), node.get("metadata", "name"), node.get("spec")]
        place = None if node.string_at("metadata", "name") else (node.file.path, node.start)
        identity = cache.key(json.dumps([place, *(part and part.plain() for part in parts)], sort_keys=True))
        if identity in self._seen:
            return False
        if len(self._seen) >= limits.APPLICATIONS:
            error = f"more Applications than the limit of {limits.APPLICATIONS}; the rest are not checked"
        elif _depth(parent) >= limits.APPLICATION_DEPTH:
            error = (
                f"{node.location().path}: Applications are nested deeper than the limit of {limits.APPLICATION_DEPTH}"
            )
        else:
            self._seen.add(identity)
            return True
        self.errors[error] = None
        return False


def _depth(application: Application | None) -> int:
    return 1 + _depth(application.parent) if application else 0
