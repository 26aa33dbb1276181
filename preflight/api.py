"""The Python API. docs/api.md describes it; every other module may change without notice."""

from __future__ import annotations

import os
from collections.abc import Iterable

from preflight.argocd.releases import Tracking
from preflight.jobs.check import run as _engine
from preflight.model.errors import PreflightError
from preflight.model.findings import Finding, Severity
from preflight.model.results import ApplicationResult, CheckResult, FileResult, Status, Verdict
from preflight.report import formats
from preflight.settings.options import STAGES, SYNC, Options
from preflight.system import processes

__all__ = [
    "ApplicationResult",
    "CheckResult",
    "FileResult",
    "Finding",
    "PreflightError",
    "Severity",
    "Status",
    "Verdict",
    "check",
    "passes",
    "report",
]

_Path = str | os.PathLike[str]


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
    )
    with processes.separate_run():
        return _engine.check(_strings(targets) or ["."], options)


def passes(result: CheckResult, *, fail_on: str = "error", strict: bool = False) -> bool:
    """Whether `preflight check` would exit with 0."""
    _require("fail_on", fail_on, ("error", "warning", "never"))
    return _engine.exit_code(result, fail_on, strict) == 0


def report(result: CheckResult, format: str = "text", *, notes: bool = False) -> str:
    """The result as `--format` prints it, without colour."""
    _require("format", format, formats.FORMATS)
    return formats.render(result, format, notes=notes)


def _strings(items: Iterable[_Path]) -> tuple[str, ...]:
    # One string is an iterable too, of its characters.
    return (os.fspath(items),) if isinstance(items, str | os.PathLike) else tuple(os.fspath(it) for it in items)


def _require(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise PreflightError(f"{name} is {value!r}, and must be one of {', '.join(choices)}")
