"""What differs between a work tree and the commit where its branch began. Nothing in the repository is written."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from preflight.fetch.git.process import complaint, git_output, run_git
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.system import cache

_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv")
_HUNK = re.compile(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Changes(NamedTuple):
    """Paths are relative to the root of the repository."""

    paths: frozenset[str]
    """Every file that was added, edited or deleted, and both names of a renamed one."""
    old_names: dict[str, str]
    """By new name."""

    def below(self, folder: str) -> Changes:
        """The changes in a folder, relative to it."""
        prefix = "" if folder == "." else f"{folder}/"
        inside = {path: path.removeprefix(prefix) for path in self.paths if path.startswith(prefix)}
        renames = {inside[new]: inside[old] for new, old in self.old_names.items() if new in inside and old in inside}
        return Changes(frozenset(inside.values()), renames)


def find_base(copy: WorkingCopy, ref: str) -> str:
    """The merge base of `ref` and HEAD."""
    if base := copy.merge_base(ref):
        return base
    if ref == "HEAD" and copy.head is None:
        # Before the first commit, all is new: git knows the empty tree without storing it.
        return _git(copy.root, ["hash-object", "-t", "tree", "--stdin"]).strip()
    shallow = _git(copy.root, ["rev-parse", "--is-shallow-repository"]).strip() == "true"
    advice = "; this clone is shallow, so run `git fetch --unshallow` first" if shallow else ""
    if copy.commit_of(ref) is None:
        raise PreflightError(f"--since: {ref!r} is no commit, branch or tag of this repository{advice}")
    raise PreflightError(f"--since: {ref!r} and HEAD have no commit in common{advice}")


def changes_since(root: Path, base: str) -> Changes:
    """Committed, staged, unstaged and untracked changes alike."""
    untracked = _names(_git(root, ["ls-files", "-z", "--others", "--exclude-standard"]))
    with cache.scratch() as work:
        # `git diff` rewrites the index that it reads, so it gets a copy.
        index = work / "index"
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(root / _git(root, ["rev-parse", "--git-path", "index"]).removesuffix("\n"), index)
        entries = _compare(root, base, index)
        if untracked and any(status == "D" for status, *_ in entries):
            # Git sees a rename only among tracked files. --info-only stores no object.
            _git(root, ["update-index", "--add", "--replace", "--info-only", "-z", "--stdin"], index, untracked)
            entries = _compare(root, base, index)
    paths = {path.rstrip("/") for path in untracked} | {path for _, *names in entries for path in names}
    submodules = [path for path in paths if (root / path / ".git").exists()]
    paths.update(path for folder in submodules for path in Tree(root).walk(folder))
    return Changes(frozenset(paths), {names[1]: names[0] for status, *names in entries if status.startswith("R")})


def export_base(root: Path, base: str, destination: Path, only: Collection[str] | None = None) -> None:
    """Write the files of `base`: all of them, or those that are or lie in one of `only`."""
    from preflight.fetch.git.store import SUBMODULE_MODE, empty_store

    with empty_store() as store:
        store.borrow(root)
        entries = store.entries(base)
        # What a sparse checkout leaves out of the work tree is left out of the base too.
        sparse = {row[2:] for row in _names(_git(root, ["ls-files", "-z", "-t"])) if row.startswith("S ")}
        wanted = entries if only is None else within(entries, only)
        entries = {path: entries[path] for path in wanted if path not in sparse or os.path.lexists(root / path)}
        place = ["--git-dir", str(store.folder), "--work-tree", str(destination)]
        _git(destination, [*place, "read-tree", "--no-sparse-checkout", base])
        _git(destination, [*place, "checkout-index", "--force", "-z", "--stdin"], names=entries)
    for path, entry in entries.items():
        if entry.mode == SUBMODULE_MODE and _has_commit(root / path, entry.id):
            export_base(root / path, entry.id, destination / path)


def tracked_files(folder: Path) -> dict[str, bool]:
    """Whether each path in the index is a regular file, as a link or a submodule is not. Far quicker than a walk."""
    rows = (row.partition("\t") for row in _names(_git(folder, ["ls-files", "-z", "--stage"])))
    return {path: facts.startswith("100") for facts, _, path in rows}


def within(paths: Iterable[str], places: Iterable[str]) -> list[str]:
    """The paths that are, or lie in, one of `places`."""
    prefixes = tuple(f"{place}/" if place else "" for place in places)
    return [path for path in paths if f"{path}/".startswith(prefixes)]


def added_lines(old: SourceFile, new: SourceFile) -> set[int]:
    """The lines of `new` that a diff marks as added."""
    with cache.scratch() as work:
        for name, file in (("old", old), ("new", new)):
            lines = (f"{file.line_text(line + 1)}\n" for line in range(file.line_count))
            (work / name).write_text("".join(lines), encoding="utf-8", errors="replace")
        options = ["--no-index", "--text", "--unified=0", "--inter-hunk-context=0"]
        patch = run_git([*_DIFF, *options, "old", "new"], work).stdout
    return {int(first) + step for first, size in _HUNK.findall(patch) for step in range(int(size or 1))}


def _has_commit(folder: Path, commit: str) -> bool:
    return (folder / ".git").exists() and git_output(folder, "cat-file", "-e", commit) is not None


def _compare(root: Path, base: str, index: Path) -> list[tuple[str, ...]]:
    words = iter(_names(_git(root, [*_DIFF, "--name-status", "-z", "--find-renames", base, "--"], index)))
    return [(status, next(words), next(words)) if status[0] == "R" else (status, next(words)) for status in words]


def _names(listing: str) -> list[str]:
    return listing.split("\0")[:-1]


def _git(folder: Path, arguments: Sequence[str], index: Path | None = None, names: Iterable[str] = ()) -> str:
    finished = run_git(
        ["-c", "core.splitIndex=false", *arguments],
        folder,
        env={"GIT_INDEX_FILE": str(index)} if index else None,
        stdin=b"".join(os.fsencode(name) + b"\0" for name in names),
    )
    if finished.code:
        is_partial = re.search(rb"promisor|unable to read", finished.stderr)
        advice = "; in a partial clone, `git diff --stat BASE` fetches the files that it lacks" if is_partial else ""
        raise PreflightError(f"--since: git cannot compare with the base: {complaint(finished.stderr)}{advice}")
    return os.fsdecode(finished.stdout)
