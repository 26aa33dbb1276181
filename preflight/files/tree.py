"""A folder of untrusted files, from which nothing outside it can be read."""

from __future__ import annotations

import hashlib
import os
import posixpath
import stat
from collections.abc import Callable, Collection, Iterator
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from preflight.files.paths import folders_above
from preflight.model import limits
from preflight.model.errors import GapReason, PreflightError, Unchecked, Unreadable
from preflight.model.files import SourceFile

T = TypeVar("T")
_MOST_LINKS = 40


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()


class Tree:
    """A repository or a chart on disk. All paths given to it or by it are relative to `root`, with slashes.

    Reports show the folder `scope` under the name `shown_as`, and other paths relative to that.
    `hidden` holds the files and folders that git ignores, which Argo CD would never be given.
    Each folder is listed once, so a run does not see a file come or go.
    """

    def __init__(
        self, root: Path, *, scope: str = "", shown_as: str = "", writable: bool = False, hidden: Collection[str] = ()
    ) -> None:
        self.root = root.resolve()
        self.scope = scope
        self.shown_as = shown_as
        self.writable = writable
        self.hidden = frozenset(hidden)
        self.unlistable: dict[str, Unreadable] = {}
        """The folders that could not be listed so far."""
        self._listings: dict[str, dict[str, Kind]] = {}
        self._trails: dict[str, tuple[str | None, ...]] = {}
        self._is_hidden: dict[str, bool] = {}
        self._glances: dict[tuple[str, object], Any] = {}
        self._in_use: WeakValueDictionary[str, SourceFile] = WeakValueDictionary()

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

    def path_of(self, file: SourceFile) -> str | None:
        """Where a file really lies, if it was read from this tree and the user can edit it."""
        if file.local is None or not file.local.is_relative_to(self.root):
            return None
        return file.local.relative_to(self.root).as_posix()

    def real_path(self, path: str) -> str | None:
        """Where `path` leads once links are followed; None if that is outside the tree or inside `.git`."""
        if path and self.kind(path) in (Kind.FILE, Kind.FOLDER):
            return path
        *passed, real = self.trail(path)
        # Argo CD's checkout lacks what git ignores, such as a `.env`, so a link to that leads nowhere.
        return None if real is None or (passed and self.is_hidden(real)) else real

    def resolve(self, path: str) -> Path | None:
        real = self.real_path(path)
        return None if real is None else self.root / real

    def trail(self, path: str) -> tuple[str | None, ...]:
        """The links on the way, and last where the path leads."""
        return self._trails.get(path) or self._trails.setdefault(path, tuple(self._follow(path)))

    def _follow(self, path: str) -> list[str | None]:
        links: list[str | None] = []
        real, steps = "", self._inside(path)
        while steps:
            step = steps.pop()
            if step == ".git" or "\0" in step or (step == ".." and not real):
                return [*links, None]
            if step == "..":
                real = posixpath.dirname(real)
            elif step not in ("", "."):
                folder, real = real, posixpath.join(real, step)
                if self.kind(real) is Kind.LINK:
                    links.append(real)
                    target = self.link_target(real)
                    real, steps = "" if target.startswith("/") else folder, steps + self._inside(target)
            if len(links) > _MOST_LINKS:
                return [*links, None]
        return [*links, real]

    def kind(self, path: str) -> Kind | None:
        """What is at a path that has no link before its last step, whether git ignores it or not."""
        if not path:
            return Kind.FOLDER
        folder, _, name = path.rpartition("/")
        return None if path.startswith("/") else self.listing(folder).get(name)

    def is_file(self, path: str) -> bool:
        return self._leads_to(path) is Kind.FILE

    def is_folder(self, path: str) -> bool:
        return self._leads_to(path) is Kind.FOLDER

    def is_link(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        real = self.real_path(folder)
        return real is not None and self.listing(real).get(name) is Kind.LINK

    def is_hidden(self, path: str) -> bool:
        if not self.hidden:
            return False
        if (known := self._is_hidden.get(path)) is None:
            plain = posixpath.normpath(path)
            known = self._is_hidden[path] = not self.hidden.isdisjoint(filter(None, (plain, *folders_above(plain))))
        return known

    def link_target(self, link: str) -> str:
        return os.readlink(self.on_disk(link))  # noqa: PTH115

    def on_disk(self, path: str) -> str:
        return f"{self.root}/{path}"

    def read(self, path: str) -> SourceFile:
        """All who hold a file at one time share the object, and so what was worked out from it."""
        if file := self._in_use.get(path):
            return file
        real, shown = self.real_path(path), self.shown(path)
        if real is None:
            raise Unchecked(f"{shown}: leads outside the repository or to what git ignores")
        if self.kind(real) is None:
            raise Unreadable(f"{shown}: No such file or directory")
        data = _bytes_of(self.on_disk(real), shown)
        return self._in_use.setdefault(path, SourceFile(shown, data, local=self.root / real if self.writable else None))

    def read_if_possible(self, path: str) -> SourceFile | None:
        """For looking around. Whatever needs the file reads it with `read`, and reports why it cannot."""
        try:
            return self.read(path)
        except PreflightError:
            return None

    def glance(self, path: str, judge: Callable[[bytes], T]) -> T | None:
        """What `judge` makes of a file's bytes, asked once. For sifting many files. None if it cannot be read."""
        if (path, judge) not in self._glances:
            real = self.real_path(path)
            data = None if real is None else _first_bytes(self.on_disk(real))
            self._glances[path, judge] = None if data is None else judge(data)
        return cast("T | None", self._glances[path, judge])

    def listing(self, folder: str) -> dict[str, Kind]:
        """The entries in the order of their bytes. Only a folder with no link in its path has any."""
        if (known := self._listings.get(folder)) is None:
            is_folder = folder.count("/") < limits.FOLDER_DEPTH and self.kind(folder) is Kind.FOLDER
            known = self._listings.setdefault(folder, self._scan(folder) if is_folder else {})
        return known

    def walk(self, folder: str = "", *, is_lenient: bool = False) -> Iterator[str]:
        """Every file and link below `folder`, in Go's `filepath.Walk` order. Links to folders are not entered."""
        if (top := self.real_path(folder)) is None:
            return
        pending = [("" if folder in ("", ".") else f"{folder}/", top, iter(self.listing(top).items()))]
        while pending:
            prefix, real, entries = pending[-1]
            if real in self.unlistable and not is_lenient:
                raise self.unlistable[real]
            for name, kind in entries:
                if prefix + name in self.hidden:
                    continue
                if kind is Kind.FOLDER:
                    below = posixpath.join(real, name)
                    pending.append((f"{prefix}{name}/", below, iter(self.listing(below).items())))
                    break
                yield prefix + name
            else:
                pending.pop()

    @cached_property
    def files(self) -> list[str]:
        """Every file and link in the tree. Afterwards `unlistable` is complete."""
        return list(self.walk(is_lenient=True))

    @cached_property
    def listing_digest(self) -> str:
        """Of which files there are."""
        return hashlib.sha256(repr((self.files, sorted(self.hidden))).encode(errors="surrogatepass")).hexdigest()

    @cached_property
    def links(self) -> list[str]:
        folders = {"", *(path.rpartition("/")[0] for path in self.files)}
        with_links = {folder for folder in folders if Kind.LINK in self.listing(folder).values()}
        return [path for path in self.files if self.kind(path) is Kind.LINK] if with_links else []

    def _leads_to(self, path: str) -> Kind | None:
        real = self.real_path(path)
        return None if real is None or self.is_hidden(path) else self.kind(real)

    def _inside(self, path: str) -> list[str]:
        """The steps of a path, the last first. An absolute one counts from the root, if it leads there."""
        if path.startswith("/"):
            path = posixpath.relpath(path, self.root)
        return path.split("/")[::-1]

    def _scan(self, folder: str) -> dict[str, Kind]:
        try:
            with os.scandir(self.on_disk(folder)) as entries:
                found = {entry.name: _kind_of(entry) for entry in entries if entry.name != ".git"}
        except OSError as error:
            self.unlistable[folder] = Unreadable(f"{self.shown(folder)}: {error.strerror}")
            return {}
        return in_byte_order(found)


def in_byte_order(entries: dict[str, Kind]) -> dict[str, Kind]:
    return {name: entries[name] for name in sorted(entries, key=None if "".join(entries).isascii() else os.fsencode)}


def is_archive(path: str) -> bool:
    return path.endswith((".tgz", ".tar.gz"))


def read_file(path: Path, shown: str, *, writable: bool = False) -> SourceFile:
    return SourceFile(shown, _bytes_of(str(path), shown), local=path if writable else None)


def refuse_if_large(size: int, shown: str) -> None:
    if size > limits.FILE_BYTES:
        raise Unchecked(
            f"{shown}: larger than the limit of {limits.FILE_BYTES // 1_000_000} MB a file", GapReason.LIMIT
        )


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    return Kind.LINK if entry.is_symlink() else Kind.FOLDER if entry.is_dir() else Kind.FILE


def _bytes_of(place: str, shown: str) -> bytes:
    try:
        status = os.stat(place)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise PreflightError(f"{shown}: not a regular file")
        refuse_if_large(status.st_size, shown)
        with open(place, "rb", buffering=0) as stream:  # noqa: PTH123
            return stream.readall()
    except OSError as error:
        raise Unreadable(f"{shown}: {error.strerror}") from error


def _first_bytes(place: str) -> bytes | None:
    try:
        descriptor = os.open(place, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            return os.read(descriptor, min(os.fstat(descriptor).st_size, limits.FILE_BYTES))
        finally:
            os.close(descriptor)
    except OSError:
        return None
