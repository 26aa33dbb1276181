"""A folder of untrusted files, from which nothing outside it can be read."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from preflight.files.paths import folders_above
from preflight.model import limits
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile


class Tree:
    """A repository or a chart on disk. All paths given to it or by it are relative to `root`, with slashes.

    Reports show the folder `scope` under the name `shown_as`, and other paths relative to that.
    `hidden` holds the files and folders that git ignores, which Argo CD would never be given.
    """

    def __init__(
        self, root: Path, *, scope: str = "", shown_as: str = "", writable: bool = False, hidden: Collection[str] = ()
    ) -> None:
        self.root = root.resolve()
        self.scope = scope
        self.shown_as = shown_as
        self.writable = writable
        self.hidden = frozenset(hidden)
        self._prefix = posixpath.join(self.root, "")
        self._real_folders: dict[str, str | None] = {}

    def shown(self, path: str) -> str:
        if self.scope:
            relative = posixpath.relpath(f"/{path}", f"/{self.scope}")
        else:
            relative = posixpath.normpath(f"/{path}").lstrip("/") or "."
        if ":" in self.shown_as:
            return f"{self.shown_as.rstrip('/')}/{relative}"
        if self.shown_as and not relative.startswith("../"):
            return posixpath.join(self.shown_as, relative)
        return posixpath.normpath(posixpath.join(self.shown_as, relative))

    def resolve(self, path: str) -> Path | None:
        """Where `path` leads once links are followed; None if that is outside the tree or inside `.git`."""
        target = self._real(path)
        return Path(target) if target else None

    def is_file(self, path: str) -> bool:
        target = self._real(path)
        return target is not None and os.path.isfile(target) and not self.is_hidden(path)  # noqa: PTH113

    def is_folder(self, path: str) -> bool:
        target = self._real(path)
        return target is not None and os.path.isdir(target) and not self.is_hidden(path)  # noqa: PTH112

    def is_hidden(self, path: str) -> bool:
        path = posixpath.normpath(path)
        return bool(self.hidden) and not self.hidden.isdisjoint(filter(None, (path, *folders_above(path))))

    def read(self, path: str) -> SourceFile:
        target = self.resolve(path)
        if target is None:
            raise PreflightError(f"{self.shown(path)}: leads outside the repository or to what git ignores")
        return read_file(target, self.shown(path), writable=self.writable)

    def read_if_possible(self, path: str) -> SourceFile | None:
        """For looking around. Whatever needs the file reads it with `read`, and reports why it cannot."""
        try:
            return self.read(path)
        except PreflightError:
            return None

    def walk(self, folder: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Every file and link below `folder`, in Go's `filepath.Walk` order. Links to folders are not entered."""
        pending = self._listing(folder)
        while pending:
            path, entry = pending.pop()
            if entry.is_dir(follow_symlinks=False):
                pending += self._listing(path)
            else:
                yield path, entry

    @cached_property
    def files(self) -> list[str]:
        """Every file and link in the tree."""
        return [path for path, _ in self.walk()]

    def _real(self, path: str) -> str | None:
        """Strings, and one look-up for each folder: with pathlib this was half the time of checking a large tree."""
        folder, name = posixpath.split(posixpath.join(self._prefix, path))
        if folder not in self._real_folders:
            self._real_folders[folder] = _without_links(folder)
        real_folder = self._real_folders[folder]
        if real_folder is None or "\0" in name:
            return None
        target: str | None = posixpath.join(real_folder, name)
        if target and (name in ("", ".", "..") or os.path.islink(target)):  # noqa: PTH114
            target = _without_links(target)
        is_inside = f"{target}/".startswith(self._prefix) and "/.git/" not in f"{target}/"[len(self._prefix) - 1 :]
        if not is_inside or target is None:
            return None
        # Argo CD's checkout lacks what git ignores, such as a `.env`, so a link to that leads nowhere.
        is_redirected = self.hidden and target != posixpath.normpath(posixpath.join(self._prefix, path))
        return None if is_redirected and self.is_hidden(target[len(self._prefix) :]) else target

    def _listing(self, folder: str) -> list[tuple[str, os.DirEntry[str]]]:
        target = self.resolve(folder)
        if target is None:
            return []
        prefix = "" if folder in ("", ".") else f"{folder}/"
        try:
            entries = sorted(os.scandir(target), key=lambda entry: os.fsencode(entry.name), reverse=True)
        except OSError as error:
            raise PreflightError(f"{self.shown(folder)}: {error.strerror}") from error
        return [(prefix + e.name, e) for e in entries if e.name != ".git" and prefix + e.name not in self.hidden]


def _without_links(path: str) -> str | None:
    try:
        real = os.path.realpath(path)
        # At a loop of links realpath gives up, and leaves any links in the rest of the path as they are.
        return real if real == path or real == os.path.realpath(real) else None
    except (ValueError, RecursionError):
        return None


def is_archive(path: str) -> bool:
    return path.endswith((".tgz", ".tar.gz"))


def read_file(path: Path, shown: str, *, writable: bool = False) -> SourceFile:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise PreflightError(f"{shown}: not a regular file")
        refuse_if_large(status.st_size, shown)
        return SourceFile(shown, path.read_bytes(), local=path if writable else None)
    except OSError as error:
        raise PreflightError(f"{shown}: {error.strerror}") from error


def refuse_if_large(size: int, shown: str) -> None:
    if size > limits.FILE_BYTES:
        raise PreflightError(f"{shown}: larger than the limit of {limits.FILE_BYTES // 1_000_000} MB a file")
