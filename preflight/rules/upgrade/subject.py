"""The Applications of a repository, rendered for two releases."""

from __future__ import annotations

from typing import NamedTuple

from preflight.render.results import RenderedApplication


class Upgrade(NamedTuple):
    pairs: list[tuple[RenderedApplication, RenderedApplication]]
    """Each Application before and after."""
