"""The committed objects from which the walk of one environment starts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from preflight.argocd.failures import Cause, Failure
from preflight.discover import search
from preflight.discover.placeholders import as_application, is_template_text, placeholder_in
from preflight.discover.roots import Candidate, Roots, argocd_objects, candidates_in
from preflight.documents.nodes import Mapping
from preflight.model.errors import Gap, GapReason, PreflightError, Unread
from preflight.model.files import SourceFile
from preflight.render.job import Inputs
from preflight.render.planner import Planner, recorded
from preflight.render.walk.cluster_secrets import ClusterSecrets, Family
from preflight.render.walk.pending import Origin
from preflight.snapshot.environment import Environment
from preflight.system import cache


class Start(NamedTuple):
    """With a `gap` or a `failure`, it cannot be rendered."""

    node: Mapping
    origin: Origin
    gap: Gap | None = None
    failure: Failure | None = None


class Starts:
    def __init__(self, planner: Planner, environment: Environment, excluded: search.Excluded) -> None:
        self._planner, self._environment, tree = planner, environment, planner.repositories.tree
        self.errors: list[Unread] = []
        self.secrets = ClusterSecrets(tree, environment, excluded)
        self._named = [candidate for file in environment.roots for candidate in self._in_named(file)]
        paths = [] if environment.roots else search.application_files(tree, excluded)
        self.roots = Roots(tree, [candidate for path in paths for candidate in self._in_file(path)])
        planner.repositories.learn_urls(as_application(candidate.node) for candidate in self.roots.waiting)

    @property
    def are_left(self) -> bool:
        return bool(self._named or self.roots.waiting)

    def take(self) -> Iterator[Start]:
        named, self._named = self._named, []
        yield from _as_written(named, Origin(self._environment), is_named=True)
        for candidates, kustomization in self.roots.take():
            if kustomization is None:
                yield from _as_written(candidates, Origin(self._environment))
            else:
                yield from self._built(kustomization, [candidate.node for candidate in candidates])

    def _in_named(self, file: SourceFile) -> list[Candidate]:
        try:
            if found := candidates_in(file.path, file):
                return found
            raise PreflightError(f"{file.path}: holds no Application or ApplicationSet")
        except PreflightError as error:
            self.errors.append(Unread("", error))
            return []

    def _in_file(self, path: str) -> list[Candidate]:
        try:
            return candidates_in(path, self._planner.repositories.tree.read(path))
        except PreflightError as error:
            self.errors.append(Unread(path, error))
            return []

    def _built(self, folder: str, nodes: list[Mapping]) -> Iterator[Start]:
        inputs, objects, digests = Inputs(), list[Mapping](), list[str]()
        source = self._planner.plan_kustomization(self._environment, folder, nodes[0], inputs)
        with recorded(source):
            if source.plan:
                objects, digests = source.plan.produce(), [file.digest for file in source.plan.content or ()]
        family = Family(folder, is_overlay=True)
        origin = Origin(self._environment, family, placed_by=cache.key(*digests))
        self.secrets.add(family, objects, inputs.paths)
        yield from _as_written((Candidate(folder, node) for node in argocd_objects(objects)), origin)
        if gap := Gap(GapReason.NOT_RENDERED, source.failure.error) if source.failure else source.gap:
            shown = self._planner.repositories.tree.shown(folder)
            gap = gap._replace(message=f"the kustomization in {shown} cannot be built: {gap.message}")
            yield from (Start(node, origin, gap) for node in nodes)


def _as_written(candidates: Iterable[Candidate], origin: Origin, *, is_named: bool = False) -> Iterator[Start]:
    for _, node, problem in candidates:
        blank = node if problem and is_template_text(node, problem.location) else placeholder_in(node)
        if blank and not is_named:
            advice = "pass the filled-in file with --app, or exclude this one"
            message = f"{blank.file.path}:{blank.line} is a template for another tool; {advice}"
            yield Start(node, origin, Gap(GapReason.PLACEHOLDER, message))
        else:
            yield Start(
                node, origin, failure=Failure(Cause.NOT_YAML, str(problem), problem.location) if problem else None
            )
