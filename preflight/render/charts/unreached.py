"""Which charts no Application reaches, and the rendering of those."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from preflight.argocd.repo_server.source_types import is_outside
from preflight.discover import search
from preflight.discover.charts import ci_values
from preflight.discover.placeholders import as_application, folders_meant
from preflight.files.touched import Touched
from preflight.files.tree import Tree
from preflight.model.errors import GapReason
from preflight.model.results import Status
from preflight.model.words import listed
from preflight.render.charts.excuses import excused
from preflight.render.charts.requests import LocalChart
from preflight.render.helm.dependencies import dependency_folders
from preflight.render.renderer import Renderer
from preflight.render.tools import THREADS
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.environment import Environment
from preflight.snapshot.expansions import Expansion
from preflight.snapshot.snapshot import Snapshot
from preflight.system import processes


class Chosen(NamedTuple):
    requests: list[Request]
    notices: list[str]


def reached_charts(snapshot: Snapshot, renderer: Renderer, folders: Collection[str]) -> set[str]:
    """Those of `folders` that an Application renders, or may: what fails hides the Applications that it would make."""
    tree, repositories = snapshot.tree, renderer.planner.repositories
    if any(map(hides_applications, snapshot.applications.values())):
        return set(folders)
    blanks = [one for one in snapshot.applications.values() if one.gap and one.gap.reason is GapReason.PLACEHOLDER]
    unsure = [*(one.application for one in blanks), *(as_application(one.node) for one in _partial_sets(snapshot))]
    sources = [source for application in unsure for source in application.sources]
    sources += filter(repositories.is_local, (s for one in snapshot.declared.values() for s in one.application.sources))
    named = folders_meant((source.string_at("path") for source in sources), folders)
    read = {
        path for one in snapshot.applications.values() for source in one.sources if source.helm for path in one.inputs
    }
    return read | {path for folder in named for path in with_dependencies(tree, folder)}


def with_dependencies(tree: Tree, folder: str) -> list[str]:
    """A chart's folder, and those of its `file://` dependencies at any depth."""
    found = [folder]
    for one in found:
        found += [path for path in dependency_folders(tree, one) if path not in found and not is_outside(path)]
    return found


def choose(
    tree: Tree, environment: Environment, folders: Sequence[str], concerns: Sequence[Touched], excluded: search.Excluded
) -> Chosen:
    """The sets of values of the charts that all the `concerns` meet."""
    made_of = {folder: with_dependencies(tree, folder) for folder in folders}
    charts = [LocalChart(tree, folder) for folder in folders if all(one.meets(made_of[folder]) for one in concerns)]
    requests = [
        chart.request(environment, values)
        for chart in charts
        if not chart.is_library
        for values in (None, *ci_values(tree, chart.folder, excluded))
    ]
    used = {path for chart in charts if not chart.is_library for path in made_of[chart.folder]}
    unused = [tree.shown(chart.folder) for chart in charts if chart.is_library and chart.folder not in used]
    notice = f"a library chart is checked through the charts that use it, and none here uses {listed(unused)}"
    return Chosen(requests, [notice] * bool(unused))


def render_charts(
    renderer: Renderer,
    requests: Sequence[Request],
    on_rendered: Callable[[RenderedApplication], object],
    rendered_before: Callable[[Request], bool],
) -> Iterator[RenderedApplication]:
    def one(request: Request) -> RenderedApplication:
        result = renderer.finish(renderer.planner.plan(request))
        result = excused(result, rendered_before=rendered_before(request))
        on_rendered(result)
        result.drop_nodes()
        return result

    progress = renderer.planner.repositories.network.progress
    with processes.Threads(min(THREADS, processes.CORES + 1)) as pool:
        for done, result in enumerate(pool.map(one, requests), 1):
            progress.update("rendering", done, len(requests))
            yield result


def _partial_sets(snapshot: Snapshot) -> Iterable[Expansion]:
    return (one for one in snapshot.sets.values() if one.status is not Status.OK)


def hides_applications(rendered: RenderedApplication) -> bool:
    charts = (source for source in rendered.sources if source.is_local and source.helm)
    broken = (source.folder for source in charts if source.failure or source.gap)
    return any(
        search.leads_on(rendered.tree, path)
        for folder in broken
        for path in rendered.tree.walk(folder, is_lenient=True)
    )
