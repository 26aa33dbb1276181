"""Why preflight has no verdict, as opposed to the verdicts of the tools that it models."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class GapReason(StrEnum):
    """Why something is unchecked. The values are part of the JSON report."""

    OFFLINE = "offline"  # it is not in the cache, and may not be fetched
    HOST_NOT_ALLOWED = "host-not-allowed"
    CREDENTIALS = "credentials"  # the server wants a login
    UNREACHABLE = "unreachable"  # the server is down or silent, or its answer is of no use
    PROGRAM_MISSING = "program-missing"
    PLUGIN = "plugin"
    PARAMETERS = "parameters"  # a generator asks a service or a cluster
    CLUSTER_APIS = "cluster-apis"
    BUILD_OPTIONS = "build-options"
    PLACEHOLDER = "placeholder"  # another tool fills the file in first
    VALUES_NEEDED = "values-needed"  # a chart's defaults lack a value that it requires
    NOT_CHECKED_OUT = "not-checked-out"  # a submodule, or what a sparse checkout leaves out
    NOT_RENDERED = "not-rendered"  # what would make it fails, or nothing renders it
    LIMIT = "limit"  # of size, depth or time
    NOT_FOLLOWED = "not-followed"  # preflight does not model it, or it would be unsafe to
    MACHINE = "machine"  # a file cannot be read or written, or a program dies; the exit code is then 2


class Gap(NamedTuple):
    reason: GapReason
    message: str


class PreflightError(Exception):
    """The job cannot be done. The message is one line that names the cause."""

    @property
    def gap(self) -> Gap:
        """For a job that goes on without this part."""
        return Gap(GapReason.MACHINE, str(self))


class Unreadable(PreflightError):
    """This machine will not give a file or folder, whatever the repository holds."""


class Unread(NamedTuple):
    """A part of the repository that no verdict covers."""

    path: str
    """Relative to the root, or empty if it is no one file."""
    error: PreflightError


class Unchecked(PreflightError):
    """Something needed for a verdict is missing. The message names the flag or setting that supplies it."""

    def __init__(self, message: str, reason: GapReason = GapReason.NOT_FOLLOWED) -> None:
        super().__init__(message)
        self.reason = reason

    @property
    def gap(self) -> Gap:
        return Gap(self.reason, str(self))


class Refused(PreflightError):
    """A source answered, and Argo CD would fail on the answer: no such revision, chart or version, a bad archive."""

    @property
    def gap(self) -> Gap:
        return Gap(GapReason.UNREACHABLE, str(self))


class Stalled(Unchecked):
    """The server took the request and did not answer in time, so asking it more costs as long again."""

    def __init__(self, message: str, reason: GapReason = GapReason.UNREACHABLE) -> None:
        super().__init__(message, reason)
