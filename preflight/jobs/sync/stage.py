"""The way in to the sync. A check with no Application, or with `--stage render`, loads nothing more of it."""

from __future__ import annotations

import contextlib
import threading
from typing import TYPE_CHECKING

from preflight.settings.resolved import Settings

if TYPE_CHECKING:
    from preflight.jobs.change.sides import Sides
    from preflight.jobs.rendering import Rendering
    from preflight.jobs.sync.revision import Synced
    from preflight.model.keys import AppKey
    from preflight.snapshot.applications import RenderedApplication
    from preflight.snapshot.snapshot import Snapshot
    from preflight.sync.servers import Servers


class SyncStage(contextlib.ExitStack):
    """Use it in a `with` block, at whose end no server is left."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings, self._lock = settings, threading.Lock()
        self._servers: Servers | None = None
        self._first_outputs: dict[AppKey, int] = {}

    @property
    def servers(self) -> Servers:
        from preflight.programs.choice import Programs
        from preflight.sync.servers import Servers

        with self._lock:
            runtime = self._settings.runtime
            self._servers = self._servers or self.enter_context(Servers(Programs(runtime.programs, runtime.network)))
            return self._servers

    def expect(self, rendered: RenderedApplication) -> None:
        """Call it as each Application is rendered, so that the server can start meanwhile."""
        if self._settings.syncs:
            self.servers.expect(rendered)

    def expect_if_changed(self, rendered: RenderedApplication) -> None:
        """Likewise for the two sides of a change. Nothing is asked about objects that are the same on both."""
        output = hash(tuple(resource.json for resource in rendered.resources))
        if self._first_outputs.setdefault(rendered.key, output) != output:
            self.expect(rendered)

    def of_whole(self, snapshot: Snapshot, rendering: Rendering) -> Synced | None:
        """Every object is taken to be new."""
        if not (self._settings.syncs and (snapshot.applications or snapshot.sets)):
            return None
        from preflight.jobs.sync.revision import Revision, sync_whole

        return sync_whole(self.servers, Revision(snapshot, rendering.settings, rendering.prober))

    def of_change(self, sides: Sides) -> tuple[Synced, Synced] | tuple[None, None]:
        """Of the base and of the head. It may render more of both."""
        if not (self._settings.syncs and (sides.after.declared or sides.after.sets)):
            return None, None
        from preflight.jobs.check.charts import as_upgrades
        from preflight.jobs.sync.context import render_context
        from preflight.jobs.sync.revision import Revision, sync_change

        render_context(sides)
        before = Revision(sides.before, sides.base.settings, sides.base.prober if sides.before.declared else None)
        after = Revision(sides.after, sides.head.settings, sides.head.prober, before, sides.later_keys)
        then, now = sync_change(self.servers, before, after, sides.later_keys)
        return then, now._replace(findings=list(as_upgrades(now.findings, sides.changes)))
