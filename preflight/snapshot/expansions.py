"""What expanding one ApplicationSet found out."""

from __future__ import annotations

from dataclasses import dataclass, field

from preflight.argocd.api.schema import SchemaProblem
from preflight.argocd.application import Application
from preflight.argocd.applicationsets.observations import Observations
from preflight.argocd.failures import Failure
from preflight.documents.nodes import Mapping
from preflight.model.errors import Gap
from preflight.model.keys import AppKey
from preflight.model.results import Status
from preflight.snapshot.environment import Environment


@dataclass(frozen=True, eq=False)
class Expansion:
    key: AppKey
    node: Mapping
    """The ApplicationSet."""
    parent: Application | None
    environment: Environment
    applications: tuple[Application, ...] = ()
    problems: tuple[SchemaProblem, ...] = ()
    """What the API server refuses or drops."""
    failure: Failure | None = None
    """Why nothing is generated. Unless the API server refuses the set, its `node` is the parameters' origin."""
    gap: Gap | None = None
    """Why `applications` may not be all of them, and what would supply the rest."""
    observations: Observations = field(default_factory=Observations)

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def status(self) -> Status:
        return Status.FAILS if self.failure else Status.UNCHECKED if self.gap else Status.OK

    @property
    def inputs(self) -> frozenset[str]:
        """The files and folders that its git generators depend on; "" is the whole tree."""
        return frozenset(self.observations.inputs)
