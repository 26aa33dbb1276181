"""The outcome of one check."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from preflight.model.errors import GapReason
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey


class Verdict(NamedTuple):
    """What one tool does with one file. `ok` is None where it could not be checked, and `error` then says why."""

    ok: bool | None
    error: str | None = None
    objects: int | None = None


class FileResult(NamedTuple):
    path: str
    helm: Verdict
    argocd: Verdict


class Status(StrEnum):
    OK = "ok"
    FAILS = "fails"
    UNCHECKED = "unchecked"


class ApplicationResult(NamedTuple):
    name: str
    namespace: str | None
    path: str
    status: Status
    objects: int | None = None
    reason: str | None = None
    kind: str = "Application"
    """An ApplicationSet is listed where it fails, or where what it makes is unknown."""
    environment: str | None = None
    sync: Status | None = None
    """None if that stage did not run."""
    gap: GapReason | None = None
    """Why it is unchecked, for programs. `reason` says it in words."""
    key: AppKey | None = None
    kubernetes: str | None = None
    """The version of the API server that was asked."""
    not_validated: int = 0
    """How many of its objects have no CRD in sight."""

    @property
    def is_unchecked(self) -> bool:
        return Status.UNCHECKED in (self.status, self.sync)

    @property
    def title(self) -> str:
        return self.key.title if self.key else self.name


class CheckResult(NamedTuple):
    argocd: str
    findings: tuple[Finding, ...] = ()
    files: tuple[FileResult, ...] = ()
    applications: tuple[ApplicationResult, ...] = ()
    fixed: tuple[Finding, ...] = ()
    """Findings that the change removed, under `--since`, or that `--fix` repaired."""
    notices: tuple[str, ...] = ()
    """Remarks on the run, such as a Helm of another major version than Argo CD's."""
    errors: tuple[str, ...] = ()
    """Targets and files that could not be read. Any of these makes the exit code 2."""
    suppressed: int = 0
    """How many findings an ignore comment, the baseline or `--since` left out."""
    examined: tuple[SourceFile, ...] = ()
    """The user's files that the rules were run on."""
    upgrade_to: str | None = None
    """The release that `argocd` is compared with. `files` and `applications` then hold its verdicts."""
    none_checked: bool = False
    """Whether the repository makes Applications, and nothing that was checked leads to any. A notice says more."""

    def total(self, severity: Severity) -> int:
        return sum(finding.severity is severity for finding in self.findings)

    @property
    def unchecked(self) -> int:
        files = sum(file.helm.ok is None or file.argocd.ok is None for file in self.files)
        return self.none_checked + files + sum(application.is_unchecked for application in self.applications)
