"""Which Applications a change can affect, decided before their tools run."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from preflight.argocd.application import Application
from preflight.argocd.repo_server.source_types import SourceType
from preflight.documents.nodes import Node
from preflight.files.paths import folders_above
from preflight.render.job import Plan
from preflight.render.reach import Reach, may_lead_on
from preflight.render.repositories import Repositories
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.expansions import Expansion


class Selection:
    def __init__(self, repositories: Repositories, changed: Collection[str] | None) -> None:
        tree = repositories.tree
        self.takes_all = changed is None
        self._shown = {tree.shown(path) for path in changed or ()}
        self._on_disk = {tree.root / path for path in changed or ()}
        self._touched = {place for path in changed or () for place in (path, *folders_above(path))}
        self._reach = Reach(repositories, self._touched)
        self._affected: set[Node] = set()
        self._rewritten: set[Application] = set()
        """Those whose output may differ as a whole. A directory source's differs file by file."""
        self._left_out: set[Application] = set()

    def is_apart(self, application: Application) -> bool:
        """Whether it can be left out before it is planned."""
        return not self.takes_all and not self._is_written_anew(application) and self._reach.is_apart(application)

    def wants(self, result: RenderedApplication, plans: list[Plan]) -> bool:
        """One that is unaffected is still rendered if it may lead to others."""
        if self.takes_all:
            return True
        application = result.application
        is_rewritten = self._is_written_anew(application)
        is_affected = is_rewritten or not self._touched.isdisjoint(result.inputs)
        has_tool = any(source.type is not SourceType.DIRECTORY or source.overrides for source in result.sources)
        is_opaque = any(plan.content is None for plan in plans)
        if is_rewritten or is_opaque or (is_affected and has_tool):
            self._rewritten.add(application)
        if is_affected or is_opaque or any(may_lead_on(file) for plan in plans for file in plan.content or ()):
            return True
        self._left_out.add(application)
        return False

    def is_left_out(self, result: RenderedApplication) -> bool:
        return result.application in self._left_out

    def note_expansion(self, expansion: Expansion) -> None:
        reads_clusters = any(path[-1:] == ("clusters",) for path, _ in expansion.node.walk())
        if not self.takes_all and (reads_clusters or not self._touched.isdisjoint(expansion.inputs)):
            self._affected.update(application.node for application in expansion.applications)

    def note_built(self, objects: Iterable[Node], inputs: set[str]) -> None:
        if not self._touched.isdisjoint(inputs):
            self._affected.update(objects)

    def _is_written_anew(self, application: Application) -> bool:
        written = application.generated_by or application.node
        is_edited = written.file.path in self._shown or written.file.local in self._on_disk
        return is_edited or application.parent in self._rewritten or bool({written, application.node} & self._affected)
