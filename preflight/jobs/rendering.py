"""One target's Applications, rendered as far as a job asks."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from preflight.discover import search
from preflight.model.errors import PreflightError
from preflight.render.walk.selection import ALL, Selection
from preflight.settings.resolved import Settings
from preflight.settings.target import Target
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.snapshot import Prober, Snapshot

if TYPE_CHECKING:
    from preflight.render.walk.walk import Walk
    from preflight.render.workspace import Workspace

OnRendered = Callable[[RenderedApplication, Prober], object]


class Rendering:
    """A repository with no Application never loads the renderers. `beside` is another side of the same job."""

    def __init__(
        self, target: Target, settings: Settings, on_rendered: OnRendered | None = None, beside: Rendering | None = None
    ) -> None:
        if target.tree is None:
            raise PreflightError("Applications are rendered from a folder, not from standard input")
        self.tree, self.settings = target.tree, settings
        self.workspace: Workspace | None = beside.workspace if beside else None
        has_roots = any(environment.roots for environment in settings.environments)
        is_needed = has_roots or (settings.environments and search.application_files(self.tree, settings.is_excluded))
        self._walk = self._start(on_rendered) if is_needed else None

    @property
    def prober(self) -> Prober:
        assert self._walk, "only an Application can be rendered again"
        return self._walk.prober

    def snapshot(self, selection: Selection = ALL) -> Snapshot:
        """Holds what `selection` takes, and all that earlier calls rendered."""
        return self._walk.snapshot(selection) if self._walk else Snapshot(self.tree, self.settings.environments)

    def is_local(self, request: Request) -> bool:
        """Whether every source of an Application is in the checked tree."""
        assert self._walk
        return all(map(self._walk.prober.planner.repositories.is_local, request.application.sources))

    def _start(self, on_rendered: OnRendered | None) -> Walk:
        from preflight.render.walk.walk import Walk
        from preflight.render.workspace import Workspace

        settings = self.settings
        self.workspace = self.workspace or Workspace(settings.runtime)
        renderer = self.workspace.renderer(self.tree, settings.identity)
        return Walk(
            renderer,
            settings.environments,
            settings.is_excluded,
            lambda rendered: on_rendered and on_rendered(rendered, renderer),
            is_scoped=not settings.names_roots,
        )
