"""Judges the render or the sync that fails now on the files of another commit, or of another published version."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from pathlib import Path

from preflight.argocd.controller.tasks import CRD
from preflight.bisect.history.trees import Seen
from preflight.bisect.oracle import Outcome
from preflight.files.touched import Touched
from preflight.files.tree import Tree
from preflight.jobs.bisect.chart import chart_of, render_with
from preflight.jobs.bisect.results import Failing
from preflight.jobs.bisect.sync import SyncTrials
from preflight.jobs.rendering import Rendering
from preflight.jobs.sync.stage import SyncStage
from preflight.model.errors import Gap, PreflightError
from preflight.render.walk.selection import ALL, Selection
from preflight.settings.config import NAME
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, settings_for
from preflight.settings.target import Target
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.snapshot import Snapshot

_FAILS = "fails"


class Past:
    """`target` and `settings` are the present ones."""

    def __init__(
        self, failing: Failing, target: Target, settings: Settings, options: Options, stage: SyncStage
    ) -> None:
        self._failing, self._target, self._settings, self._options = failing, target, settings, options
        self._stage = stage

    def judge(self, root: Path, path: str) -> Seen | None:
        """`root` holds the other files, and `path` is the bisected one among them."""
        target = self._target._replace(files=Tree(root, writable=True))
        inside = [(app, self._target.path_inside(Path(app))) for app in self._options.apps]
        if not root.is_dir() or not all(target.files.is_file(found) for _, found in inside if found):
            return None
        apps = tuple(str(root / found) if found else app for app, found in inside)
        read = [NAME, *(found for _, found in inside if found)]
        try:
            settings = settings_for(target, self._options._replace(apps=apps))
            rendered = self._rendered(target, settings._replace(runtime=self._settings.runtime), path)
        except PreflightError:
            return Seen(Outcome.UNDECIDED, read)
        if rendered is None:
            return None
        rendering, snapshot = rendered
        found = [one for key, one in snapshot.applications.items() if self._is_it(key.name, key.is_chart)]
        found.sort(key=lambda one: one.key.environment != self._failing.key.environment)
        if not found:
            hiding = [one for one in snapshot.applications.values() if one.failure or one.gap]
            inputs = [path for one in hiding for path in _inputs(one, snapshot)]
            return Seen(Outcome.UNDECIDED, [*read, *inputs]) if hiding or snapshot.errors else None
        return Seen(self._outcome(found[0], rendering, snapshot), [*read, *_inputs(found[0], snapshot)])

    def _is_it(self, name: str, is_chart: bool) -> bool:
        return is_chart or name == self._failing.key.name

    def _rendered(self, target: Target, settings: Settings, path: str) -> tuple[Rendering, Snapshot] | None:
        if not self._failing.key.is_chart:
            rendering = Rendering(target, settings)
            only = Selection(Touched([], []), lambda request: self._is_it(request.key.name, False))
            # The CRDs that a sync needs may come from other Applications.
            return rendering, rendering.snapshot(ALL if self._failing.at_sync else only)
        chart = chart_of(target.files, path)
        is_there = chart and (target.files.is_file(path) or path == posixpath.join(chart.folder, "values.yaml"))
        return render_with(target, settings, chart, path) if chart and is_there else None

    def _outcome(self, rendered: RenderedApplication, rendering: Rendering, snapshot: Snapshot) -> Outcome | str:
        if rendered.failure:
            return Outcome.UNDECIDED if self._failing.at_sync else _FAILS
        if rendered.gap:
            return Outcome.UNDECIDED
        failure = (
            SyncTrials(snapshot, rendering, self._stage.servers).failure(rendered) if self._failing.at_sync else None
        )
        return Outcome.UNDECIDED if isinstance(failure, Gap) else _FAILS if failure else Outcome.PASSES


def _inputs(rendered: RenderedApplication, snapshot: Snapshot) -> Iterator[str]:
    """Also those of what makes the Application, and of what gives it CRDs."""
    definers = [one for one in snapshot.applications.values() if any(it.key[:2] == CRD for it in one.resources)]
    for one in (rendered, *definers):
        yield from one.inputs
    if maker := rendered.key.parent and snapshot.sets.get(rendered.key.parent):
        yield from maker.inputs
    if rendered.parent:
        yield from _inputs(rendered.parent, snapshot)
