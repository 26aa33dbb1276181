"""Leads from a field of a rendered object, or of an Application, to the line that the user typed."""

from __future__ import annotations

import re
import threading
from collections.abc import Mapping
from typing import NamedTuple

from preflight.analysis.subject import Subject
from preflight.analysis.tracing.clues import Clue, clues_to, written_in
from preflight.analysis.tracing.field import Field
from preflight.analysis.tracing.helm import HelmTracer
from preflight.analysis.tracing.kustomize import KustomizeTracer
from preflight.analysis.tracing.sources import Lead, SourceTracer, Touched, nearest_key
from preflight.argocd.application import Application
from preflight.documents.nodes import KeyPath, Node
from preflight.model.errors import PreflightError
from preflight.model.files import Location
from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedApplication, RenderedSource, Request, SourceType
from preflight.snapshot.resources import Resource
from preflight.snapshot.snapshot import Prober

_REMEMBERED_SOURCES = 4
_MOST_RELATED = 6


class Trace(NamedTuple):
    location: Location
    related: tuple[Location, ...] = ()
    setting: str = ""
    """The path of the Helm value or parameter at `location`, if it is one."""

    def place(self, finding: Finding) -> Finding:
        related = _each_line_once([self.location, *self.related, *finding.related])[1:]
        return finding._replace(location=self.location, other_lines=(), related=tuple(related))


class _Idle:
    """A prober that renders nothing."""

    def render(
        self,
        request: Request,
        application: Application | None = None,
        edits: Mapping[str, bytes] | None = None,
        *,
        fresh: bool = False,
    ) -> RenderedApplication:
        return RenderedApplication(**vars(request.as_request()))


class Tracer:
    """Safe to share between threads. With no prober it renders nothing, and goes by equal text alone."""

    def __init__(self, prober: Prober | None) -> None:
        self._prober = prober or _Idle()
        self._tracers: list[SourceTracer] = []
        self._lock = threading.Lock()

    def field(self, rendered: RenderedApplication, resource: Resource, path: KeyPath, *, key: bool = False) -> Trace:
        """`key` asks why the key or the item is there at all, and not why it has its value."""
        return _trace(self._leads(rendered, resource, path, key))

    def declared(self, rendered: RenderedApplication, path: KeyPath, *, key: bool = False) -> Trace:
        """For a field of the Application itself."""
        node = rendered.application.node
        own = Lead(_nearest(node, path, key).location("declared here"), declared_at=path, is_key=key)
        return _trace(self._lifted(rendered, [own]))

    def causes(
        self, rendered: RenderedApplication, resource: Resource, path: KeyPath, among: Touched
    ) -> Location | None:
        """Of the lines for which `among` is true, the one that the field depends on."""
        tracer, field = self._open(rendered, resource, path, key=False)
        if lead := tracer.touched_lead(field, among):
            lifted = self._lifted(rendered, [lead])
            return next((one.location for one in lifted if among(one.location)), lead.location)._replace(label="")
        leads = self._leads(rendered, resource, path, key=False)
        return next((one.location._replace(label="") for one in leads if one.feeds and among(one.location)), None)

    def _leads(self, rendered: RenderedApplication, resource: Resource, path: KeyPath, key: bool) -> list[Lead]:
        tracer, field = self._open(rendered, resource, path, key)
        try:
            leads = tracer.leads(field)
        except PreflightError:
            # The output is decoded again, which the machine may fail to do.
            leads = [tracer.source_lead()]
        return self._lifted(rendered, leads)

    def _open(
        self, rendered: RenderedApplication, resource: Resource, path: KeyPath, key: bool
    ) -> tuple[SourceTracer, Field]:
        tracer = self._tracer(rendered, rendered.sources[resource.source])
        return tracer, Field(tracer.bodies, resource.position, path, key).settled()

    def _tracer(self, rendered: RenderedApplication, source: RenderedSource) -> SourceTracer:
        with self._lock:
            tracer = next((one for one in self._tracers if one.source is source), None)
            tracer = tracer or _new_tracer(Subject.of(rendered, self._prober), source)
            self._tracers = [tracer, *(one for one in self._tracers if one is not tracer)][:_REMEMBERED_SOURCES]
            return tracer

    def _lifted(self, rendered: RenderedApplication, leads: list[Lead]) -> list[Lead]:
        """Where the best lead is in an Application that something made, the trail goes on in what made it."""
        best, application = leads[0], rendered.application
        if best.declared_at is None:
            return leads
        holder, path, is_key = application.node, best.declared_at, best.is_key
        if application.generated_by:
            holder, path = application.generated_by, ("spec", "template", *path)
            if clues := _parameters_behind(application, best):
                leads = [*(Lead(clue.location("made of this parameter"), best.setting) for clue in clues), *leads]
                root, inner, _ = clues[0].written
                places = (at for at, node in holder.walk() if (node.file, node.start) == (root.file, root.start))
                if not (element := max(places, key=len, default=None)):
                    return leads
                path, is_key = (*element, *inner), clues[0].is_key
        parent = rendered.parent
        if not parent or not (resource := _printed_by(parent, holder)):
            return leads
        above = self._leads(parent, resource, path, is_key)
        return [above[0]._replace(setting=above[0].setting or best.setting), *above[1:], *leads[1:]]


def _new_tracer(subject: Subject, source: RenderedSource) -> SourceTracer:
    if helm := subject.helm_of(source):
        return HelmTracer(helm)
    return (KustomizeTracer if source.type is SourceType.KUSTOMIZE else SourceTracer)(subject, source)


def _parameters_behind(application: Application, lead: Lead) -> list[Clue]:
    """The generator's parameters that the template names on that line, and that are in the result."""
    if "{{" not in lead.location.text:
        return []
    field = Field([application.node.plain()], 0, lead.declared_at or (), lead.is_key).settled()
    words = set(re.findall(r"[\w-]+", lead.location.text[lead.location.text.index("{{") :]))
    clues = clues_to(field, (written for root in application.parameter_maps for written in written_in(root)))
    return sorted((clue for clue in clues if words.intersection(clue.written.path)), key=lambda clue: not clue.is_whole)


def _nearest(root: Node, path: KeyPath, is_key: bool) -> Node:
    if not is_key and (node := root.get(*path)) and not any(node.children()):
        return node
    return nearest_key(root, path)


def _printed_by(parent: RenderedApplication, item: Node) -> Resource | None:
    """Of several with one name, Argo CD applies the last."""
    kind, name, namespace = item.string_at("kind"), *(item.string_at("metadata", key) for key in ("name", "namespace"))
    named = [resource for resource in parent.resources if (resource.key.kind, resource.key.name) == (kind, name)]
    return next((resource for resource in reversed(named) if namespace in ("", resource.key.namespace)), None)


def _trace(leads: list[Lead]) -> Trace:
    first, *related = _each_line_once([lead.location for lead in leads])
    return Trace(first._replace(label=""), tuple(related[:_MOST_RELATED]), leads[0].setting)


def _each_line_once(locations: list[Location]) -> list[Location]:
    found: dict[tuple[str, int], Location] = {}
    for location in locations:
        found.setdefault((location.path, location.line), location)
    return list(found.values())
