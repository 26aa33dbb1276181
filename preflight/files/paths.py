"""Paths relative to the top of a tree."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and last "" for the top."""
    while path.strip("/"):
        path = posixpath.dirname(path)
        yield path
