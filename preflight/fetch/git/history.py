"""Files as they were at any commit, and the commits that changed them. For one thread."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache

from preflight.fetch.git.store import LINK_MODE, SUBMODULE_MODE, GitFailed, Store, TreeEntry
from preflight.model.errors import GapReason, Unchecked

_FOLDER_MODE = "40000"
_LINKS = 40
_PAGE = 50


class GitHistory:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.shallow = store.shallow_commits
        self._listing = lru_cache(maxsize=256)(self._read_tree)
        self._last_changes: dict[tuple[str, str], str] = {}

    def parents(self, commit: str) -> list[str]:
        """Also those that a shallow clone has left out."""
        header = self.store.read_object(commit).partition(b"\n\n")[0]
        return [row[7:].decode() for row in header.split(b"\n") if row.startswith(b"parent ")]

    def blob(self, commit: str, path: str) -> str | None:
        """The id of the file at a path, through any links within the repository."""
        folders, steps, links = [f"{commit}^{{tree}}"], path.split("/")[::-1], 0
        while steps:
            step = steps.pop()
            if step == ".." and len(folders) > 1:
                folders.pop()
                continue
            if step == ".." or links > _LINKS:
                message = f"{path}: a link leads outside the repository or in a circle, so it is not read"
                raise Unchecked(message, GapReason.NOT_FOLLOWED)
            if step in ("", "."):
                continue
            entry = self._listing(folders[-1]).get(step)
            if entry is None or entry.mode == SUBMODULE_MODE:
                return None
            if entry.mode == LINK_MODE:
                target = os.fsdecode(self.store.read(entry.id, path))
                links += _LINKS + 1 if target.startswith("/") else 1
                steps += target.split("/")[::-1]
            elif entry.mode == _FOLDER_MODE:
                folders.append(entry.id)
            else:
                return None if steps else entry.id
        return None

    def read(self, commit: str, path: str) -> bytes | None:
        blob = self.blob(commit, path)
        return self.store.read(blob, path) if blob else None

    def names(self, commit: str, folder: str) -> list[str]:
        """What a folder holds. Its path has no link in it."""
        listing = self._listing(f"{commit}^{{tree}}")
        for step in filter(None, folder.split("/")):
            listing = self._listing(listing[step].id) if step in listing and listing[step].mode == _FOLDER_MODE else {}
        return list(listing)

    def last_change(self, commit: str, path: str) -> str:
        """The commit that gave a file the content that it has at `commit`, on whichever side of a merge."""
        if (commit, path) not in self._last_changes:
            # One process also answers for the parents of the changes that it lists.
            listing = self.store.git.rev_list("--parents", commit, "--", path, max_count=_PAGE)
            rows = [row.split() for row in listing.split("\n") if row]
            self._last_changes[commit, path] = rows[0][0] if rows else commit
            for change, *changes_before in rows:
                if len(changes_before) == len(parents := self.parents(change)) == 1:
                    self._last_changes[parents[0], path] = changes_before[0]
        return self._last_changes[commit, path]

    def mainline_changes(self, commit: str, path: str) -> Iterator[tuple[str, str]]:
        """The commits along first parents that changed a file, newest first, each with the path that it then had."""
        while page := self.store.git.rev_list("--first-parent", commit, "--", path, max_count=_PAGE).split():
            for change in page:
                yield change, path
                parents = [] if change in self.shallow else self.parents(change)
                earlier = self.path_in(parents[0], change, path) if parents else None
                if earlier is None:
                    return
                commit = parents[0]
                if earlier != path:
                    path = earlier
                    break

    def path_in(self, parent: str, commit: str, path: str) -> str | None:
        """Where a file of `commit` was in `parent`. None if it is new."""
        if self.blob(parent, path):
            return path
        listing = self.store.git.diff_tree("-r", "-z", "-M", "--name-status", "--diff-filter=R", parent, commit)
        return renamed_from(listing, path)

    def contains(self, commit: str, ancestor: str) -> bool:
        try:
            self.store.git.merge_base("--is-ancestor", ancestor, commit)
        except GitFailed:
            return False
        return True

    def _read_tree(self, name: str) -> dict[str, TreeEntry]:
        from git.objects.fun import tree_entries_from_data

        entries = tree_entries_from_data(self.store.read_object(name))
        return {name: TreeEntry(f"{mode:o}", binary_id.hex()) for binary_id, mode, name in entries}


def renamed_from(listing: str, path: str) -> str | None:
    """The old name of `path` in the output of `git diff -z --name-status --diff-filter=R`."""
    words = listing.split("\0")
    return dict(zip(words[2::3], words[1::3], strict=False)).get(path)
