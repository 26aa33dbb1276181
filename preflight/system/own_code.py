"""Tells one build of preflight from another, since stored answers hold only for the code that gave them."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path

from preflight.system.cache import key


@cache
def own_code_digest() -> str:
    facts = []
    for folder, below, names in os.walk(Path(__file__).parents[1]):
        below[:] = sorted(set(below) - {"__pycache__"})
        statuses = ((name, os.stat(f"{folder}/{name}")) for name in sorted(names))  # noqa: PTH116
        facts += [f"{folder}/{name} {status.st_size} {status.st_mtime_ns}" for name, status in statuses]
    return key("\n".join(facts))
