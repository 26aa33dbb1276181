"""The way in to rendering: one run's programs, fetches and shared work."""

from __future__ import annotations

from preflight.files.tree import Tree
from preflight.render.planner import Planner
from preflight.render.renderer import Renderer
from preflight.render.repositories import Repositories
from preflight.render.runtime import Identity, Runtime
from preflight.render.tools import Tools
from preflight.system.once import Once


class Workspace:
    """Both revisions of a change, or both releases of an upgrade, share one."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.tools = runtime, Tools(runtime)
        self._once = Once()

    def renderer(self, tree: Tree, identity: Identity) -> Renderer:
        return Renderer(Planner(Repositories(tree, identity, self.runtime.network), self.tools, self._once))
