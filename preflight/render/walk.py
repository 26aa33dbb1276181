"""From the roots to every Application below them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from preflight.argocd.application import Application
from preflight.argocd.controller.cluster_secrets import is_cluster_secret
from preflight.discover import search
from preflight.discover.placeholders import as_application, is_template_text, placeholder_in
from preflight.discover.roots import Candidate, Roots, argocd_objects, candidates_in, is_application_set
from preflight.documents.nodes import Mapping, Node
from preflight.documents.stream import objects_in
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.render.application import Renderer
from preflight.render.estate import Estate, Pending
from preflight.render.repositories import Repositories
from preflight.render.selection import Selection
from preflight.render.start_order import start_order
from preflight.render.tools import THREADS
from preflight.snapshot.applications import Failure, RenderedApplication, Stage
from preflight.snapshot.environment import RenderSettings
from preflight.snapshot.expansions import Expansion, GeneratorContext
from preflight.system import processes


class Walk:
    def __init__(
        self,
        tree: Tree,
        settings: RenderSettings,
        working_copy: WorkingCopy | None = None,
        excluded: search.Excluded = lambda relative_path: False,
    ) -> None:
        self.tree, self.settings, self.excluded = tree, settings, excluded
        self.repositories = Repositories(tree, settings, working_copy)
        self.renderer = Renderer(self.repositories)

    def render(self, application: Application) -> RenderedApplication:
        self.repositories.learn_urls([application])
        return self.renderer.render(application)

    def run(
        self,
        roots: Sequence[SourceFile] = (),
        changed: Collection[str] | None = None,
        on_rendered: Callable[[RenderedApplication], object] = lambda result: None,
    ) -> Estate:
        """With no `roots`, start from what is committed. With `changed`, leave out what those paths cannot affect.

        `on_rendered` gets each Application in this thread, while the tools work on the next ones.
        """
        pool = ThreadPoolExecutor(THREADS)
        try:
            return _Run(self, pool, Selection(self.repositories, changed), on_rendered).finish(roots)
        except KeyboardInterrupt:
            processes.stop_all()
            self.renderer.tools.close()
            raise
        finally:
            # A thread may be waiting for a silent server.
            pool.shutdown(wait=False, cancel_futures=True)


class _Run:
    def __init__(
        self,
        walk: Walk,
        pool: ThreadPoolExecutor,
        selection: Selection,
        on_rendered: Callable[[RenderedApplication], object],
    ) -> None:
        self.walk, self.pool, self.selection, self.on_rendered = walk, pool, selection, on_rendered
        self.estate = Estate(answers=walk.repositories.answers)
        self.pending = Pending()
        self.secrets: list[Node] | None = None
        self.rendered_secrets: list[Node] = []
        self.done = 0

    def finish(self, named: Sequence[SourceFile]) -> Estate:
        roots = Roots(self.walk.tree, [] if named else self._discover())
        for file in named:
            if not (found := self._read(file.path, file)):
                self.estate.errors.append(f"{file.path}: holds no Application or ApplicationSet")
            self._start_as_written(found, is_named=True)
        self.walk.repositories.learn_urls(as_application(candidate.node) for candidate in roots.waiting)
        while self.pending.applications or self.pending.sets or roots.waiting:
            if self.pending.applications:
                roots.met_in(self._render_all())
            elif roots.waiting:
                for candidates, kustomization in roots.take():
                    if kustomization is None:
                        self._start_as_written(candidates, is_named=False)
                    else:
                        self._start_from_kustomization(kustomization, [candidate.node for candidate in candidates])
            else:
                # Last, since any Application may render a cluster Secret.
                self._expand_sets()
        self.estate.errors += self.pending.errors
        self.estate.notices += [*self.walk.repositories.notices, *self.walk.renderer.tools.notices]
        if not named and self.selection.takes_all:
            self._hint_at_root_charts()
        return self.estate

    def _discover(self) -> list[Candidate]:
        paths = search.application_files(self.walk.tree, self.walk.excluded)
        return [candidate for path in paths for candidate in self._read(path, self.walk.tree.read(path))]

    def _read(self, path: str, file: SourceFile) -> list[Candidate]:
        try:
            return candidates_in(path, file)
        except PreflightError as error:
            self.estate.errors.append(str(error))
            return []

    def _start_as_written(self, candidates: Iterable[Candidate], is_named: bool) -> None:
        for _, node, problem in candidates:
            blank = node if problem and is_template_text(node, problem.location) else placeholder_in(node)
            if blank and not is_named:
                advice = "pass the filled-in file with --app, or exclude this one"
                self._add_unrendered(node, f"{blank.file.path}:{blank.line} is a template for another tool; {advice}")
            elif problem:
                self._add_unrendered(node, None, Failure(Stage.SPEC, str(problem), problem.location))
            else:
                self.pending.add([node], None)

    def _start_from_kustomization(self, folder: str, nodes: list[Mapping]) -> None:
        inputs: set[str] = set()
        built = self.walk.renderer.build_kustomization(folder, nodes[0], inputs)
        self.selection.note_built(built.objects, inputs)
        self._start_as_written((Candidate(folder, node) for node in argocd_objects(built.objects)), is_named=False)
        if problem := built.failure.error if built.failure else built.unchecked:
            reason = f"the kustomization in {self.walk.tree.shown(folder)} cannot be built: {problem}"
            for node in (node for node in nodes if self.pending.admits(node, None)):
                self._add_unrendered(node, reason)

    def _add_unrendered(self, node: Mapping, reason: str | None, failure: Failure | None = None) -> None:
        if is_application_set(node):
            expansion = Expansion(node, None, self.walk.settings, error=failure, unchecked=reason)
            self.estate.application_sets.append(expansion)
        else:
            result = self.walk.renderer.unchecked(Application(node), reason)
            result.refusal = failure
            self.estate.found.append(result.application)
            self.estate.applications.append(result)
            self.on_rendered(result)

    def _render_all(self) -> list[RenderedApplication]:
        """The pending Applications and all below them. Results are taken in order, so every run gives the same."""
        results: list[RenderedApplication] = []
        started = deque(self._start_pending())
        while started:
            self.walk.settings.network.progress.update("rendering", self.done, self.done + len(started))
            result = started.popleft().result()
            self.done += 1
            if self.selection.is_left_out(result):
                continue
            results.append(result)
            self.pending.add(argocd_objects(result.objects), result.application)
            started += self._start_pending()
            self.rendered_secrets += filter(is_cluster_secret, result.objects)
            self.on_rendered(result)
        self.walk.settings.network.progress.update("rendering", self.done, self.done)
        self.estate.applications += results
        return results

    def _start_pending(self) -> list[Future[RenderedApplication]]:
        applications, self.pending.applications = self.pending.applications, []
        self.walk.repositories.learn_urls(applications)
        planned = [application for application in applications if not self.selection.is_apart(application)]
        self.estate.found += applications
        started = {one: self.pool.submit(self._render, one) for one in start_order(planned, self.walk.tree)}
        return [started[application] for application in planned]

    def _render(self, application: Application) -> RenderedApplication:
        return self.walk.renderer.render(application, wanted=self.selection.wants)

    def _expand_sets(self) -> None:
        from preflight.render.applicationset.expand import expand

        walk, sets = self.walk, self.pending.sets
        self.pending.sets = []
        if self.secrets is None:
            files = search.cluster_secret_files(walk.tree, walk.excluded)
            self.secrets = [item for file in files for item in objects_in(file) if is_cluster_secret(item)]
        walk.repositories.learn_urls(as_application(node) for node, _ in sets)
        context = GeneratorContext(
            walk.settings,
            walk.renderer.tools,
            [*self.secrets, *self.rendered_secrets],
            lambda url, revision: walk.repositories.git(url, revision).tree,
        )
        for expansion in self.pool.map(lambda item: expand(item[0], item[1], context), sets):
            self.estate.application_sets.append(expansion)
            self.selection.note_expansion(expansion)
            for application in expansion.applications:
                self.pending.add_application(application)

    def _hint_at_root_charts(self) -> None:
        tree = self.walk.tree
        reached = {path for result in self.estate.applications for path in result.inputs}
        charts = [chart for chart in search.likely_root_charts(tree, self.walk.excluded) if chart not in reached]
        if charts:
            self.estate.notices.append(search.root_chart_notice(tree, charts))
