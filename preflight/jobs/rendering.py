"""One target's Applications, rendered as far as a job asks."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

from preflight.discover import search
from preflight.discover.charts import chart_folders
from preflight.files.touched import Touched
from preflight.model.errors import PreflightError
from preflight.model.keys import AppKey
from preflight.render.walk.selection import ALL, Selection
from preflight.settings.resolved import Settings
from preflight.settings.target import Target
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.environment import Environment, RootChart
from preflight.snapshot.snapshot import Prober, Snapshot

if TYPE_CHECKING:
    from preflight.render.renderer import Renderer
    from preflight.render.walk.starts import Starts
    from preflight.render.walk.walk import Walk
    from preflight.render.workspace import Workspace

OnRendered = Callable[[RenderedApplication, Prober], object]


class Rendering:
    """A repository with nothing to render never loads the renderers. `beside` is another side of the same job."""

    def __init__(
        self, target: Target, settings: Settings, on_rendered: OnRendered | None = None, beside: Rendering | None = None
    ) -> None:
        if target.tree is None:
            raise PreflightError("Applications are rendered from a folder, not from standard input")
        self.tree, self.settings, self._on_rendered, self._beside = target.tree, settings, on_rendered, beside
        self.workspace: Workspace | None = beside.workspace if beside else None
        self._charts: dict[AppKey, RenderedApplication] = {}
        self._chart_notices: list[str] = []
        self._later: Rendering | None = beside if target.old_names is not None else None
        self._earlier: Rendering | None = None
        if self._later:
            self._later._earlier = self
        has_roots = any(environment.root_files for environment in settings.environments)
        sign = search.Sign.APPLICATION | search.Sign.IN_VALUES
        is_needed = has_roots or (settings.environments and search.files_with(self.tree, sign, settings.is_excluded))
        self._walk = self._start() if is_needed else None

    @cached_property
    def prober(self) -> Renderer:
        from preflight.render.workspace import Workspace

        self.workspace = self.workspace or (self._beside and self._beside.workspace) or Workspace(self.settings.runtime)
        if self._beside and not self._beside.workspace:
            self._beside.workspace = self.workspace
        return self.workspace.renderer(self.tree, self.settings.identity)

    def snapshot(self, selection: Selection = ALL) -> Snapshot:
        """Holds what `selection` takes, all that earlier calls rendered, and the charts that were added."""
        found = self._walk.snapshot(selection) if self._walk else Snapshot(self.tree, self.settings.environments)
        return self._with_charts(found)

    def is_local(self, request: Request) -> bool:
        """Whether every source of an Application is in the checked tree."""
        return all(map(self.prober.planner.repositories.is_local, request.application.sources))

    def reached_charts(self, snapshot: Snapshot) -> set[str]:
        if not self._chart_folders or not (snapshot.declared or snapshot.sets):
            return set()
        from preflight.render.charts.unreached import reached_charts

        return reached_charts(snapshot, self.prober, self._chart_folders)

    def add_charts(
        self,
        snapshot: Snapshot,
        reached: Collection[str],
        touched: Touched | None = None,
        rendered_before: Callable[[Request], bool] = lambda request: False,
    ) -> Snapshot:
        """Renders the charts that are not `reached`, or those of them that are `touched`. To be called once."""
        tree, settings = self.tree, self.settings
        if not (folders := [folder for folder in self._chart_folders if folder not in reached]):
            return snapshot
        from preflight.render.charts.unreached import choose, render_charts

        concerns = list(filter(None, [touched, Touched([tree.scope], [tree]) if tree.scope else None]))
        requests, self._chart_notices = choose(tree, settings.default, folders, concerns, settings.is_excluded)
        if requests:
            self._charts = {one.key: one for one in render_charts(self.prober, requests, self._tell, rendered_before)}
            self._chart_notices += [*self.prober.planner.tools.notices, *self.prober.planner.tools.programs.notices]
        return self._with_charts(snapshot)

    @cached_property
    def _chart_folders(self) -> list[str]:
        return [] if self.settings.is_partial else chart_folders(self.tree, self.settings.is_excluded)

    def _with_charts(self, snapshot: Snapshot) -> Snapshot:
        if not self._charts and not self._chart_notices:
            return snapshot
        return dataclasses.replace(
            snapshot,
            declared=MappingProxyType({**snapshot.declared, **self._charts}),
            applications=MappingProxyType({**snapshot.applications, **self._charts}),
            notices=(*snapshot.notices, *self._chart_notices),
        )

    def _tell(self, rendered: RenderedApplication) -> None:
        if self._on_rendered:
            self._on_rendered(rendered, self.prober)

    def _start(self) -> Walk:
        from preflight.render.walk.starts import OtherSide
        from preflight.render.walk.walk import Walk

        settings, other = self.settings, OtherSide(self._is_a_root_later, self._was_a_sound_root)
        environments, is_scoped = settings.environments, not settings.names_roots
        return Walk(self.prober, environments, settings.is_excluded, self._tell, is_scoped=is_scoped, other_side=other)

    def _is_a_root_later(self, environment: Environment, chart: RootChart) -> bool:
        """As with a config, it is for the head of a change to say which roots there are."""
        later = (one for starts in self._later._starts for one in starts.environments) if self._later else [environment]
        charts = (its for one in later if one.name == environment.name and one.implied for its in one.implied.charts)
        return any(one.name == chart.name for one in charts)

    def _was_a_sound_root(self, environment: Environment, chart: RootChart) -> bool:
        return any(starts.is_sound(environment, chart) for starts in (self._earlier._starts if self._earlier else ()))

    @property
    def _starts(self) -> list[Starts]:
        return self._walk.starts if self._walk else []
