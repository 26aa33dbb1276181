"""One bisection, from a file's name to causes that are explained."""

from __future__ import annotations

from pathlib import Path

from preflight.argocd.repo_server.manifests import MARKERS
from preflight.argocd.repo_server.verdicts import read_alone
from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.predicates import Rejection, command_judge, model_judge
from preflight.bisect.reducer import Cause
from preflight.bisect.search import Bisection, bisect
from preflight.files.tree import is_archive
from preflight.fix.markers import fix_markers
from preflight.helm.values import read_values
from preflight.jobs.bisect.results import BisectResult, ExplainedCause, described, result_of
from preflight.jobs.check.values import refuse_if_binary
from preflight.jobs.targets.opening import read_named, surroundings
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.words import listed
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, settings_for


def bisect_file(name: str, options: Options, command: str | None = None) -> BisectResult:
    if command is not None and options.apps:
        raise PreflightError("--run and --app each say how to judge a candidate: give one of them")
    if is_archive(name) or Path(name).is_dir():
        raise PreflightError(f"{name}: bisect takes one YAML file; `preflight check` takes a whole chart")
    file = read_named(name)
    refuse_if_binary(file)
    if options.apps:
        from preflight.jobs.bisect.application import bisect_through_application

        return bisect_through_application(name, options)
    settings = settings_for(surroundings(name), options)
    return bisect_source(file, settings, command)


def bisect_source(file: SourceFile, settings: Settings, command: str | None = None) -> BisectResult:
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
