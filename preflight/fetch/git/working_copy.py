"""What git knows about the folder being checked. Each fact costs one git process, when it is first asked for."""

from __future__ import annotations

import os
from functools import cached_property
from pathlib import Path

from preflight.fetch.git.process import git_output
from preflight.model.errors import Unchecked


class WorkingCopy:
    def __init__(self, root: Path) -> None:
        self.root = root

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
        return tuple(dict.fromkeys(setting.partition("\n")[2] for setting in settings.split("\0") if setting))

    @cached_property
    def branch(self) -> str | None:
        """None when HEAD is detached."""
        ref = self._ask("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    @cached_property
    def default_branch(self) -> str | None:
        """The branch that `targetRevision: HEAD` means. Clones made in CI often do not record it."""
        listing = self._ask("for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/origin", "refs/heads") or ""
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
        listing = self._ask("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") or ""
        return frozenset(path.rstrip("/") for path in listing.split("\0") if path)

    def commit_of(self, revision: str) -> str | None:
        return self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def merge_base(self, revision: str) -> str | None:
        """Where HEAD left `revision`. None if a shallow clone hides it."""
        commit = self.commit_of(revision)
        return self._ask("merge-base", commit, "HEAD") if commit else None

    def _ask(self, *arguments: str) -> str | None:
        try:
            return git_output(self.root, *arguments)
        except Unchecked:
            # Without git, the files can still be checked.
            return None
