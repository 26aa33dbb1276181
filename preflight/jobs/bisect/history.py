"""One bisection, and when its failure began."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from preflight.argocd.repo_server.source_types import is_outside
from preflight.bisect.history.origin import Answer, Judges, Origin
from preflight.bisect.history.shortcut import surely_fails
from preflight.bisect.oracle import Outcome
from preflight.bisect.predicates import command_judge, model_judge
from preflight.fetch import urls
from preflight.fetch.targets import ChartReference, chart_reference, is_remote, split_ref
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.jobs.bisect.file import bisect_file, bisect_in, repository_around
from preflight.jobs.bisect.results import BisectResult
from preflight.jobs.targets.opening import surroundings
from preflight.model.errors import PreflightError
from preflight.model.words import listed
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, settings_for
from preflight.settings.target import Target
from preflight.system import cache

if TYPE_CHECKING:
    from preflight.fetch.git.history import GitHistory
    from preflight.jobs.bisect.past import Past

_FILE_IN_URL = re.compile(r"(.*?[^:/])//([^@]+)(@.+)?")


class HistoryResult(NamedTuple):
    bisection: BisectResult
    origin: Origin


class _Place(NamedTuple):
    """The bisected file in a git repository."""

    history: GitHistory
    head: str | None
    tags: Mapping[str, str]
    path: str
    prefix: str = ""
    """The target's root, where that is not the top of the repository."""


def bisect_history(name: str, options: Options, command: str | None = None) -> HistoryResult:
    """`name` is a file in a git repository, a git URL, or a published chart."""
    if name == "-":
        raise PreflightError("--history needs a file in a git repository, not standard input")
    if not is_remote(name):
        return _committed(name, options, command)
    settings = settings_for(surroundings("-"), options._replace(apps=()))
    chart = None if _FILE_IN_URL.fullmatch(name) else chart_reference(name, settings.runtime.network)
    return _published(chart, settings, options, command) if chart else _fetched(name, settings, options, command)


def _committed(name: str, options: Options, command: str | None) -> HistoryResult:
    from preflight.bisect.history.commits import find_commit, working_copy_of
    from preflight.fetch.git.history import GitHistory
    from preflight.fetch.git.remote import LocalRepository
    from preflight.fetch.git.store import empty_store

    bisection, location = bisect_file(name, options, command, with_history=True), Path(name)
    if options.apps and not bisection.failing:
        return HistoryResult(bisection, Origin(Answer.PASSES))
    if not bisection.failing:
        judges = _judges(settings_for(surroundings(name), options), command)
        return HistoryResult(bisection, find_commit(location, bisection.file, judges, options.progress))
    copy, target = working_copy_of(location, name), repository_around(name, options)
    path, prefix = (os.path.relpath(one, copy.root) for one in (location.resolve(), target.files.root))
    with empty_store() as store:
        store.borrow(copy.root)
        place = _Place(GitHistory(store), copy.head, LocalRepository(str(copy.root)).tags(), path, prefix)
        return _by_renders(bisection, place, target, options)


def _fetched(name: str, settings: Settings, options: Options, command: str | None) -> HistoryResult:
    from preflight.bisect.history.commits import search_from
    from preflight.fetch.git.history import GitHistory
    from preflight.fetch.git.remote import open_repository
    from preflight.fetch.git.store import empty_store

    parts = _FILE_IN_URL.fullmatch(name)
    url, ref = split_ref(parts[1] + (parts[3] or "") if parts else name)
    repository = open_repository(url, settings.runtime.network, found_in_repository=False)
    head, tags = repository.resolve(ref or "HEAD"), repository.tags()
    with empty_store() as store, cache.scratch() as folder:
        if tags:
            repository.supply_tags(store)
        repository.supply(store, head, history=True)
        store.export_part(head, [""], folder)
        target = Target(Tree(folder, writable=True), True, is_fetched=True, url=url, ref=ref)
        path = posixpath.normpath(parts[2]) if parts else _likely_file(target, options, urls.redact(url))
        if not target.files.is_file(path):
            raise PreflightError(f"{urls.redact(url)} has no file {path}")
        bisection = bisect_in(target, path, options, command)
        place = _Place(GitHistory(store), head, tags, path)
        if bisection.failing:
            return _by_renders(bisection, place, target, options)
        if bisection.verdict == "passes":
            return HistoryResult(bisection, Origin(Answer.PASSES))
        origin = search_from(place.history, head, path, tags, _judges(settings, command), options.progress)
        return HistoryResult(bisection, origin)


def _likely_file(target: Target, options: Options, shown: str) -> str:
    from preflight.discover.charts import chart_around

    tree = target.files
    if inside := next(filter(None, (target.path_inside(Path(app)) for app in options.apps)), None):
        return inside
    found = [path for path in tree.files if posixpath.basename(path) == "values.yaml"]
    found = [path for path in found if chart_around(tree, posixpath.dirname(path)) is None] if found[1:] else found
    if len(found) != 1:
        several = f"has several values files, such as {listed(found[:3])}" if found else "has no values.yaml"
        raise PreflightError(f"{shown} {several}; name the file, as in {shown}//{found[0] if found else 'PATH'}")
    return found[0]


def _by_renders(bisection: BisectResult, place: _Place, target: Target, options: Options) -> HistoryResult:
    from preflight.bisect.history.trees import Seen, TreeSearch

    causes = {bisection.file.line_text(line) for cause in bisection.causes for line in cause.lines}
    with _past(bisection, target, options) as past, cache.scratch() as folder:

        def judge(commit: str, path: str) -> Seen | None:
            try:
                place.history.store.export(commit, folder)
            except PreflightError:
                return Seen(Outcome.UNDECIDED)  # a partial clone lacks old files
            root = Tree(folder).resolve(place.prefix)
            seen = past.judge(root, posixpath.relpath(f"/{path}", f"/{place.prefix}")) if root else None
            inputs = [joined(place.prefix, one) for one in seen.inputs if not is_outside(one)] if seen else []
            return seen and seen._replace(inputs=inputs)

        search = TreeSearch(place.history, judge, causes, options.progress)
        return HistoryResult(bisection, search.run(place.head, place.path, place.tags))


def _published(chart: ChartReference, settings: Settings, options: Options, command: str | None) -> HistoryResult:
    from preflight.bisect.history.published import find_version
    from preflight.fetch.charts.chart import fetch_chart

    if options.apps:
        raise PreflightError("--app needs a file of a git repository, not a published chart")
    network = settings.runtime.network
    folder = fetch_chart(*chart, network, found_in_repository=False).folder
    target = Target(Tree(folder, shown_as=chart.name, writable=True), True, is_fetched=True)
    bisection = bisect_in(target, "values.yaml", options, command)
    if not bisection.failing:
        return HistoryResult(bisection, find_version(chart, _judges(settings, command), network))
    with _past(bisection, target, options) as past:

        def judge(folder: Path) -> object:
            seen = past.judge(folder, "values.yaml")
            return seen.outcome if seen else Outcome.PASSES

        return HistoryResult(bisection, find_version(chart, judge, network))


@contextlib.contextmanager
def _past(bisection: BisectResult, target: Target, options: Options) -> Iterator[Past]:
    from preflight.jobs.bisect.past import Past
    from preflight.jobs.sync.stage import SyncStage

    assert bisection.failing
    settings = settings_for(target, options)
    with SyncStage(settings) as stage:
        yield Past(bisection.failing, target, settings, options, stage)


def _judges(settings: Settings, command: str | None) -> Judges:
    if command is not None:
        by_command = command_judge(command, settings.runtime.process_seconds)
        return Judges(by_command, by_command)
    by_model = model_judge(settings.release, settings.tracking)
    return Judges(lambda file: surely_fails(file) or by_model(file), by_model)
