"""The options and the config, joined for one target."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from preflight.argocd.releases import DEFAULT, Release, Tracking, find_release
from preflight.files.tree import Tree, read_file
from preflight.jobs.targets.opening import Target
from preflight.model import limits
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.settings.config import NAME, OFF, Config, parse_config, valid_kube_version
from preflight.settings.options import Options

if TYPE_CHECKING:
    from preflight.snapshot.environment import RenderSettings


class Settings(NamedTuple):
    options: Options
    config: Config
    release: Release
    allowed_hosts: tuple[str, ...]
    roots: tuple[SourceFile, ...]
    """The Applications to start from. Without any, they are searched for."""
    cluster_secrets: SourceFile | None
    baseline: Path | None

    @property
    def tracking(self) -> Tracking:
        chosen = self.options.tracking or self.config.tracking
        return Tracking(chosen) if chosen else self.release.default_tracking

    @property
    def process_seconds(self) -> float:
        return self.options.timeout or limits.PROCESS_SECONDS

    def is_excluded(self, path: str) -> bool:
        """Whether `exclude` covers a path of the tree. As in .gitignore, a bare name matches at any depth."""
        if not self.config.exclude:
            return False
        from preflight.argocd.globs.dialects import doublestar_match

        stems = [pattern.rstrip("/").removeprefix("./") for pattern in self.config.exclude]
        stems = [stem.lstrip("/") if "/" in stem else f"**/{stem}" for stem in stems]
        return any(doublestar_match(stem, path) or doublestar_match(f"{stem}/**", path) for stem in stems)

    def rated(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """The findings with the severities of the config."""
        levels = self.config.severity or {}
        for finding in findings:
            if (level := levels.get(finding.rule, finding.severity)) != OFF:
                yield finding._replace(severity=Severity(level))

    def for_rendering(self) -> RenderSettings:
        from preflight.documents.stream import objects_in
        from preflight.fetch.network import Network
        from preflight.snapshot.environment import RenderSettings

        options, config = self.options, self.config
        secrets = objects_in(self.cluster_secrets) if self.cluster_secrets else []
        if self.cluster_secrets and not any(secret.string_at("kind") == "Secret" for secret in secrets):
            raise PreflightError(f"{self.cluster_secrets.path}: holds no Secret that can be read")
        return RenderSettings(
            self.release,
            self.tracking,
            Network(options.offline, self.allowed_hosts, options.progress),
            kube_version=options.kube_version or config.kube_version or RenderSettings.kube_version,
            api_versions=options.api_versions or config.api_versions,
            kustomize_options=config.kustomize_options,
            repo_urls=(*options.repo_urls, *config.repo_urls),
            branches=options.branches,
            helm_binaries=options.helm_binaries,
            cluster_secrets=tuple(secrets),
            generator_samples=config.generator_samples or {},
            process_seconds=self.process_seconds,
            new_git_file_globbing=config.new_git_file_globbing,
            helm_installer=options.helm_installer,
        )


def settings_for(target: Target, options: Options) -> Settings:
    config, beside_config = _load(target, options)
    if options.kube_version:
        valid_kube_version(options.kube_version)
    for helm in options.helm_binaries:
        _require_program(helm)
    if version := options.argo_workflows or config.argo_workflows:
        from preflight.workflows.versions import require_version

        source = "--argo-workflows" if options.argo_workflows else f"{options.config or NAME}: argo-workflows"
        require_version(version, source)
    if target.url:
        options = options._replace(
            repo_urls=(*options.repo_urls, target.url), branches=(*options.branches, *filter(None, [target.ref]))
        )
    # A stranger's repository must not choose which hosts are reached over plain HTTP.
    configured_hosts = config.allowed_hosts if options.config or not target.is_fetched else ()
    configured_roots = config.roots if target.tree else ()
    secrets = config.cluster_secrets if target.tree and not options.cluster_secrets else None
    baseline = beside_config(config.baseline) if config.baseline and not options.baseline else None
    return Settings(
        options,
        config,
        find_release(options.argocd or config.argocd or DEFAULT),
        options.allowed_hosts or configured_hosts,
        tuple(target.read(Path(app)) for app in options.apps)
        or tuple(target.read(beside_config(root)) for root in configured_roots),
        _read_if(target, Path(options.cluster_secrets) if options.cluster_secrets else None)
        or _read_if(target, beside_config(secrets) if secrets else None),
        Path(options.baseline) if options.baseline else baseline,
    )


def _require_program(name: str) -> None:
    import shutil

    if not shutil.which(name):
        raise PreflightError(f"--helm {name}: no such program")


def _read_if(target: Target, path: Path | None) -> SourceFile | None:
    return target.read(path) if path else None


def _load(target: Target, options: Options) -> tuple[Config, Callable[[str], Path]]:
    """The config, and the way from a path in it to a file."""
    path = Path(options.config).absolute() if options.config else target.root / NAME
    folder = path.parent.resolve()
    repository = Tree(target.root)
    is_in_repository = folder.is_relative_to(repository.root)

    def beside(name: str) -> Path:
        if is_in_repository and not repository.resolve(posixpath.join(os.path.relpath(folder, repository.root), name)):
            raise PreflightError(f"{options.config or NAME}: {name} leads outside the repository, so it is not read")
        return folder / name

    if not options.config and not os.path.lexists(path):
        return Config(), beside
    return parse_config(read_file(beside(path.name), options.config or NAME)), beside
