"""All that Argo CD would make of one revision of a repository."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from preflight.argocd.application import Application
from preflight.argocd.failures import Failure
from preflight.files.tree import Tree
from preflight.model.errors import Unread
from preflight.model.keys import AppKey
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.environment import Environment

if TYPE_CHECKING:
    from preflight.snapshot.expansions import Expansion


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The mappings are in the order in which the walk met their entries."""

    tree: Tree
    environments: tuple[Environment, ...]
    """Of what is `implied`, only what the walk started from."""
    declared: Mapping[AppKey, Request] = field(default_factory=dict)
    """Every Application that was met, rendered or not."""
    applications: Mapping[AppKey, RenderedApplication] = field(default_factory=dict)
    sets: Mapping[AppKey, Expansion] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    errors: tuple[Unread, ...] = ()
    no_roots: Mapping[str, str] = field(default_factory=dict)
    """The charts that looked like roots and are none, each with why. That is empty if it makes no Application."""
    unbuilt: Mapping[str, Failure] = field(default_factory=dict)
    """The kustomizations of root Applications that Kustomize cannot build, by their folders."""

    @cached_property
    def left_out(self) -> Mapping[AppKey, Request]:
        """They exist, and nobody asked for their output. They are never deleted ones."""
        return {key: request for key, request in self.declared.items() if key not in self.applications}


class Prober(Protocol):
    """The one way for a rule to learn what would happen if something were otherwise."""

    def render(
        self,
        request: Request,
        application: Application | None = None,
        edits: Mapping[str, bytes] | None = None,
        *,
        fresh: bool = False,
    ) -> RenderedApplication:
        """Render again, as another `application`, or with other content for some files, keyed by their shown path.

        `fresh` asks for a second run of Helm on the same input, which shows what is random.
        """
