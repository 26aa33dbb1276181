"""What git knows about the folder being checked. Each fact costs one git process, when it is first asked for."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from preflight.fetch.git.process import complaint, run_git
from preflight.model.errors import GapReason, PreflightError, Unchecked
from preflight.system.processes import Finished

_NO_ANSWER = 1
"""git's exit code for a setting, branch or commit that does not exist."""


class WorkingCopy:
    """If git refuses the repository or cannot read it, every fact raises PreflightError."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._is_accepted = False

    @classmethod
    def find(cls, path: Path) -> WorkingCopy | None:
        """The work tree that holds a file or folder."""
        path = Path(os.path.realpath(path))
        for folder in (path, *path.parents):
            marker = folder / ".git"
            if os.path.isfile(marker) or os.path.isfile(marker / "HEAD"):  # noqa: PTH113
                return cls(folder)
        return None

    @cached_property
    def remote_urls(self) -> tuple[str, ...]:
        """As configured, so possibly with credentials: show them through `urls.redact`."""
        settings = self._ask("config", "--null", "--get-regexp", r"^remote\..*\.(url|pushurl)$") or ""
        if not settings:
            # `git config` passes over a repository that it refuses, without a word.
            self._require_accepted()
        return tuple(dict.fromkeys(setting.partition("\n")[2] for setting in settings.split("\0") if setting))

    @cached_property
    def branch(self) -> str | None:
        """None when HEAD is detached."""
        ref = self._ask("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    @cached_property
    def default_branch(self) -> str | None:
        """The branch that `targetRevision: HEAD` means. Clones made in CI often do not record it."""
        listing = self._demand("for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/origin", "refs/heads")
        refs = dict(line.split(" ") for line in listing.split("\n") if line)
        if recorded := refs.get("refs/remotes/origin/HEAD"):
            return recorded.removeprefix("refs/remotes/origin/")
        usual = (f"{place}/{name}" for place in ("refs/remotes/origin", "refs/heads") for name in ("main", "master"))
        return next((ref.rpartition("/")[2] for ref in usual if ref in refs), None)

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self.commit_of("HEAD")

    @cached_property
    def ignored(self) -> frozenset[str]:
        """Untracked files and folders that git ignores, relative to `root`."""
        listing = self._demand("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return frozenset(path.rstrip("/") for path in listing.split("\0") if path)

    @cached_property
    def sparse(self) -> frozenset[str]:
        """The tracked files that a sparse checkout leaves out, relative to `root`."""
        own = self.root / ".git"
        if own.is_file():
            own = self.root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
        if not os.path.isfile(own / "info/sparse-checkout"):  # noqa: PTH113
            return frozenset()
        skipped = (row[2:] for row in self._demand("ls-files", "-z", "-t").split("\0") if row.startswith("S "))
        return frozenset(path for path in skipped if not os.path.lexists(self.root / path))

    def commit_of(self, revision: str) -> str | None:
        return self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def merge_base(self, revision: str) -> str | None:
        """Where HEAD left `revision`. None if a shallow clone hides it."""
        commit = self.commit_of(revision)
        return self._ask("merge-base", commit, "HEAD") if commit else None

    def _ask(self, *arguments: str) -> str | None:
        """For a question that may have no answer."""
        finished = self._run(arguments)
        if finished and finished.code not in (0, _NO_ANSWER):
            self._require_accepted()
        return os.fsdecode(finished.stdout).removesuffix("\n") if finished and not finished.code else None

    def _demand(self, *arguments: str) -> str:
        finished = self._run(arguments)
        if finished and finished.code:
            raise self._refusal(finished)
        self._is_accepted = True
        return os.fsdecode(finished.stdout) if finished else ""

    def _require_accepted(self) -> None:
        if not self._is_accepted:
            self._demand("rev-parse", "--git-dir")

    def _run(self, arguments: Sequence[str]) -> Finished | None:
        try:
            finished = run_git(arguments, self.root)
        except Unchecked as error:
            # Without git, the files can still be checked.
            if error.reason in (GapReason.PROGRAM_MISSING, GapReason.NOT_FOLLOWED):
                return None
            raise PreflightError(f"cannot read the git repository in {self.root}: {error}") from error
        if finished.code < 0:
            raise PreflightError(f"git was killed by signal {-finished.code}")
        return finished

    def _refusal(self, failed: Finished) -> PreflightError:
        if b"safe.directory" in failed.stderr:
            return PreflightError(
                f"git refuses the repository in {self.root}, because it has another owner (dubious ownership); "
                f"if you trust it, run `git config --global --add safe.directory {shlex.quote(str(self.root))}`"
            )
        return PreflightError(f"git cannot read the repository in {self.root}: {complaint(failed.stderr)}")
