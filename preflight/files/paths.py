"""Paths relative to the top of a tree."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and last "" for the top."""
    while path.strip("/"):
        path = posixpath.dirname(path)
        yield path


def joined(folder: str, path: str) -> str:
    """Go's `filepath.Join` below a tree's root, which is "". A result outside the tree starts with `..`."""
    result = posixpath.normpath(f"./{folder}/{path}")
    return "" if result == "." else result
