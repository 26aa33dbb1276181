"""Which Applications to start first. A slow chart that starts last leaves the other cores idle until it ends."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from functools import cache

from preflight.argocd.application import Application
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.system.processes import CORES


def start_order(applications: Sequence[Application], tree: Tree) -> list[Application]:
    """Only the few largest move up: results are taken in order, and are judged while the rest render."""

    @cache
    def chart_bytes(folder: str) -> int:
        try:
            entries = tree.walk(folder) if folder and tree.is_file(f"{folder}/Chart.yaml") else ()
            return sum(entry.stat(follow_symlinks=False).st_size for _, entry in entries)
        except (PreflightError, OSError):
            return 0  # Rendering it will say what is wrong.

    def size(application: Application) -> int:
        return sum(chart_bytes(source.string_at("path")) for source in application.sources)

    largest = heapq.nlargest(CORES, applications, key=size) if len(applications) > CORES else []
    return list(dict.fromkeys([*largest, *applications]))
