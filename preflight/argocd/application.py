"""An Application, as it was written or generated."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property

from preflight.documents.nodes import Mapping, Node


@dataclass(frozen=True, eq=False)
class Application:
    node: Mapping
    parent: Application | None = None
    """The Application whose output holds this one, or holds its ApplicationSet."""
    generated_by: Mapping | None = None
    """The ApplicationSet that made it."""
    missing_parameters: str | None = None
    """Why some generator parameters are unknown, and what would supply them. Strings that depend on one hold
    `UNKNOWN`."""
    parameters_from: Node | None = None
    """The list element, file or Secret whose parameters made it."""
    parameter_maps: tuple[Node, ...] = ()
    """All the maps that its parameters were read from, the one that wins first."""
    is_supposed: bool = False
    """Whether it exists only if one of the missing parameters has the value that an entry of a merge names."""

    @cached_property
    def json(self) -> str:
        return json.dumps(self.node.plain())

    @property
    def name(self) -> str:
        return self.node.string_at("metadata", "name")

    @property
    def namespace(self) -> str | None:
        return self.node.string_at("metadata", "namespace") or None

    @cached_property
    def why_not_rendered(self) -> str | None:
        """One that is supposed stands beside one that is unchecked, and so needs only what the repo-server is given."""
        if not self.is_supposed:
            return self.missing_parameters
        namespace = self.node.string_at("spec", "destination", "namespace")
        given = [self.name, namespace, *(it.plain() for it in self.sources)]
        return self.missing_parameters if UNKNOWN in repr(given) else None

    @property
    def root(self) -> Application:
        """The topmost Application above it, or itself."""
        return self.parent.root if self.parent else self

    def instance_name(self, argocd_namespace: str | None) -> str:
        """What the repo-server calls it. Unless it is given, Argo CD's own namespace is that of a committed root."""
        root = self.root
        home = argocd_namespace or (None if root.node.file.origin else root.namespace)
        return f"{self.namespace}_{self.name}" if home and self.namespace not in (None, home) else self.name

    @property
    def is_hydrated(self) -> bool:
        return bool(self.node.entries_at("spec", "sourceHydrator"))

    @property
    def sources(self) -> list[Node]:
        """With a source hydrator, the dry source: what is synced is generated from it."""
        if isinstance(dry := self.node.get("spec", "sourceHydrator", "drySource"), Mapping):
            return [dry]
        single = self.node.get("spec", "source")
        return self.node.items_at("spec", "sources") or ([single] if isinstance(single, Mapping) else [])

    @property
    def has_multiple_sources(self) -> bool:
        """True for a `sources` list of one, too."""
        return bool(self.node.items_at("spec", "sources")) and not self.is_hydrated


def is_argocd_kind(node: Node, kind: str) -> bool:
    """Other projects have an Application too, in other API groups. A kind in the wrong case is meant as this one."""
    return node.string_at("kind").lower() == kind.lower() and node.string_at("apiVersion").startswith("argoproj.io/")


UNKNOWN = "<unknown>"
