"""What a walk has met and not yet rendered. This is where Applications get their keys."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from preflight.argocd.application import Application
from preflight.discover.roots import is_application_set
from preflight.documents.nodes import Mapping
from preflight.files.tree import Tree
from preflight.model import limits
from preflight.model.errors import PreflightError, Unread
from preflight.model.keys import AppKey
from preflight.render.walk.cluster_secrets import Family, reads_clusters
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.environment import Environment
from preflight.snapshot.expansions import Expansion
from preflight.system import cache


class Origin(NamedTuple):
    """Where some Applications and ApplicationSets were met."""

    environment: Environment
    family: Family | None = None
    """None for a committed object, which starts a family of its own."""
    parent: RenderedApplication | None = None
    placed_by: str | None = ""
    maker: AppKey | None = None


class Pending:
    """A cycle ends where an Application comes round again unchanged, or else at the limits."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.applications: list[Request] = []
        self.sets: list[tuple[Expansion, Origin]] = []
        self.families: dict[AppKey, Family] = {}
        self.errors: dict[str, Unread] = {}
        self._seen: set[tuple[str, str]] = set()
        self._alike: Counter[AppKey] = Counter()

    def add(self, nodes: Iterable[Mapping], origin: Origin) -> None:
        parent = origin.parent.application if origin.parent else None
        for node in nodes:
            if not is_application_set(node):
                self.add_application(Application(node, parent), origin)
            elif self.admits(node, origin):
                self.sets.append((self.expansion(node, origin), origin))

    def add_application(self, application: Application, origin: Origin) -> None:
        if self.admits(application.node, origin):
            self.applications.append(self.request(application, origin))

    def request(self, application: Application, origin: Origin) -> Request:
        written = application.generated_by or application.node
        key = self._key(application.node, written, origin, "Application")
        placed_by = None if origin.placed_by is None else cache.key(origin.placed_by, _places(application))
        return Request(key, application, origin.environment, self.tree, origin.parent, placed_by)

    def expansion(self, node: Mapping, origin: Origin) -> Expansion:
        parent = origin.parent.application if origin.parent else None
        return Expansion(self._key(node, node, origin, "ApplicationSet"), node, parent, origin.environment)

    def admits(self, node: Mapping, origin: Origin) -> bool:
        parts = [node.get("apiVersion"), node.get("kind"), node.get("metadata", "name"), node.get("spec")]
        place = None if node.string_at("metadata", "name") else (node.file.path, node.start)
        # The same set makes other Applications beside other cluster Secrets.
        family = origin.family if is_application_set(node) and reads_clusters(node) else None
        content = [origin.environment.name, place, family, *(part and part.plain() for part in parts)]
        digest = cache.key(json.dumps(content, sort_keys=True))
        identity = (digest, _namespace(node, origin))
        # A root that names no namespace may have been applied to any.
        if identity in self._seen or ((digest, "") in self._seen and origin.maker):
            return False
        if len(self._seen) >= limits.APPLICATIONS:
            error = f"more Applications than the limit of {limits.APPLICATIONS}; the rest are not checked"
        elif _depth(origin.parent) >= limits.APPLICATION_DEPTH:
            error = (
                f"{node.location().path}: Applications are nested deeper than the limit of {limits.APPLICATION_DEPTH}"
            )
        else:
            self._seen.add(identity)
            return True
        self.errors[error] = Unread("", PreflightError(error))
        return False

    def _key(self, node: Mapping, written: Mapping, origin: Origin, kind: str) -> AppKey:
        if written.file.origin and origin.maker:
            declared_in = origin.maker.declared_in
        elif origin.family and origin.family.is_overlay and not origin.maker:
            declared_in = self.tree.shown(origin.family.path)
        else:
            declared_in = written.location().path
        name = node.string_at("metadata", "name")
        first = AppKey(origin.environment.name, _namespace(node, origin), name, declared_in, origin.maker, 0, kind)
        key = first._replace(occurrence=self._alike[first])
        self._alike[first] += 1
        self.families[key] = origin.family or Family(self.tree.path_of(written.file) or declared_in)
        return key


def _namespace(node: Mapping, origin: Origin) -> str:
    if origin.maker and origin.maker.kind == "ApplicationSet":
        return origin.maker.namespace or node.string_at("metadata", "namespace")
    deployed_to = origin.parent.application.node.string_at("spec", "destination", "namespace") if origin.parent else ""
    return node.string_at("metadata", "namespace") or deployed_to


def _places(application: Application) -> str:
    """A generated Application is made of nodes from the template and from the files of its parameters."""
    nodes = [application.node, *filter(None, [application.node.get("spec"), application.parameters_from])]
    if application.generated_by:
        nodes += [application.generated_by, *(node for _, node in application.node.walk())]
    return repr([(node.file.digest, node.start) for node in nodes])


def _depth(request: Request | None) -> int:
    return 1 + _depth(request.parent) if request else 0
