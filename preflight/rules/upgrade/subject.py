"""The Applications of a repository, rendered for two releases."""

from __future__ import annotations

from typing import NamedTuple

from preflight.model.findings import Finding
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.snapshot import Prober


class Upgrade(NamedTuple):
    pairs: list[tuple[RenderedApplication, RenderedApplication]]
    """Each Application before and after."""
    now_read: list[Finding]
    """The findings on documents that Helm 3 ignores, and that the upgrade brings into effect."""
    prober: Prober | None
    """For the earlier release. None if there are no pairs."""
