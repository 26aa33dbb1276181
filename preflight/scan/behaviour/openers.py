"""How a study gets at a chart's files, wherever they are kept."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from preflight.files.tree import Tree

Opener = Callable[[], AbstractContextManager[tuple[Tree, str]]]
"""Gives a chart's files, and its folder among them."""


class Earlier(NamedTuple):
    version: str
    open: Opener
