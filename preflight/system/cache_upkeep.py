"""How large the cache is, and dropping what is no longer used."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from preflight.system import cache

UNUSED_DAYS = 30


class Entry(NamedTuple):
    kind: str
    path: Path
    size: int
    used_at: float


def entries() -> Iterator[Entry]:
    """Another run may add and remove some meanwhile. Locks are empty, and one may be held however old it is."""
    kinds = [it for it in cache.root().glob("*") if it.is_dir() and not it.is_symlink() and it.name != "locks"]
    for kind in sorted(kinds):
        for path in sorted(kind.iterdir()):
            with contextlib.suppress(FileNotFoundError):
                yield Entry(kind.name, path, _size(path), path.lstat().st_mtime)


def prune() -> list[Entry]:
    """Each goes by one rename, so that no run finds half of it."""
    unused = [entry for entry in entries() if entry.used_at < time.time() - UNUSED_DAYS * 24 * 3600]
    if unused:
        with cache.scratch() as discarded, cache.writing():
            for number, entry in enumerate(unused):
                with contextlib.suppress(FileNotFoundError):
                    entry.path.replace(discarded / str(number))
    return unused


def _size(path: Path) -> int:
    if path.is_symlink() or not path.is_dir():
        return path.lstat().st_size
    return sum(Path(folder, name).lstat().st_size for folder, _, names in os.walk(path) for name in names)
