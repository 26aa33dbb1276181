"""Which URLs a run may fetch."""

from __future__ import annotations

from typing import NamedTuple

from preflight.model.progress import SILENT, Progress


class Network(NamedTuple):
    offline: bool = False
    allowed_hosts: tuple[str, ...] = ()
    """Empty allows every host over HTTPS or SSH. Otherwise only these, and over plain HTTP too."""
    progress: Progress = SILENT
