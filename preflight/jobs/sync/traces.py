"""Keeps the way from a field to its line between runs, since finding it takes trial renders."""

from __future__ import annotations

from collections.abc import Callable

from preflight.analysis.tracing.tracer import Trace, Tracer
from preflight.documents.nodes import KeyPath
from preflight.jobs.check.stored_findings import remembered
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.resources import Resource
from preflight.snapshot.snapshot import Prober


class RememberingTracer(Tracer):
    def __init__(self, prober: Prober | None) -> None:
        super().__init__(prober)
        self._renders = prober is not None

    def field(self, rendered: RenderedApplication, resource: Resource, path: KeyPath, *, key: bool = False) -> Trace:
        trace = super().field
        about = resource.source, resource.position, path, key
        return self._remembered(rendered, about, lambda: trace(rendered, resource, path, key=key))

    def declared(self, rendered: RenderedApplication, path: KeyPath, *, key: bool = False) -> Trace:
        trace = super().declared
        return self._remembered(rendered, (path, key), lambda: trace(rendered, path, key=key))

    def _remembered(self, rendered: RenderedApplication, about: object, trace: Callable[[], Trace]) -> Trace:
        key = "trace", rendered.digest, rendered.placed_by, repr((rendered.key, about, self._renders))
        return Trace(*remembered(rendered.tree, key, lambda: (*trace(),)))
