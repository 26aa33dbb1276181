"""A bisection that is judged by the render of an Application, or by its sync if it renders."""

from __future__ import annotations

from pathlib import Path

from preflight.analysis.subject import Subject
from preflight.argocd.repo_server.source_types import joined
from preflight.bisect.oracle import Oracle
from preflight.bisect.render import file_judge
from preflight.bisect.search import bisect
from preflight.jobs.bisect.results import BisectResult, described, result_of, verdict_of
from preflight.jobs.bisect.sync import SyncTrials
from preflight.jobs.rendering import Rendering
from preflight.jobs.sync.stage import SyncStage
from preflight.jobs.targets.opening import repository_of
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.rules.registry import run_rules
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, settings_for
from preflight.snapshot.applications import RenderedApplication, SourceType
from preflight.system.processes import CORES, Threads


def bisect_through_application(name: str, options: Options) -> BisectResult:
    if name == "-":
        raise PreflightError("--app needs a file of the repository, not standard input")
    target = repository_of([name], options)
    settings, file = settings_for(target, options), target.read(Path(name))
    rendering = Rendering(target, settings)
    snapshot = rendering.snapshot()
    if snapshot.errors:
        raise snapshot.errors[0].error
    rendered = Subject.of(_reader_of(file, list(snapshot.applications.values())), rendering.prober)
    notes: list[str] = []
    if settings.syncs and not rendered.failure:
        with SyncStage(settings) as stage:
            trials = SyncTrials(snapshot, rendering, stage.servers)
            for reader in (one for one in snapshot.applications.values() if not one.gap and _depends_on(one, file)):
                if isinstance(outcome := trials.failure(reader), Finding):
                    return _by_sync(file, reader, outcome, trials, settings)
                notes += [f"its sync is unchecked: {outcome.message}"] if outcome else []
    with Threads(CORES) as pool:
        found = bisect(Oracle(file, file_judge(rendered, rendered.prober), options.progress, pool))
    if rendered.failure and not found.causes:
        raise PreflightError(
            f'Application "{rendered.application.name}" fails whatever {file.path} holds: {rendered.failure.error}'
        )
    causes = []
    for cause in found.causes:
        failure = rendered.trial(edits={file.path: file.with_text(cause.reproducer).data}).failure
        is_output = verdict_of(cause.failure) == "argocd-only" and any(source.helm for source in rendered.sources)
        why = "With these lines " + (
            "Helm renders, and Argo CD rejects the output." if is_output else "the render fails."
        )
        causes.append(described(cause, found, why)._replace(argocd_error=failure.error if failure else None))
    later = (
        [finding for finding in run_rules("application", rendered) if finding.severity is Severity.ERROR]
        if not rendered.failure
        else []
    )
    notes.extend(
        f"it renders, but {one.path}:{one.line} fails later, as `preflight check` shows: {one.message}" for one in later
    )
    is_built = {source.type for source in rendered.sources} - {SourceType.REF} == {SourceType.KUSTOMIZE}
    result = result_of(file, settings, found, causes)._replace(
        application=rendered.application.name, notes=tuple(dict.fromkeys(notes))
    )
    return result._replace(tool="Kustomize") if is_built else result


def _by_sync(
    file: SourceFile, rendered: RenderedApplication, failure: Finding, trials: SyncTrials, settings: Settings
) -> BisectResult:
    name = rendered.application.name
    with Threads(CORES) as pool:
        found = bisect(Oracle(file, trials.judge(rendered), settings.runtime.network.progress, pool))
    if not found.causes:
        error = failure.tool_error or failure.message
        raise PreflightError(f'the sync of Application "{name}" fails whatever {file.path} holds: {error}')
    causes = []
    for cause in found.causes:
        own = trials.failure_with(rendered, file.with_text(cause.reproducer))
        own = own if isinstance(own, Finding) else failure
        why = f"With these lines the Application renders. {own.message}."
        causes.append(described(cause, found, why)._replace(argocd_error=own.tool_error))
    return result_of(file, settings, found, causes)._replace(application=name, fix=failure.fix)


def _reader_of(file: SourceFile, applications: list[RenderedApplication]) -> RenderedApplication:
    """Of the Applications that depend on the file, the first that fails."""
    readers = [rendered for rendered in applications if _depends_on(rendered, file)]
    if failing := next((rendered for rendered in readers if rendered.failure), None):
        return failing
    for rendered in readers or applications:
        if reason := (rendered.gap and rendered.gap.message) or (rendered.failure and rendered.failure.error):
            raise PreflightError(f'Application "{rendered.application.name}" cannot be rendered: {reason}')
    if not readers:
        raise PreflightError(f"{file.path}: no Application from --app reads this file")
    return readers[0]


def _depends_on(rendered: RenderedApplication, file: SourceFile) -> bool:
    for source in rendered.sources:
        read = [source.tree.read(joined(source.folder, path)) for path in source.manifest_paths if source.tree]
        read += [entry.file for entry in source.helm.value_files if entry.file] if source.helm else []
        if any(other.path == file.path for other in read):
            return True
        if source.type is SourceType.KUSTOMIZE and rendered.tree.path_of(file) in rendered.inputs:
            return True
        is_built_here = source.is_local and source.type in (SourceType.HELM, SourceType.KUSTOMIZE)
        if is_built_here and file.local and file.local.is_relative_to(rendered.tree.root / source.folder):
            return True
    return False
