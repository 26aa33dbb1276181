"""The Python API. docs/api.md describes it; every other module may change without notice."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict, Unpack

from preflight.argocd.releases import Tracking
from preflight.compare.objects import ABSENT, Change
from preflight.diff.results import ApplicationDiff, Counts, DiffResult, FieldDiff, ObjectDiff
from preflight.jobs.check import run as _engine
from preflight.model.errors import PreflightError
from preflight.model.findings import Finding, Severity
from preflight.model.results import ApplicationResult, CheckResult, FileResult, Status, Verdict
from preflight.report import formats
from preflight.report.diff import formats as diff_formats
from preflight.settings.options import STAGES, SYNC, Options
from preflight.system import processes

__all__ = [
    "ABSENT",
    "ApplicationDiff",
    "ApplicationResult",
    "Change",
    "CheckResult",
    "Counts",
    "DiffResult",
    "FieldDiff",
    "FileResult",
    "Finding",
    "Manifests",
    "ObjectDiff",
    "PreflightError",
    "Severity",
    "Status",
    "Verdict",
    "check",
    "diff",
    "passes",
    "render",
    "report",
]

_Path = str | os.PathLike[str]


class _RenderOptions(TypedDict, total=False):
    argocd: str | None
    kube_version: str | None
    api_versions: Iterable[str]
    apps: Iterable[_Path]
    environments: Iterable[str]
    repo_urls: Iterable[str]
    branches: Iterable[str]
    tracking: str | None
    cluster_secrets: _Path | None
    config: _Path | None
    offline: bool
    allowed_hosts: Iterable[str]
    plugins: Mapping[str, str] | None


class Manifests(NamedTuple):
    """What one Application renders. An ApplicationSet is listed where it fails or is unchecked."""

    name: str
    namespace: str | None
    environment: str | None
    kind: str
    status: Status
    reason: str | None
    objects: tuple[dict[str, Any], ...]


def check(
    *targets: _Path,
    argocd: str | None = None,
    kube_version: str | None = None,
    api_versions: Iterable[str] = (),
    apps: Iterable[_Path] = (),
    environments: Iterable[str] = (),
    repo_urls: Iterable[str] = (),
    branches: Iterable[str] = (),
    tracking: str | None = None,
    cluster_secrets: _Path | None = None,
    config: _Path | None = None,
    baseline: _Path | None = None,
    stage: str = SYNC,
    since: str | None = None,
    upgrade_to: str | None = None,
    argo_workflows: str | None = None,
    offline: bool = False,
    allowed_hosts: Iterable[str] = (),
    plugins: Mapping[str, str] | None = None,
) -> CheckResult:
    """What `preflight check` finds. It prints nothing and edits no file.

    A target that cannot be read goes into the result's `errors`. Bad options or a bad config raise PreflightError.
    """
    if since and upgrade_to:
        raise PreflightError("since and upgrade_to cannot be used together")
    _require("stage", stage, STAGES)
    if tracking:
        _require("tracking", tracking, tuple(Tracking))
    options = Options(
        argocd=argocd,
        kube_version=kube_version,
        api_versions=_strings(api_versions),
        apps=_strings(apps),
        environments=_strings(environments),
        repo_urls=_strings(repo_urls),
        branches=_strings(branches),
        tracking=tracking,
        cluster_secrets=os.fspath(cluster_secrets) if cluster_secrets else None,
        config=os.fspath(config) if config else None,
        baseline=os.fspath(baseline) if baseline else None,
        stage=stage,
        since=since,
        upgrade_to=upgrade_to,
        argo_workflows=argo_workflows,
        offline=offline,
        allowed_hosts=_strings(allowed_hosts),
        plugins=_commands(plugins),
    )
    with processes.separate_run():
        return _engine.check(_strings(targets) or ["."], options)


def diff(target: _Path = ".", *, since: str, **options: Unpack[_RenderOptions]) -> DiffResult:
    """What `preflight diff` shows. Secret values are hidden in the result too."""
    from preflight.jobs import diff as job

    with processes.separate_run():
        return job.diff(os.fspath(target), _options(options)._replace(since=since))


def render(
    target: _Path = ".", *, application: str | None = None, **options: Unpack[_RenderOptions]
) -> tuple[Manifests, ...]:
    """What `preflight render` prints, for one Application or for all."""
    from preflight.jobs.render import render_all, render_application

    name, chosen = os.fspath(target), _options(options)
    with processes.separate_run():
        found = render_application(application, name, chosen) if application else render_all(name, chosen)
    if found.errors:
        raise PreflightError(found.errors[0])
    bodies = {it.key: tuple(one.body for one in it.resources) for it in found.applications if it.status is Status.OK}
    results = [(it.key, it.status, it.failure, it.gap) for it in found.applications]
    results += [(it.key, it.status, it.failure, it.gap) for it in found.sets]
    return tuple(
        Manifests(
            key.name,
            key.namespace or None,
            key.environment,
            key.kind,
            status,
            failure.error if failure else gap.message if gap else None,
            bodies.get(key, ()),
        )
        for key, status, failure, gap in results
    )


def passes(result: CheckResult, *, fail_on: str = "error", strict: bool = False) -> bool:
    """Whether `preflight check` would exit with 0."""
    _require("fail_on", fail_on, ("error", "warning", "never"))
    return _engine.exit_code(result, fail_on, strict) == 0


def report(result: CheckResult | DiffResult, format: str = "text", *, notes: bool = False) -> str:
    """The result as `--format` prints it, without colour."""
    if isinstance(result, DiffResult):
        _require("format", format, diff_formats.FORMATS)
        return diff_formats.render(result, format)
    _require("format", format, formats.FORMATS)
    return formats.render(result, format, notes=notes)


def _options(given: _RenderOptions) -> Options:
    if unknown := given.keys() - _RenderOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if tracking := given.get("tracking"):
        _require("tracking", tracking, tuple(Tracking))
    fields: dict[str, Any] = dict(given)
    for name, value in fields.items():
        if name == "plugins":
            fields[name] = _commands(value)
        elif isinstance(Options._field_defaults[name], tuple):
            fields[name] = _strings(value)
        elif isinstance(value, os.PathLike):
            fields[name] = os.fspath(value)
    return Options(**fields)


def _commands(plugins: object) -> tuple[tuple[str, str], ...]:
    plugins = plugins or {}
    if not isinstance(plugins, Mapping) or not all(it and isinstance(it, str) for it in (*plugins, *plugins.values())):
        raise PreflightError("plugins must map the name of each plugin to a shell command")
    return tuple(plugins.items())


def _strings(items: Iterable[_Path]) -> tuple[str, ...]:
    # One string is an iterable too, of its characters.
    return (os.fspath(items),) if isinstance(items, str | os.PathLike) else tuple(os.fspath(it) for it in items)


def _require(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise PreflightError(f"{name} is {value!r}, and must be one of {', '.join(choices)}")
