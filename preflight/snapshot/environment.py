"""What a render needs to know that the repository does not say."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from preflight.argocd.releases import Release, Tracking
from preflight.documents.nodes import Node
from preflight.fetch.network import Network
from preflight.model import limits


@dataclass(frozen=True)
class RenderSettings:
    release: Release
    tracking: Tracking
    network: Network = field(default_factory=Network)
    kube_version: str = "1.30.0"
    api_versions: tuple[str, ...] = ()
    kustomize_options: tuple[str, ...] = ()
    repo_urls: tuple[str, ...] = ()
    """URLs that mean the checked tree, beside its git remotes."""
    branches: tuple[str, ...] = ()
    """Revisions that mean the checked tree, beside HEAD, its branch and the default branch: a pull request's base."""
    helm_binaries: tuple[str, ...] = ()
    """Helm programs to choose from by major version, before the one on PATH."""
    cluster_secrets: tuple[Node, ...] = ()
    """Cluster Secrets from a given file, beside those in the repository."""
    generator_samples: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """Parameter sets by generator kind (`plugin`) or by ApplicationSet and kind (`my-set/plugin`)."""
    process_seconds: float = limits.PROCESS_SECONDS
    new_git_file_globbing: bool = False
    """The ApplicationSet controller's --enable-new-git-file-globbing."""
    helm_installer: Callable[[str], str | None] | None = None
    """Given a Helm version, the path of that Helm, or None to choose as usual. Called only when Helm is needed."""
