"""The objects from which the walk starts: those that are named, committed, held by values, or implied by a chart."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from preflight.argocd.failures import Cause, Failure
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.discover import search
from preflight.discover.in_values import candidates_in_values, values_roots
from preflight.discover.kustomize_graph import KustomizeGraph
from preflight.discover.placeholders import as_application, is_template_text, placeholder_in
from preflight.discover.roots import Candidate, Roots, argocd_objects, candidates_in, is_application_set
from preflight.discover.variants import is_sample
from preflight.documents.nodes import Mapping, Node
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.errors import Gap, GapReason, PreflightError, Unread
from preflight.model.files import SourceFile
from preflight.render.job import Inputs
from preflight.render.planner import recorded
from preflight.render.renderer import Renderer
from preflight.render.walk.cluster_secrets import ClusterSecrets, Family
from preflight.render.walk.pending import Origin
from preflight.render.walk.root_charts import RootTrial
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.environment import Environment, Implied, RootChart
from preflight.system import cache, processes


class Start(NamedTuple):
    """With a `gap` or a `failure`, it cannot be rendered."""

    node: Mapping
    origin: Origin
    gap: Gap | None = None
    failure: Failure | None = None


class _Built(NamedTuple):
    """What `kubectl apply -k` would make of an overlay."""

    environment: Environment
    family: Family
    objects: list[Mapping]
    paths: Collection[str]
    starts: list[Start]
    gap: Gap | None
    failure: Failure | None


class OtherSide(NamedTuple):
    """What one side of a change learns from the other, so that both take the same charts for roots."""

    may_take: Callable[[Environment, RootChart], bool] = lambda environment, chart: True
    must_take: Callable[[Environment, RootChart], bool] = lambda environment, chart: False
    """A chart that was a sound root before a change is one after it, and fails if the change broke it."""


class Starts:
    """For one environment of the config, or for all those that the repository implies."""

    def __init__(
        self, renderer: Renderer, environments: Sequence[Environment], excluded: search.Excluded, other: OtherSide
    ) -> None:
        self._planner, tree, first = renderer.planner, renderer.planner.repositories.tree, environments[0]
        self._other, self._environments = other, {one.name: one for one in environments}
        self._default = None if first.implied and first.name else first
        self.errors: list[Unread] = []
        self.no_roots: dict[str, str] = {}
        self.unbuilt: dict[str, Failure] = {}
        implied = [(one, one.implied) for one in environments if one.implied]
        self._places = {place: one for one, its in implied for place in its.places}
        self._trials = [RootTrial(chart, one, renderer) for one, its in implied for chart in its.charts]
        self._untried = list(self._trials)
        self._renderer, self._tried = renderer, set[str]()
        self._taken: list[RootTrial] = []
        self._doubted: dict[Node, RootTrial] = {}
        self._used: dict[str, Environment | None] = {}
        self._by_layout = ClusterSecrets(tree, excluded)
        self._by_name = {one.name: ClusterSecrets(tree, excluded, is_one=True) for one in environments if one.name}
        self._overlays = [file for file in first.roots if _overlay_of(tree, file) is not None]
        self._named = [one for file in first.roots if file not in self._overlays for one in self._in_named(file)]
        is_searched = not first.roots and bool(self._default or self._places)
        paths = search.application_files(tree, excluded) if is_searched else []
        values = [path for path, _ in values_roots(tree, excluded)] if is_searched else []
        found = [candidate for path in paths for candidate in self._in_file(path)]
        self.roots = Roots(tree, [*found, *(one for path in values for one in candidates_in_values(tree, path))])
        self._planner.repositories.learn_urls(as_application(candidate.node) for candidate in self.roots.waiting)
        self._hold_back(set(values))

    @property
    def are_left(self) -> bool:
        return bool(self._named or self._overlays or self.roots.waiting)

    @property
    def are_held_back(self) -> bool:
        return bool(self._untried or self.roots.left)

    @property
    def environments(self) -> Iterator[Environment]:
        """With only what was started from. One that is implied by nothing real is left out."""
        for one in self._environments.values():
            charts = tuple(trial.chart for trial in self._taken if trial.environment is one)
            places = tuple(place for place, user in self._used.items() if user is one)
            if one is self._default or charts or places:
                yield one._replace(implied=one.implied and Implied(charts, places))

    def secrets(self, environment: Environment) -> ClusterSecrets:
        has_chart = any(trial.environment is environment for trial in self._taken)
        is_one = environment.name and (environment.roots or has_chart)
        return self._by_name[environment.name or ""] if is_one else self._by_layout

    def take(self) -> Iterator[Start]:
        named, overlays, self._named, self._overlays = self._named, self._overlays, [], []
        if self._default:
            yield from _as_written(named, Origin(self._default), is_named=True)
            yield from (start for file in overlays for start in self._in_overlay(self._default, file))
        taken, built = self.roots.take(), dict[str, _Built]()
        for candidates, folder in taken:
            if folder is not None and (environment := self._places.get(folder, self._default)):
                nodes = [candidate.node for candidate in candidates]
                built[folder] = self._built(environment, folder, nodes, nodes[0].file)
        deployed = self._deployed(built)
        for candidates, folder in taken:
            for candidate in candidates if folder is None else ():
                if not self._is_a_fixture(candidate) and (environment := self._environment_at(candidate.path)):
                    yield from _as_written([candidate], Origin(environment))
                    self._try_lists_of(candidate, environment)
            if folder in built and folder not in deployed and self._environment_at(folder):
                yield from self._started(built[folder])

    def take_held_back(self, reached: Callable[[list[RootChart]], Collection[str]]) -> Iterator[Start]:
        """One chart at a time, since it may lead to the others. `reached` picks the folders that the walk has met."""
        met = reached([trial.chart for trial in self._untried]) if self._untried else ()
        untried = [one for one in self._untried if one.chart.folder not in met]
        self._untried = untried = [one for one in untried if self._other.may_take(one.environment, one.chart)]
        if not untried:
            self.roots.release()
            return
        _try_all(untried)
        led_to = {path for trial in untried for path in trial.paths - {trial.chart.folder}}
        folder = min(untried, key=lambda one: (one.chart.folder in led_to, *one.rank)).chart.folder
        self._untried = [trial for trial in untried if trial.chart.folder != folder]
        for trial in (trial for trial in untried if trial.chart.folder == folder):
            is_firm = not trial.is_sound and self._other.must_take(trial.environment, trial.chart)
            if is_firm or trial.objection is None:
                self._taken.append(trial)
                self._doubted |= {} if is_firm else {trial.node: trial}
                yield Start(trial.node, Origin(trial.environment))
            else:
                self.no_roots[folder] = self.no_roots.get(folder) or trial.objection

    def gap_in(self, made: Mapping, maker: RenderedApplication) -> Gap | None:
        """Why an Application that a root chart made cannot be the real one."""
        trial = self._doubted.get(maker.application.node)
        return trial.gap_in(made) if trial else None

    def is_sound(self, environment: Environment, chart: RootChart) -> bool:
        same = (one for one in self._trials if (one.environment.name, one.chart.name) == (environment.name, chart.name))
        return any(trial.is_sound for trial in same)

    def _is_a_fixture(self, candidate: Candidate) -> bool:
        """A template among tests or examples is not worth being called unchecked."""
        return is_sample(self._planner.repositories.tree, candidate.path) and _blank_in(candidate) is not None

    def _environment_at(self, place: str) -> Environment | None:
        return self._used.setdefault(place, self._places.get(place, self._default))

    def _hold_back(self, values: set[str]) -> None:
        """What a root chart may lead to waits for it. So do values that lead to nothing here: their reader may come."""
        roots, charts = self.roots, {trial.chart.folder for trial in self._trials}
        read: dict[str, set[str]] = {candidate.path: set() for candidate in roots.waiting}
        for path, node, *_ in roots.waiting if values or charts else ():
            paths = (source.string_at("path") for source in as_application(node).sources)
            read[path].update(joined("", one) for one in paths if one)
        named = {folder for folders in read.values() for folder in folders}
        _try_all(open_ones := [trial for trial in self._trials if read and trial.chart.folder not in named])
        led_to = {path for trial in open_ones for path in trial.paths}

        def leads_on(path: str) -> bool:
            return bool(read[path] & charts) or any(roots.lies_in(other, read[path]) for other in read if other != path)

        idle = {path for path in values & read.keys() if not leads_on(path)}
        roots.hold(idle | {path for path in read if led_to and roots.lies_in(path, led_to)})

    def _in_named(self, file: SourceFile) -> list[Candidate]:
        tree = self._planner.repositories.tree
        try:
            path = tree.path_of(file)
            if found := candidates_in(file.path, file) or (candidates_in_values(tree, path) if path else []):
                return found
            raise PreflightError(f"{file.path}: holds no Application or ApplicationSet")
        except PreflightError as error:
            self.errors.append(Unread("", error))
            return []

    def _in_overlay(self, environment: Environment, file: SourceFile) -> list[Start]:
        """A kustomization that is named as a root."""
        tree = self._planner.repositories.tree
        folder, graph = _overlay_of(tree, file) or "", KustomizeGraph.of(tree)
        paths = (path for path in search.application_files(tree) if path in graph.resources)
        nodes = [one.node for path in paths if folder in graph.above(path) for one in self._in_file(path)]
        if not (built := self._built(environment, folder, nodes, file)).starts:
            message = built.gap.message if built.gap else f"{file.path}: builds no Application or ApplicationSet"
            self.errors.append(Unread("", PreflightError(message)))
        return self._started(built)

    def _try_lists_of(self, candidate: Candidate, environment: Environment) -> None:
        """A kustomization that only lists Applications is not built, unless it lists a file that is not there."""
        graph = KustomizeGraph.of(self._planner.repositories.tree)
        for top in graph.tops(candidate.path) if graph.doubtful & graph.above(candidate.path) else ():
            if top not in self._tried:
                self._tried.add(top)
                failure = self._built(environment, top, [candidate.node], candidate.node.file).failure
                self.unbuilt |= {top: failure} if failure else {}

    def _deployed(self, built: dict[str, _Built]) -> set[str]:
        """The overlays that another overlay's Application reads. Only a build shows that, if a patch sets its path."""
        is_local, read = self._planner.repositories.is_local, dict[str, set[str]]()
        for folder, one in built.items():
            whole = (start.node for start in one.starts if not start.gap and not is_application_set(start.node))
            sources = (source for node in whole for source in as_application(node).sources if is_local(source))
            read[folder] = {joined("", source.string_at("path")) for source in sources} - {folder}
        below = {path for paths in read.values() for path in paths}
        return {path for folder, paths in read.items() if folder not in below for path in paths}

    def _started(self, built: _Built) -> list[Start]:
        self.secrets(built.environment).add(built.family, built.objects, built.paths)
        self.unbuilt |= {built.family.path: built.failure} if built.failure else {}
        return built.starts

    def _in_file(self, path: str) -> list[Candidate]:
        try:
            return candidates_in(path, self._planner.repositories.tree.read(path))
        except PreflightError as error:
            self.errors.append(Unread(path, error))
            return []

    def _built(self, environment: Environment, folder: str, nodes: list[Mapping], file: SourceFile) -> _Built:
        inputs, objects, digests = Inputs(), list[Mapping](), list[str]()
        source = self._planner.plan_kustomization(
            environment, folder, next(iter(nodes), Mapping(file, 0, 0, {})), inputs
        )
        with recorded(source):
            if source.plan:
                objects, digests = source.plan.produce(), [file.digest for file in source.plan.content or ()]
        family = Family(folder, is_overlay=True)
        origin = Origin(environment, family, placed_by=cache.key(*digests))
        starts = list(_as_written((Candidate(folder, node) for node in argocd_objects(objects)), origin))
        if gap := Gap(GapReason.NOT_RENDERED, source.failure.error) if source.failure else source.gap:
            shown = self._planner.repositories.tree.shown(folder)
            gap = gap._replace(message=f"the kustomization in {shown} cannot be built: {gap.message}")
            starts += [Start(node, origin, gap) for node in nodes]
        failure = source.failure if source.failure and not self._renderer.absent.gap(inputs.paths) else None
        return _Built(environment, family, objects, inputs.paths, starts, gap, failure)


def _overlay_of(tree: Tree, file: SourceFile) -> str | None:
    folder, name = posixpath.split(tree.path_of(file) or "")
    return folder if name in KUSTOMIZATION_NAMES and not file.origin else None


def _try_all(trials: Sequence[RootTrial]) -> None:
    if trials:
        with processes.Threads(processes.CORES + 1) as pool:
            list(pool.map(RootTrial.render, trials))


def _blank_in(candidate: Candidate) -> Node | None:
    node, problem = candidate.node, candidate.problem
    return node if problem and is_template_text(node, problem.location) else placeholder_in(node)


def _as_written(candidates: Iterable[Candidate], origin: Origin, *, is_named: bool = False) -> Iterator[Start]:
    for candidate in candidates:
        (_, node, problem, action), blank = candidate, _blank_in(candidate)
        if action:
            message = f"{action.location().path}:{action.location().line} is a template that its chart fills in"
            yield Start(node, origin, Gap(GapReason.PLACEHOLDER, f"{message}; describe that chart as a `root`"))
        elif blank and not is_named:
            advice = "pass the filled-in file with --app, or exclude this one"
            message = f"{blank.file.path}:{blank.line} is a template for another tool; {advice}"
            yield Start(node, origin, Gap(GapReason.PLACEHOLDER, message))
        else:
            yield Start(
                node, origin, failure=Failure(Cause.NOT_YAML, str(problem), problem.location) if problem else None
            )
