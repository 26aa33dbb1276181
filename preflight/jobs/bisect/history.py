"""One bisection, and when its failure began."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from preflight.bisect.history.origin import Judges, Origin
from preflight.bisect.history.shortcut import surely_fails
from preflight.bisect.predicates import command_judge, model_judge
from preflight.fetch import urls
from preflight.fetch.targets import chart_reference, is_remote
from preflight.jobs.bisect.file import bisect_file, bisect_source
from preflight.jobs.bisect.results import BisectResult
from preflight.jobs.targets.opening import surroundings
from preflight.model.errors import PreflightError
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, settings_for


class HistoryResult(NamedTuple):
    bisection: BisectResult
    origin: Origin


def bisect_history(name: str, options: Options, command: str | None = None) -> HistoryResult:
    """`name` is a file in a git repository, or a published chart."""
    if options.apps:
        raise PreflightError("--history judges the file alone or with --run, and cannot be used with --app")
    if name == "-":
        raise PreflightError("--history needs a file in a git repository, not standard input")
    return _published(name, options, command) if is_remote(name) else _committed(name, options, command)


def _committed(name: str, options: Options, command: str | None) -> HistoryResult:
    from preflight.bisect.history.commits import find_commit

    bisection = bisect_file(name, options, command)
    settings = settings_for(surroundings(name), options)
    return HistoryResult(
        bisection, find_commit(Path(name), bisection.file, _judges(settings, command), options.progress)
    )


def _published(name: str, options: Options, command: str | None) -> HistoryResult:
    from preflight.bisect.history.published import find_version, published_values

    settings = settings_for(surroundings("-"), options)
    network = settings.runtime.network
    chart = chart_reference(name, network)
    if chart is None:
        raise PreflightError(f"{urls.redact(name)} is not a published chart; for git, clone it and name the file")
    file = published_values(chart, network)[0]
    bisection = bisect_source(file, settings, command)
    return HistoryResult(bisection, find_version(chart, _judges(settings, command), network))


def _judges(settings: Settings, command: str | None) -> Judges:
    if command is not None:
        by_command = command_judge(command, settings.runtime.process_seconds)
        return Judges(by_command, by_command)
    by_model = model_judge(settings.release, settings.tracking)
    return Judges(lambda file: surely_fails(file) or by_model(file), by_model)
