"""What the user asked for. Whatever is left at None or empty is taken from the config."""

from __future__ import annotations

from typing import NamedTuple

from preflight.model.progress import SILENT, Progress

STAGES = RENDER, SYNC = "render", "sync"


class Options(NamedTuple):
    argocd: str | None = None
    tracking: str | None = None
    kube_version: str | None = None
    api_versions: tuple[str, ...] = ()
    config: str | None = None
    apps: tuple[str, ...] = ()
    environments: tuple[str, ...] = ()
    repo_urls: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    cluster_secrets: str | None = None
    helm_binaries: tuple[str, ...] = ()
    helm_mirror: str | None = None
    kustomize_binary: str | None = None
    api_server_binary: str | None = None
    etcd_binary: str | None = None
    plugins: tuple[tuple[str, str], ...] = ()
    """Each a name and its shell command."""
    timeout: float | None = None
    offline: bool = False
    allowed_hosts: tuple[str, ...] = ()
    argo_workflows: str | None = None
    stage: str = SYNC
    since: str | None = None
    upgrade_to: str | None = None
    baseline: str | None = None
    write_baseline: str | None = None
    fix: bool = False
    fix_notes: bool = False
    """Whether `fix` also makes the edits of notes."""
    progress: Progress = SILENT
