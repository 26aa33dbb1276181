"""The walk itself. It can be taken up again, to render more of what it has met."""

from __future__ import annotations

import dataclasses
import threading
from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from preflight.argocd.application import Application
from preflight.argocd.controller.cluster_secrets import CLUSTER_SECRET_LABEL
from preflight.discover import search
from preflight.discover.placeholders import as_application, named_folders
from preflight.discover.roots import argocd_objects, is_application_set
from preflight.documents.nodes import Mapping
from preflight.files.paths import joined
from preflight.model.errors import GapReason
from preflight.model.keys import AppKey
from preflight.render.charts.unreached import hides_applications
from preflight.render.planner import Planned
from preflight.render.renderer import Renderer
from preflight.render.tools import THREADS
from preflight.render.walk.footprint import Footprints
from preflight.render.walk.pending import Origin, Pending
from preflight.render.walk.selection import ALL, Reads, Scope, Selection
from preflight.render.walk.start_order import start_order
from preflight.render.walk.starts import OtherSide, Start, Starts
from preflight.snapshot.applications import RenderedApplication, Request, SourceType
from preflight.snapshot.environment import Environment, RootChart
from preflight.snapshot.expansions import Expansion
from preflight.snapshot.resources import Resource
from preflight.snapshot.snapshot import Snapshot
from preflight.system import processes

OnRendered = Callable[[RenderedApplication], object]
"""Gets each Application in the thread that rendered it, while its nodes are still at hand."""
# Each holds the nodes of a whole Application, and Python works on one at a time anyway.
_DECODED_AT_ONCE = min(processes.CORES + 2, 8)


class _Visit(NamedTuple):
    reads: Reads
    result: RenderedApplication | None = None
    is_in_scope: bool = True
    leads: Sequence[Mapping] = ()
    """The Applications, ApplicationSets and cluster Secrets that it renders."""


class Walk:
    """With `is_scoped`, only what concerns the tree's scope is kept, and nothing is fetched for the rest."""

    def __init__(
        self,
        renderer: Renderer,
        environments: Sequence[Environment],
        excluded: search.Excluded = lambda path: False,
        on_rendered: OnRendered = lambda result: None,
        *,
        is_scoped: bool = False,
        other_side: OtherSide = OtherSide(),  # noqa: B008
    ) -> None:
        self.prober, self._on_rendered = renderer, on_rendered
        self._planner, self._repositories = renderer.planner, renderer.planner.repositories
        self._tree = self._repositories.tree
        self._scope = Scope(self._tree) if is_scoped and self._tree.scope else None
        self._offline = self._planner._replace(repositories=self._repositories.without_network())
        groups = [environments] if any(one.implied for one in environments) else [[one] for one in environments]
        self.starts = [Starts(renderer, group, excluded, other_side) for group in groups]
        self._starts = {one.name: starts for group, starts in zip(groups, self.starts, strict=True) for one in group}
        self._pending, self._footprints = Pending(self._tree), Footprints(self._repositories)
        self._declared: dict[AppKey, Request] = {}
        self._rendered: dict[AppKey, RenderedApplication] = {}
        self._left_out: dict[AppKey, Reads] = {}
        self._sets: dict[AppKey, Expansion] = {}
        self._with_sets: set[AppKey] = set()
        self._read: set[str] = set()
        self._decoding = threading.Semaphore(_DECODED_AT_ONCE)

    def snapshot(self, selection: Selection = ALL) -> Snapshot:
        """Holds what `selection` takes, and all that earlier calls rendered."""
        pending, pool = self._pending, processes.Threads(THREADS)
        pending.applications += [
            self._declared[key] for key, reads in self._left_out.items() if selection.takes(self._declared[key], reads)
        ]
        try:
            while True:
                if pending.applications:
                    self._render_pending(pool, selection)
                elif waiting := [starts for starts in self.starts if starts.are_left]:
                    for start in (start for starts in waiting for start in starts.take()):
                        self._start(start)
                elif pending.sets:
                    # Last, since any Application may render a cluster Secret.
                    self._expand_sets(pool)
                elif waiting := [starts for starts in self.starts if starts.are_held_back]:
                    for start in (start for starts in waiting for start in starts.take_held_back(self._reached)):
                        self._start(start)
                else:
                    return self._frozen()
        except KeyboardInterrupt:
            processes.stop_all()
            self._planner.tools.close()
            raise
        finally:
            # A thread may be waiting for a silent server.
            pool.shutdown(wait=False, cancel_futures=True)

    def _frozen(self) -> Snapshot:
        repositories, rendered = self._repositories, self._rendered
        notices = [*repositories.notices, *self._planner.tools.notices, *self._planner.tools.programs.notices]
        notices += [notice for starts in self.starts for notice in starts.roots.notices]
        return Snapshot(
            self._tree,
            tuple(one for starts in self.starts for one in starts.environments),
            MappingProxyType(dict(self._declared)),
            MappingProxyType({key: rendered[key] for key in self._declared if key in rendered}),
            MappingProxyType(dict(self._sets)),
            tuple(notices if not self._scope or rendered or self._sets else ()),
            (*(error for starts in self.starts for error in starts.errors), *self._pending.errors.values()),
            {folder: why for starts in self.starts for folder, why in starts.no_roots.items()},
            {folder: why for starts in self.starts for folder, why in starts.unbuilt.items() if self._is_near(folder)},
        )

    def _is_near(self, folder: str) -> bool:
        return not self._scope or self._scope.is_read_by([folder])

    def _reached(self, charts: Collection[RootChart]) -> set[str]:
        """The charts that an Application names, or may. One that is still to be filled in does not count."""
        blanks = {key for key, one in self._rendered.items() if one.not_rendered and not one.sources}
        named = [request.application for key, request in self._declared.items() if key not in blanks]
        named += [as_application(one.node) for one in self._sets.values() if one.failure or one.gap]
        # What fails hides the Applications that it would make. A chart with no values of its own is likely theirs.
        hidden = [one.folder for one in charts if not one.value_files]
        hidden *= bool(hidden) and any(map(hides_applications, self._rendered.values()))
        return self._read.union(named_folders(named, {one.folder for one in charts}), hidden)

    def _start(self, start: Start) -> None:
        node, origin, gap, failure = start
        if not gap and not failure:
            self._pending.add([node], origin)
        elif (self._scope and not self._scope.holds(node, None)) or (
            gap and gap.reason is not GapReason.PLACEHOLDER and not self._pending.admits(node, origin)
        ):
            return
        elif is_application_set(node):
            blank = self._pending.expansion(node, origin)
            self._sets[blank.key] = dataclasses.replace(blank, failure=failure, gap=gap)
        else:
            parent = origin.parent.application if origin.parent else None
            request = self._pending.request(Application(node, parent), origin)
            self._declared[request.key] = request
            self._rendered[request.key] = RenderedApplication(**vars(request), refusal=failure, not_rendered=gap)

    def _render_pending(self, pool: processes.Threads, selection: Selection) -> None:
        """The pending Applications and all below them. Results are taken in order, so every run gives the same."""
        progress, done = self._repositories.network.progress, 0
        started, results = deque(self._submit(pool, selection)), []
        while started:
            progress.update("rendering", done, done + len(started))
            request, future = started.popleft()
            reads, result, is_in_scope, leads = future.result()
            done += 1
            self._left_out.pop(request.key, None)
            if result is None:
                self._left_out |= {request.key: reads} if is_in_scope else {}
                continue
            self._rendered |= {request.key: result} if is_in_scope else {}
            results.append(result)
            self._follow(result, leads)
            started += self._submit(pool, selection)
        progress.update("rendering", done, done)
        for starts in self.starts:
            starts.roots.met_in(result for result in results if self._starts[result.environment.name] is starts)

    def _follow(self, result: RenderedApplication, leads: Sequence[Mapping]) -> None:
        family = self._pending.families[result.key]
        is_built = any(source.type is SourceType.KUSTOMIZE for source in result.sources)
        read = [joined(source.folder, path) for source in result.sources for path in source.manifest_paths]
        starts = self._starts[result.environment.name]
        self._read.update(result.inputs if result.resources else ())
        starts.secrets(result.environment).add(family, leads, result.inputs if is_built else read)
        # The files of a directory source place its objects by themselves.
        is_plain = all(source.type is SourceType.DIRECTORY for source in result.sources)
        placed_by = "" if is_plain else result.digest and result.placed_by and result.digest + result.placed_by
        origin = Origin(result.environment, family, result, placed_by, result.key)
        for node in argocd_objects(leads):
            self._start(Start(node, origin, starts.gap_in(node, result)))

    def _submit(self, pool: processes.Threads, selection: Selection) -> list[tuple[Request, Future[_Visit]]]:
        requests, self._pending.applications = self._pending.applications, []
        self._repositories.learn_urls(request.application for request in requests)
        self._declared |= {request.key: request for request in requests}
        planned = [request for request in requests if not self._is_left_out_at_once(request, selection)]
        started = {one: pool.submit(self._visit, one, selection) for one in start_order(planned, self._tree)}
        return [(request, started[request]) for request in planned]

    def _is_left_out_at_once(self, request: Request, selection: Selection) -> bool:
        is_surely_taken = selection.takes(request, Reads(())) and self._is_in_scope(request, Reads(()))
        if is_surely_taken or (reads := self._footprints.of(request.application)) is None:
            return False
        if not self._is_in_scope(request, reads):
            return True
        if selection.takes(request, reads):
            return False
        self._left_out[request.key] = reads
        return True

    def _is_in_scope(self, request: Request, reads: Reads) -> bool:
        return not self._scope or self._scope.starts(request.application) or self._scope.is_read_by(reads.paths)

    def _visit(self, request: Request, selection: Selection) -> _Visit:
        starts_in_scope = self._is_in_scope(request, Reads(()))
        planned = (self._planner if starts_in_scope else self._offline).plan(request)
        if not starts_in_scope and self._is_in_scope(request, Reads(planned.inputs.paths)):
            planned = self._planner.plan(request)
        reads = Reads(planned.inputs.paths, planned.inputs.has_listing)
        is_in_scope = self._is_in_scope(request, reads)
        if not (is_in_scope and selection.takes(request, reads)) and not _may_lead_on(planned):
            return _Visit(reads, None, is_in_scope)
        with self._decoding:
            result = self.prober.finish(planned)
            leads = [result.node_of(resource) for resource in result.resources if _is_lead(resource)]
            if is_in_scope := self._is_in_scope(request, Reads(result.inputs)):
                self._on_rendered(result)
            result.drop_nodes()
        return _Visit(reads, result, is_in_scope, leads)

    def _expand_sets(self, pool: processes.Threads) -> None:
        from preflight.render.applicationset.expand import GeneratorContext, expand

        pending, scope = self._pending, self._scope
        sets, pending.sets = pending.sets, []
        nodes = [blank.node for blank, _ in sets]
        self._repositories.learn_urls(map(as_application, nodes), nodes)
        self._with_sets.update(blank.key for blank, _ in sets)
        with_sets = {pending.families[key] for key in self._with_sets}

        def one(blank: Expansion) -> Expansion:
            planner = self._offline if scope and not scope.holds(blank.node, blank.parent) else self._planner
            known = self._starts[blank.environment.name].secrets(blank.environment)
            secrets = known.seen_by(pending.families[blank.key], with_sets)
            git = partial(planner.repositories.git, release=blank.environment.release)
            return expand(blank, GeneratorContext(planner.tools, secrets, lambda *place: git(*place).tree))

        for expansion, (_, origin) in zip(pool.map(one, [blank for blank, _ in sets]), sets, strict=True):
            if gap := next(filter(None, (self.prober.absent.gap([path], path) for path in expansion.inputs)), None):
                expansion = dataclasses.replace(expansion, failure=None, gap=gap)
            if not scope or scope.holds(expansion.node, expansion.parent) or scope.is_read_by(expansion.inputs):
                self._sets[expansion.key] = expansion
            origin = origin._replace(family=pending.families[expansion.key], maker=expansion.key)
            for application in expansion.applications:
                pending.add_application(application, origin)


def _may_lead_on(planned: Planned) -> bool:
    plans = [source.plan for source in planned.sources if source.plan]
    return any(plan.content is None or any(map(search.file_leads_on, plan.content)) for plan in plans)


def _is_lead(resource: Resource) -> bool:
    group, kind = resource.key.group, resource.key.kind
    if kind == "Secret":
        return CLUSTER_SECRET_LABEL in resource.json
    is_argos = group == "argoproj.io" or resource.api_version.startswith("argoproj.io/")
    return is_argos and kind.lower() in ("application", "applicationset")
