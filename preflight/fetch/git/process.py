"""How git is started: with the user's credentials, but no prompt, no hook and nothing from the repository."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from preflight.fetch import urls
from preflight.model import limits
from preflight.model.errors import GapReason
from preflight.system import processes

_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.autocrlf=false",
    "credential.interactive=false",
    "fetch.recurseSubmodules=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
# Inside a git hook these are set, and would turn every command on the user's repository.
REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_ENVIRONMENT = {
    "GCM_INTERACTIVE": "never",
    # No transport unless a caller names one, so that a partial clone cannot fetch on its own.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_ASKPASS": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    "SSH_ASKPASS_REQUIRE": "never",
}
# Lines that start with "remote:" are the server's, and say nothing about this machine.
_MACHINE_FAULT = (
    rb"(?m)^(?!remote:).*(No space left on device|Disk quota exceeded|Read-only file system|Input/output error"
    rb"|Too many open files|File too large|Cannot allocate memory|Out of memory|unable to (write|create) .*file)"
)
_WANTS_LOGIN = (
    rb"could not read (Username|Password)|Authentication failed|Permission denied \(|Host key verification failed"
    rb"|returned error: 40[13]|[Rr]epository (.* )?not found|unable to get password"
)


def run_git(
    arguments: Sequence[str],
    folder: Path,
    *,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    seconds: float = limits.PROCESS_SECONDS,
) -> processes.Finished:
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    environment = inherited | _ENVIRONMENT | dict(env or {})
    return processes.run(["git", *settings, *arguments], cwd=folder, env=environment, stdin=stdin, seconds=seconds)


def git_output(folder: Path, *arguments: str) -> str | None:
    """What a command prints, or None if it fails."""
    finished = run_git(arguments, folder)
    return os.fsdecode(finished.stdout).removesuffix("\n") if finished.code == 0 else None


def reason_of(failed: processes.Finished) -> GapReason:
    if failed.code < 0 or re.search(_MACHINE_FAULT, failed.stderr):
        return GapReason.MACHINE
    return GapReason.CREDENTIALS if re.search(_WANTS_LOGIN, failed.stderr) else GapReason.NOT_CHECKED_OUT


def complaint(stderr: bytes) -> str:
    """The line of git's errors that names the cause."""
    lines = [line.strip() for line in stderr.decode(errors="replace").splitlines()]
    cause = next((line for line in lines if line and not line.lower().startswith(("warning:", "hint:"))), "git failed")
    return urls.redact(cause.removeprefix("fatal: ").removeprefix("error: "))[:300]
