"""One bisection, from a file's name to causes that are explained."""

from __future__ import annotations

import os
from pathlib import Path

from preflight.argocd.repo_server.manifests import MARKERS
from preflight.argocd.repo_server.verdicts import read_alone
from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.predicates import Rejection, command_judge, model_judge
from preflight.bisect.reducer import Cause
from preflight.bisect.search import Bisection, bisect
from preflight.discover.values_files import is_values_file
from preflight.files.tree import is_archive
from preflight.fix.markers import fix_markers
from preflight.helm.values import read_values
from preflight.jobs.bisect.results import BisectResult, ExplainedCause, NoLineAtFault, described, result_of
from preflight.jobs.check.values import refuse_if_binary
from preflight.jobs.targets.opening import read_named, repository_of, surroundings
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.words import listed
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, settings_for
from preflight.settings.target import Target


def bisect_file(name: str, options: Options, command: str | None = None, *, with_history: bool = False) -> BisectResult:
    """`with_history` asks for a result also where a render fails and no line of the file is at fault."""
    if is_archive(name) or Path(name).is_dir():
        raise PreflightError(f"{name}: bisect takes one YAML file; `preflight check` takes a whole chart")
    if name == "-" and options.apps and command is None:
        raise PreflightError("--app needs a file of the repository, not standard input")
    file = read_named(name)
    if command is None and (options.apps or options.environments or (file.local and _is_near_a_chart(file.local))):
        target = repository_around(name, options)
        path = target.path_inside(Path(name))
        if path is not None:
            return _bisect(target, path, file, options, command, with_history)
        if options.apps:
            raise PreflightError(f"{name}: no Application from --app reads this file")
    return _alone(file, settings_for(surroundings(name), options._replace(apps=())), options, command)


def bisect_in(target: Target, path: str, options: Options, command: str | None) -> BisectResult:
    """A file of a repository or a chart that was fetched, for the sake of its history."""
    tree = target.files
    file = tree.read(path) if tree.is_file(path) else SourceFile(tree.shown(path), b"")
    return _bisect(target, path, file, options, command, with_history=True)


def _bisect(
    target: Target, path: str, named: SourceFile, options: Options, command: str | None, with_history: bool
) -> BisectResult:
    if command is not None or not (options.apps or options.environments):
        settings = settings_for(target._replace(is_searched=False), options._replace(apps=()))
        alone = _alone(named, settings, options, command)
        is_values = is_values_file(path, target.files.is_file)
        is_read = is_values and command is None and alone.verdict in ("passes", "argocd-only")
        return _in_its_chart(target, path, alone, options, with_history) if is_read else alone
    from preflight.jobs.bisect.application import bisect_through_application

    refuse_if_binary(named)
    try:
        return bisect_through_application(target, target.files.read(path), options)
    except NoLineAtFault as blameless:
        if with_history:
            return blameless.result
        raise


def _in_its_chart(target: Target, path: str, alone: BisectResult, options: Options, with_history: bool) -> BisectResult:
    """What fails the chart comes before what fails a copy of the file. Nothing is fetched if there is an answer."""
    from preflight.jobs.bisect.application import below_roots, bisect_rendered
    from preflight.jobs.bisect.chart import chart_of, render_with

    if not (chart := chart_of(target.files, path)) or not target.files.is_file(path):
        return alone
    passes = alone.verdict == "passes"
    settings = settings_for(target, options._replace(offline=options.offline or not passes))
    try:
        readers = below_roots(target, settings, path) or render_with(target, settings, chart, path)
        found = bisect_rendered(target.files.read(path), *readers)
    except NoLineAtFault as blameless:
        return blameless.result if with_history and passes else alone._replace(notes=blameless.result.notes)
    except PreflightError as error:
        return alone._replace(notes=(str(error),))
    if not found.failing:
        return alone._replace(notes=found.notes)
    also = "a copy of this file also fails a directory source, as `preflight check` shows"
    return found._replace(file=alone.file, notes=(*found.notes, *[also] * (not passes)))


def _is_near_a_chart(location: Path) -> bool:
    return any((folder / "Chart.yaml").is_file() for folder in location.absolute().parents[:2])


def repository_around(name: str, options: Options) -> Target:
    """Outside any repository, a file in ci/ still has its chart."""
    chart = Path(name).absolute().parent.parent / "Chart.yaml"
    is_below = not options.apps and chart.is_file() and not Path(name).with_name("Chart.yaml").is_file()
    return repository_of([os.path.relpath(chart) if is_below else name], options)


def _alone(file: SourceFile, settings: Settings, options: Options, command: str | None) -> BisectResult:
    if command is not None and options.apps:
        raise PreflightError("--run and --app each say how to judge a candidate: give one of them")
    refuse_if_binary(file)
    return _by_model(file, settings) if command is None else _by_command(file, settings, command)


def _by_model(file: SourceFile, settings: Settings) -> BisectResult:
    release = settings.release
    found = bisect(Oracle(file, model_judge(release, settings.tracking), settings.runtime.network.progress))
    if found.failure is Outcome.UNDECIDED:
        raise PreflightError(f"{file.path}: {read_alone(file, release).verdict.error}")
    causes = [_explained(cause, found, file, settings) for cause in found.causes]
    reading = read_values(file, release.helm_major)
    alone = read_alone(file, release, settings.tracking)
    fix = fix_markers(file, reading, release) if reading.values and alone.decoding.by_markers else None
    result = result_of(file, settings, found, causes)._replace(
        fix=fix and f"{fix.advice}; `preflight check --fix` does it"
    )
    return result._replace(verdict="both") if reading.error and alone.verdict.ok is False else result


def _explained(cause: Cause, found: Bisection, file: SourceFile, settings: Settings) -> ExplainedCause:
    small = file.with_text(cause.reproducer)
    helm, argocd = (
        read_values(small, settings.release.helm_major).error,
        read_alone(small, settings.release, settings.tracking),
    )
    if argocd.decoding.by_markers and not helm:
        why = (
            "Argo CD reads every YAML file of a directory source as a manifest. It ignores one that does not decode, "
            f"unless the text holds {listed(MARKERS)}, even in comments."
        )
    elif helm:
        why = "Helm cannot read these lines as values."
    else:
        why = "In a directory source, Argo CD cannot make a valid object of these lines."
    verdict = Rejection(str(helm) if helm else None, argocd.verdict.error)
    return described(cause, found, why)._replace(
        verdict=verdict.verdict, helm_error=verdict.helm, argocd_error=verdict.argocd
    )


def _by_command(file: SourceFile, settings: Settings, command: str) -> BisectResult:
    # One at a time, as `git bisect run` does: the command may use a port or a file of its own.
    seconds = settings.runtime.process_seconds
    oracle = Oracle(file, command_judge(command, seconds), settings.runtime.network.progress)
    if oracle.ask(file.text) is Outcome.UNDECIDED:
        raise PreflightError(f"--run: on {file.path} itself, the command exits with 125 or takes over {seconds:g} s")
    found = bisect(oracle)
    if found.failure is not Outcome.PASSES and not found.causes:
        raise PreflightError(
            "--run: the command fails on an empty file too, so no line is the cause; try it in a shell"
        )
    causes = [
        described(cause, found, "The command fails on these lines, and on no part of them.") for cause in found.causes
    ]
    return result_of(file, settings, found, causes)._replace(command=command)
