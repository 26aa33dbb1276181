"""A throwaway bare repository, which fetches objects or borrows those of a repository on disk.

Every command on a commit's content runs here, so the other repository's index, hooks and settings play no part.
"""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from preflight.fetch.git.process import complaint, git_output, reason_of, run_git
from preflight.files.tree import refuse_if_large
from preflight.model import limits
from preflight.model.errors import GapReason, PreflightError, Unchecked
from preflight.system import cache
from preflight.system.processes import Finished

try:
    import git
except ImportError as missing:
    raise Unchecked("git is needed here, and it is not on PATH", GapReason.PROGRAM_MISSING) from missing

LINK_MODE = "120000"
SUBMODULE_MODE = "160000"


class GitFailed(Unchecked):
    """The message is git's own."""

    def __init__(self, finished: Finished) -> None:
        super().__init__(complaint(finished.stderr), reason_of(finished))


class TreeEntry(NamedTuple):
    mode: str
    id: str


class _BoundedGit(git.Git):
    """GitPython's commands, run with a time limit in a process group that Ctrl-C ends whole."""

    def execute(self, command: Sequence[str], **options: Any) -> str:  # type: ignore[override]
        finished = run_git(
            ["--git-dir=.", *command[1:]],
            Path(str(self.working_dir)),
            env=options.get("env"),
            seconds=options.get("kill_after_timeout", limits.PROCESS_SECONDS),
        )
        if finished.code:
            raise GitFailed(finished)
        return os.fsdecode(finished.stdout).removesuffix("\n")


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.git = _BoundedGit(folder)
        self._reader = git.Git(folder)
        self._reader.update_environment(
            GIT_DIR=str(folder), GIT_COMMON_DIR=str(folder), GIT_OBJECT_DIRECTORY=str(folder / "objects")
        )

    def borrow(self, repository: Path) -> None:
        common = git_output(repository, "rev-parse", "--git-common-dir")
        if common is None:
            raise Unchecked(f"{repository} is not a git repository", GapReason.MACHINE)
        source = (repository / common).resolve()
        (self.folder / "objects/info/alternates").write_bytes(os.fsencode(source / "objects") + b"\n")
        if (source / "shallow").is_file():
            shutil.copyfile(source / "shallow", self.folder / "shallow")

    @property
    def shallow_commits(self) -> set[str]:
        """The commits whose parents were left out of the clone."""
        listing = self.folder / "shallow"
        return set(listing.read_text().split()) if listing.exists() else set()

    def commit_of(self, revision: str) -> str | None:
        try:
            return str(self.git.rev_parse("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"))
        except GitFailed:
            return None

    def entries(self, commit: str, below: str = "") -> dict[str, TreeEntry]:
        """Every file, link and submodule of a commit, or those at and `below` a path."""
        listing = self.git.ls_tree("-r", "-z", commit, *(["--", below] if below else []))
        rows = (row.partition("\t") for row in listing.split("\0") if row)
        return {path: TreeEntry(*facts.split(" ")[::2]) for facts, _, path in rows}

    def read(self, name: str, shown: str) -> bytes:
        """A blob, by its id or as `COMMIT:PATH`. One git process serves all calls, so use one thread."""
        try:
            if "\n" in name:
                raise ValueError(name)
            blob, _, size = self._reader.get_object_header(name)
            refuse_if_large(size, shown)
            return self._reader.get_object_data(blob)[3]
        except (ValueError, OSError) as error:
            raise Unchecked(f"{shown}: its content is not in this clone", GapReason.NOT_CHECKED_OUT) from error

    def peel(self, name: str) -> str | None:
        """The commit behind the id of a tag or a commit. Unlike `commit_of`, it starts no process."""
        try:
            return os.fsdecode(self._reader.get_object_header(f"{name}^{{commit}}")[0])
        except (ValueError, OSError):
            return None

    def read_object(self, name: str) -> bytes:
        """A commit or a tree, as git stores it."""
        try:
            return self._reader.get_object_data(name)[3]
        except (ValueError, OSError) as error:
            raise Unchecked(f"the object {name} is not in this clone", GapReason.NOT_CHECKED_OUT) from error

    def export(self, commit: str, destination: Path) -> None:
        index = {"GIT_INDEX_FILE": str(self.folder / "index"), "GIT_WORK_TREE": str(destination)}
        self.git.read_tree("--reset", "-u", "--no-sparse-checkout", commit, env=index, kill_after_timeout=600)

    def export_part(self, commit: str, paths: Sequence[str], destination: Path) -> None:
        """Only these files and folders. Unlike the other methods, it may run in several threads at once."""
        with cache.scratch() as own:
            index = {"GIT_INDEX_FILE": str(own / "index"), "GIT_WORK_TREE": str(destination)}
            self.git.restore(f"--source={commit}", "--worktree", "--", *(path or "." for path in paths), env=index)

    def close(self) -> None:
        self._reader.clear_cache()


@contextlib.contextmanager
def empty_store() -> Iterator[Store]:
    with cache.scratch() as folder:
        created = run_git(["init", "--quiet", "--bare", "--template="], folder)
        if created.code:
            raise PreflightError(f"cannot create a repository in the cache: {complaint(created.stderr)}")
        # A repository's .gitattributes could otherwise start the user's filter programs.
        with cache.writing():
            (folder / "info").mkdir(exist_ok=True)
            (folder / "info/attributes").write_text("* -filter\n")
        with contextlib.closing(Store(folder)) as store:
            yield store
