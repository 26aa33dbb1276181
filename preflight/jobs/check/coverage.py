"""What a repository holds that a snapshot does not cover, so that it does not pass in silence."""

from __future__ import annotations

import posixpath
from typing import NamedTuple

from preflight.discover import search
from preflight.files.paths import folders_above, joined
from preflight.model.errors import Unread
from preflight.model.words import counted, listed, some_paths
from preflight.settings.resolved import Settings
from preflight.snapshot.snapshot import Snapshot

_ADVICE = "name it as `root` in .preflight.toml, or pass the root Application with --app"


class Uncovered(NamedTuple):
    notices: list[str]
    unread: list[Unread]
    none_checked: bool


def uncovered(snapshot: Snapshot, settings: Settings) -> Uncovered:
    tree, copy, notices = snapshot.tree, settings.identity.working_copy, []
    has_roots = all(environment.roots for environment in snapshot.environments)
    reached = {path for key, one in snapshot.applications.items() if not key.is_chart for path in one.inputs}
    charts = [] if has_roots or settings.is_partial else search.likely_root_charts(tree, settings.is_excluded)
    charts = [chart for chart in charts if chart not in reached and not _is_for_others(snapshot, chart)]
    notices += _on_implied_roots(snapshot)
    why = {chart: reason for chart, reason in snapshot.no_roots.items() if reason and chart not in reached}
    notices += [f"{tree.shown(chart)} was not taken for a root, since {why[chart]}; {_ADVICE}" for chart in why]
    if others := [tree.shown(chart) for chart in charts if chart not in why]:
        notices.append(
            f"no Application in sight renders {listed(others)}, whose templates make Applications; {_ADVICE}"
        )
    is_described = has_roots and not settings.is_partial and any(one.name for one in snapshot.environments)
    if is_described and (stray := _stray(snapshot, settings, reached)):
        notices.append(f"no environment reaches the Applications in {some_paths(stray)}, so they are not checked")
    absent = [
        path
        for path in (copy.sparse if copy else ())
        if path.endswith((".yaml", ".yml", ".json")) and not tree.kind(path)
    ]
    if absent:
        notices.append(
            f"this sparse checkout leaves out {counted(len(absent), 'manifest')}, which may hold Applications"
        )
    folders = tree.unlistable if tree.files and not settings.is_partial else {}
    unread = [Unread(path, error) for path, error in folders.items() if not settings.is_excluded(path)]
    return Uncovered(notices, unread, bool(charts) and all(key.is_chart for key in snapshot.declared))


def _stray(snapshot: Snapshot, settings: Settings, reached: set[str]) -> list[str]:
    """The files with Applications that are neither a root, nor read by one, nor a part of an overlay that is."""
    from preflight.discover.kustomize_graph import KustomizeGraph
    from preflight.discover.roots import Roots, candidates_in
    from preflight.discover.variants import is_sample

    tree, graph = snapshot.tree, KustomizeGraph.of(snapshot.tree)
    roots = {path for one in snapshot.environments for root in one.roots if (path := tree.path_of(root))}
    known, folders = reached | roots, set(map(posixpath.dirname, roots))
    # A check of one folder does not keep the parents outside it, nor so what they read.
    declared = {key.declared_in for key in (*snapshot.declared, *snapshot.sets)}
    paths = [
        path
        for path in search.application_files(tree, settings.is_excluded)
        if tree.scope in folders_above(path)
        and known.isdisjoint((path, *folders_above(path)))
        and folders.isdisjoint(graph.above(path))
        and tree.shown(path) not in declared
        and not is_sample(tree, path)
    ]
    files = ((path, tree.read_if_possible(path)) for path in paths)
    whole = Roots(tree, [one for path, file in files if file for one in candidates_in(path, file)]).waiting
    return list(dict.fromkeys(tree.shown(one.path) for one in whole))


def _is_for_others(snapshot: Snapshot, chart: str) -> bool:
    """It makes Applications only when told to, and has values for tests: the repository publishes it."""
    return snapshot.no_roots.get(chart) == "" and snapshot.tree.is_folder(joined(chart, "ci"))


def _on_implied_roots(snapshot: Snapshot) -> list[str]:
    implied = [(one.name, one.implied) for one in snapshot.environments if one.implied]
    folders = dict.fromkeys(snapshot.tree.shown(chart.folder) for _, its in implied for chart in its.charts)
    names = [name for name, _ in implied if name]
    charts = f"charts {listed(list(folders))} for roots" if len(folders) > 1 else f"chart {''.join(folders)} for a root"
    said = [f"the {charts}"] * bool(folders)
    said += [f"{listed(names)} for {'environments' if len(names) > 1 else 'an environment'}"] * bool(names)
    return [f"took {', and '.join(said)}; `preflight init` writes that to a config, where it can be changed"] * bool(
        said
    )
