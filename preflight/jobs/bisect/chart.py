"""A bisection of a chart's values that is judged by the chart itself, with no Application."""

from __future__ import annotations

import posixpath

from preflight.discover.charts import chart_around, has_content
from preflight.files.tree import Tree
from preflight.jobs.rendering import Rendering
from preflight.render.charts.excuses import excused
from preflight.render.charts.requests import LocalChart
from preflight.settings.resolved import Settings
from preflight.settings.target import Target
from preflight.snapshot.snapshot import Snapshot


def chart_of(tree: Tree, path: str) -> LocalChart | None:
    """The chart that holds a file, if it can be installed."""
    folder = chart_around(tree, path)
    chart = None if folder is None else LocalChart(tree, folder)
    return chart if chart and has_content(tree, chart.folder) and not chart.is_library else None


def render_with(target: Target, settings: Settings, chart: LocalChart, path: str) -> tuple[Rendering, Snapshot]:
    """The chart alone, with one of its files as its values."""
    rendering = Rendering(target, settings._replace(environments=()))
    name = posixpath.relpath(f"/{path}", f"/{chart.folder}")
    request = chart.request(settings.default, None if name == "values.yaml" else name)
    rendered = excused(rendering.prober.finish(rendering.prober.planner.plan(request)), rendered_before=False)
    return rendering, Snapshot(chart.tree, (), {request.key: rendered}, {request.key: rendered})
