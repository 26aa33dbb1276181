"""What expanding an ApplicationSet needs, and what it finds out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from preflight.argocd.api.schema import SchemaProblem
from preflight.argocd.application import Application
from preflight.argocd.applicationsets.observations import Observations
from preflight.documents.nodes import Mapping, Node
from preflight.files.tree import Tree
from preflight.render.tools import Tools
from preflight.snapshot.applications import Failure
from preflight.snapshot.environment import RenderSettings


@dataclass(frozen=True)
class GeneratorContext:
    settings: RenderSettings
    tools: Tools
    """Its Helm evaluates Go templates."""
    cluster_secrets: Sequence[Node]
    """The cluster Secrets found in the repository so far; `settings.cluster_secrets` are added to them."""
    tree_for: Callable[[str, str], Tree]
    """The files of a repository URL at a revision. May raise `Unchecked`."""


@dataclass
class Expansion:
    node: Mapping
    """The ApplicationSet."""
    parent: Application | None
    settings: RenderSettings
    applications: list[Application] = field(default_factory=list)
    problems: list[SchemaProblem] = field(default_factory=list)
    """What the API server refuses or drops."""
    error: Failure | None = None
    """Why nothing is generated. Unless the API server refuses the set, its `node` is the parameters' origin."""
    unchecked: str | None = None
    """Why `applications` may not be all of them, and what would supply the rest."""
    observations: Observations = field(default_factory=Observations)

    @property
    def name(self) -> str:
        return self.node.string_at("metadata", "name")

    @property
    def inputs(self) -> set[str]:
        """The files and folders that its git generators depend on; "" is the whole tree."""
        return self.observations.inputs
