"""What a run brings to rendering, as opposed to what the repository or its Argo CD does."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from preflight.fetch.network import Network
from preflight.model import limits
from preflight.programs.needs import Given

if TYPE_CHECKING:
    from preflight.fetch.git.working_copy import WorkingCopy


class Runtime(NamedTuple):
    """How this run gets its work done. None of it is in a cache key."""

    network: Network
    programs: Given = Given()
    process_seconds: float = limits.PROCESS_SECONDS
    output_bytes: int | None = None
    """How much one render may print, if less than any program may."""
    commands: Mapping[str, str] = MappingProxyType({})
    """Shell commands by the name of a plugin. Nothing that they make is kept."""


class Identity(NamedTuple):
    """The names by which Applications mean the checked tree."""

    working_copy: WorkingCopy | None = None
    urls: tuple[str, ...] = ()
    """Beside its git remotes."""
    branches: tuple[str, ...] = ()
    """Beside HEAD, its branch and the default branch: a pull request's base."""
