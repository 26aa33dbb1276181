"""Which Applications to start first. A slow chart that starts last leaves the other cores idle until it ends."""

from __future__ import annotations

import heapq
import os
from collections.abc import Sequence
from functools import cache

from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.snapshot.applications import Request
from preflight.system.processes import CORES


def start_order(requests: Sequence[Request], tree: Tree) -> list[Request]:
    """Only the few largest move up: results are taken in order."""

    @cache
    def chart_bytes(path: str) -> int:
        try:
            folder = tree.real_path(path) if path and tree.is_file(f"{path}/Chart.yaml") else None
            return sum(os.lstat(tree.on_disk(file)).st_size for file in tree.walk(folder)) if folder else 0
        except (PreflightError, OSError):
            return 0  # Rendering it will say what is wrong.

    def size(request: Request) -> int:
        return sum(chart_bytes(source.string_at("path")) for source in request.application.sources)

    largest = heapq.nlargest(CORES, requests, key=size) if len(requests) > CORES else []
    return list(dict.fromkeys([*largest, *requests]))
