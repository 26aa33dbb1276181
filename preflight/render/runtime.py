"""What a run brings to rendering, as opposed to what the repository or its Argo CD does."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from preflight.fetch.network import Network
from preflight.model import limits

if TYPE_CHECKING:
    from preflight.fetch.git.working_copy import WorkingCopy


class Runtime(NamedTuple):
    """How this run gets its work done. None of it is in a cache key."""

    network: Network
    helm_binaries: tuple[str, ...] = ()
    """Helm programs to choose from by major version, before the one on PATH."""
    helm_installer: Callable[[str], str | None] | None = None
    """Given a Helm version, the path of that Helm, or None to choose as usual. Called only when Helm is needed."""
    process_seconds: float = limits.PROCESS_SECONDS


class Identity(NamedTuple):
    """The names by which Applications mean the checked tree."""

    working_copy: WorkingCopy | None = None
    urls: tuple[str, ...] = ()
    """Beside its git remotes."""
    branches: tuple[str, ...] = ()
    """Beside HEAD, its branch and the default branch: a pull request's base."""
