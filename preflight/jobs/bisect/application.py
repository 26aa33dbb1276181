"""A bisection that is judged by the render of an Application, or by its sync if it renders."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence

from preflight.analysis.subject import Subject
from preflight.bisect.bystanders import without_bystanders
from preflight.bisect.oracle import Judge, Oracle
from preflight.bisect.render import file_judge
from preflight.bisect.search import Bisection, bisect
from preflight.discover.roots import values_of
from preflight.files.paths import folders_above, joined
from preflight.files.touched import Touched
from preflight.jobs.bisect.results import BisectResult, Failing, NoLineAtFault, described, result_of, verdict_of
from preflight.jobs.bisect.sync import SyncTrials
from preflight.jobs.rendering import Rendering
from preflight.jobs.sync.stage import SyncStage
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey
from preflight.render.walk.selection import Selection
from preflight.rules.registry import run_rules
from preflight.settings.options import Options
from preflight.settings.resolved import Settings, settings_for
from preflight.settings.target import Target
from preflight.snapshot.applications import RenderedApplication, SourceType
from preflight.snapshot.snapshot import Snapshot
from preflight.system.processes import CORES, Threads


def bisect_through_application(target: Target, file: SourceFile, options: Options) -> BisectResult:
    rendering = Rendering(target, settings_for(target, options))
    return bisect_rendered(file, rendering, rendering.snapshot())


def below_roots(target: Target, settings: Settings, path: str) -> tuple[Rendering, Snapshot] | None:
    """The Applications that give a values file to Helm, where the config or a root chart says which there are."""
    if not any(environment.root_files for environment in settings.environments):
        return None
    rendering = Rendering(target, settings)
    snapshot = rendering.snapshot(Selection(Touched([path], [rendering.tree])))
    readers = {key: one for key, one in snapshot.applications.items() if not one.gap and path in values_of(one)}
    if not readers or snapshot.errors:
        return None
    # Their sync may need the CRDs of the others.
    is_synced = settings.syncs and not any(one.failure for one in readers.values())
    snapshot = rendering.snapshot() if is_synced else snapshot
    return rendering, dataclasses.replace(snapshot, applications=readers | _apart_from(path, snapshot.applications))


def _apart_from(path: str, applications: Mapping[AppKey, RenderedApplication]) -> dict[AppKey, RenderedApplication]:
    """Less the users of the same chart with other values, whose faults are not this file's."""
    return {key: one for key, one in applications.items() if one.inputs.isdisjoint(folders_above(path))}


def bisect_rendered(file: SourceFile, rendering: Rendering, snapshot: Snapshot) -> BisectResult:
    settings = rendering.settings
    if snapshot.errors:
        raise snapshot.errors[0].error
    rendered = Subject.of(_reader_of(file, list(snapshot.applications.values())), rendering.prober)
    notes: list[str] = []
    if settings.syncs and not rendered.failure:
        with SyncStage(settings) as stage:
            trials = SyncTrials(snapshot, rendering, stage.servers)
            for reader in (one for one in snapshot.applications.values() if not one.gap and _depends_on(one, file)):
                if isinstance(outcome := trials.failure(reader, is_traced=True), Finding):
                    return _by_sync(file, reader, outcome, trials, settings)
                notes += [f"its sync is unchecked: {outcome.message}"] if outcome else []
    errors = [finding for finding in run_rules("application", rendered) if finding.severity is Severity.ERROR]
    found = _search(file, rendered, file_judge(rendered, rendered.prober), errors, settings)
    if rendered.failure and not found.causes:
        message = (
            f"{_named(rendered)} fails whatever {file.path} holds{_elsewhere(file, errors)}: {rendered.failure.error}"
        )
        raise NoLineAtFault(message, _through(rendered, result_of(file, settings, found, []), Failing(rendered.key)))
    causes = []
    for cause in found.causes:
        failure = rendered.trial(edits={file.path: file.with_text(cause.reproducer).data}).failure
        is_output = verdict_of(cause.failure) == "argocd-only" and any(source.helm for source in rendered.sources)
        why = "With these lines " + (
            "Helm renders, and Argo CD rejects the output." if is_output else "the render fails."
        )
        causes.append(described(cause, found, why)._replace(argocd_error=failure.error if failure else None))
    later = [] if rendered.failure else errors
    notes.extend(
        f"it renders, but {one.path}:{one.line} fails later, as `preflight check` shows: {one.message}" for one in later
    )
    is_built = {source.type for source in rendered.sources} - {SourceType.REF} == {SourceType.KUSTOMIZE}
    result = result_of(file, settings, found, causes)._replace(notes=tuple(dict.fromkeys(notes)))
    result = _through(rendered, result, Failing(rendered.key) if rendered.failure else None)
    return result._replace(tool="Kustomize") if is_built else result


def _by_sync(
    file: SourceFile, rendered: RenderedApplication, failure: Finding, trials: SyncTrials, settings: Settings
) -> BisectResult:
    failing = Failing(rendered.key, at_sync=True)
    found = _search(file, rendered, trials.judge(rendered), [failure], settings)
    if not found.causes:
        error = failure.tool_error or failure.message
        message = (
            f"the sync of {_named(rendered)} fails whatever {file.path} holds{_elsewhere(file, [failure])}: {error}"
        )
        raise NoLineAtFault(message, _through(rendered, result_of(file, settings, found, []), failing))
    causes = []
    for cause in found.causes:
        own = trials.failure_with(rendered, file.with_text(cause.reproducer))
        own = own if isinstance(own, Finding) else failure
        why = f"With these lines the Application renders. {own.message}."
        causes.append(described(cause, found, why)._replace(argocd_error=own.tool_error))
    return _through(rendered, result_of(file, settings, found, causes)._replace(fix=failure.fix), failing)


def _search(
    file: SourceFile, rendered: RenderedApplication, judge: Judge, errors: Sequence[Finding], settings: Settings
) -> Bisection:
    """`errors` are what a check reports of the failure."""
    with Threads(CORES) as pool:
        oracle = Oracle(file, judge, settings.runtime.network.progress, pool)
        found = bisect(oracle)
        if not any(source.helm for source in rendered.sources):
            return found
        blamed = {line for finding in errors if finding.path == file.path for line in finding.lines}
        return without_bystanders(found, oracle, blamed)


def _elsewhere(file: SourceFile, errors: Sequence[Finding]) -> str:
    return next((f" (see {one.path}:{one.line})" for one in errors if one.path != file.path), "")


def _through(rendered: RenderedApplication, result: BisectResult, failing: Failing | None) -> BisectResult:
    return result._replace(application=rendered.key.name, failing=failing)


def _named(rendered: RenderedApplication) -> str:
    return f'{"the chart" if rendered.key.is_chart else "Application"} "{rendered.key.name}"'


def _reader_of(file: SourceFile, applications: list[RenderedApplication]) -> RenderedApplication:
    """Of the Applications that depend on the file, the first that fails."""
    readers = [rendered for rendered in applications if _depends_on(rendered, file)]
    if failing := next((rendered for rendered in readers if rendered.failure), None):
        return failing
    for rendered in readers or applications:
        if reason := (rendered.gap and rendered.gap.message) or (rendered.failure and rendered.failure.error):
            raise PreflightError(f"{_named(rendered)} cannot be rendered: {reason}")
    if not readers:
        raise PreflightError(f"{file.path}: no Application from --app reads this file")
    return readers[0]


def _depends_on(rendered: RenderedApplication, file: SourceFile) -> bool:
    if rendered.application.node.file.path == file.path or (rendered.runs_a_command and rendered.tree.path_of(file)):
        return True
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
