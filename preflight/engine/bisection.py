"""One bisection, from a file's name to causes that are explained."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from preflight.argocd.manifests import MARKERS
from preflight.argocd.verdicts import read_alone
from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.predicates import Rejection, command_judge, model_judge
from preflight.bisect.reducer import Cause
from preflight.bisect.search import Bisection, bisect
from preflight.engine.options import Options
from preflight.engine.settings import Settings, settings_for
from preflight.engine.targets import Target, marked_root, read_named, repository_of
from preflight.engine.values import refuse_if_binary
from preflight.fix.markers import fix_markers
from preflight.helm.values import read_values
from preflight.model import limits
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.words import listed

if TYPE_CHECKING:
    from preflight.render.results import RenderedApplication


class ExplainedCause(NamedTuple):
    verdict: str
    lines: tuple[int, ...]
    context: tuple[int, ...]
    reproducer: str
    fix_lines: tuple[int, ...]
    """Its share of the lines to change."""
    why: str
    helm_error: str | None = None
    argocd_error: str | None = None


class BisectResult(NamedTuple):
    file: SourceFile
    argocd: str
    verdict: str
    causes: list[ExplainedCause]
    fix_lines: tuple[int, ...]
    evaluations: int
    has_more_causes: bool
    fix: str | None = None
    application: str | None = None
    command: str | None = None


def bisect_file(name: str, options: Options, command: str | None = None) -> BisectResult:
    if command is not None and options.apps:
        raise PreflightError("--run and --app each say how to judge a candidate: give one of them")
    file = read_named(name)
    refuse_if_binary(file)
    if options.apps:
        return _through_application(name, options)
    settings = settings_for(Target(marked_root(Path(name).absolute().parent) or Path.cwd()), options)
    return bisect_source(file, settings, command)


def bisect_source(file: SourceFile, settings: Settings, command: str | None = None) -> BisectResult:
    return _by_model(file, settings) if command is None else _by_command(file, settings, command)


def _by_model(file: SourceFile, settings: Settings) -> BisectResult:
    release = settings.release
    found = bisect(Oracle(file, model_judge(release, settings.tracking), settings.options.progress))
    if found.failure is Outcome.UNDECIDED:
        raise PreflightError(f"{file.path}: {read_alone(file, release).verdict.error}")
    causes = [_explained(cause, found, file, settings) for cause in found.causes]
    reading = read_values(file, release.helm_major)
    alone = read_alone(file, release, settings.tracking)
    fix = fix_markers(file, reading, release) if reading.values and alone.decoding.by_markers else None
    result = _result(file, settings, found, causes)._replace(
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
    return _cause(cause, found, why)._replace(
        verdict=verdict.verdict, helm_error=verdict.helm, argocd_error=verdict.argocd
    )


def _by_command(file: SourceFile, settings: Settings, command: str) -> BisectResult:
    # One at a time, as `git bisect run` does: the command may use a port or a file of its own.
    seconds = settings.options.timeout or limits.PROCESS_SECONDS
    oracle = Oracle(file, command_judge(command, seconds), settings.options.progress)
    if oracle.ask(file.text) is Outcome.UNDECIDED:
        raise PreflightError(f"--run: on {file.path} itself, the command exits with 125 or takes over {seconds:g} s")
    found = bisect(oracle)
    if found.failure is not Outcome.PASSES and not found.causes:
        raise PreflightError("--run: the command fails on an empty file too, so no line is the cause")
    causes = [
        _cause(cause, found, "The command fails on these lines, and on no part of them.") for cause in found.causes
    ]
    return _result(file, settings, found, causes)._replace(command=command)


def _through_application(name: str, options: Options) -> BisectResult:
    from concurrent.futures import ThreadPoolExecutor

    from preflight.bisect.render import file_judge
    from preflight.engine.applications import Deployment
    from preflight.render.tools import CORES

    if name == "-":
        raise PreflightError("--app needs a file of the repository, not standard input")
    target = repository_of([name], options.apps)
    settings, file = settings_for(target, options), target.read(Path(name))
    estate = Deployment(target, settings).estate
    if estate.errors:
        raise PreflightError(estate.errors[0])
    rendered = _reader_of(file, estate.applications)
    with ThreadPoolExecutor(CORES) as pool:
        found = bisect(Oracle(file, file_judge(rendered), options.progress, pool))
    if rendered.failure and not found.causes:
        raise PreflightError(
            f'Application "{rendered.application.name}" fails whatever {file.path} holds: {rendered.failure.error}'
        )
    causes = []
    for cause in found.causes:
        failure = rendered.render_again(
            rendered.application, {file.path: file.with_text(cause.reproducer).data}
        ).failure
        is_output = _verdict(cause.failure) == "argocd-only" and any(source.helm for source in rendered.sources)
        why = "With these lines " + (
            "Helm renders, and Argo CD rejects the output." if is_output else "the render fails."
        )
        causes.append(_cause(cause, found, why)._replace(argocd_error=failure.error if failure else None))
    return _result(file, settings, found, causes)._replace(application=rendered.application.name)


def _reader_of(file: SourceFile, applications: list[RenderedApplication]) -> RenderedApplication:
    """Of the Applications that depend on the file, the first that fails."""
    readers = [rendered for rendered in applications if _depends_on(rendered, file)]
    if failing := next((rendered for rendered in readers if rendered.failure), None):
        return failing
    for rendered in readers or applications:
        if reason := rendered.unchecked or (rendered.failure and rendered.failure.error):
            raise PreflightError(f'Application "{rendered.application.name}" cannot be rendered: {reason}')
    if not readers:
        raise PreflightError(f"{file.path}: no Application from --app reads this file")
    return readers[0]


def _depends_on(rendered: RenderedApplication, file: SourceFile) -> bool:
    for source in rendered.sources:
        read = [item.file for item in source.directory_files]
        read += [entry.file for entry in source.helm.value_files if entry.file] if source.helm else []
        if any(other.path == file.path for other in read):
            return True
        is_built_here = source.is_local and source.type in ("Helm", "Kustomize")
        if is_built_here and file.local and file.local.is_relative_to(rendered.tree.root / source.folder):
            return True
    return False


def _cause(cause: Cause, found: Bisection, why: str) -> ExplainedCause:
    others = {line for other in found.causes if other is not cause for line in other.lines}
    share = [
        line for line in found.fix_lines if line in cause.lines or (cause is found.causes[0] and line not in others)
    ]
    return ExplainedCause(_verdict(cause.failure), cause.lines, cause.context, cause.reproducer, tuple(share), why)


def _result(file: SourceFile, settings: Settings, found: Bisection, causes: list[ExplainedCause]) -> BisectResult:
    return BisectResult(
        file,
        str(settings.release),
        _verdict(found.failure),
        causes,
        found.fix_lines,
        found.evaluations,
        found.has_more_causes,
    )


def _verdict(failure: object) -> str:
    return failure.verdict if isinstance(failure, Rejection) else "passes" if failure is Outcome.PASSES else "command"
