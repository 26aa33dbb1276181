"""From the flags and the config to the environments that are checked."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from preflight.argocd.releases import DEFAULT, Tracking, find_release
from preflight.discover.search import Excluded
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Node
from preflight.documents.stream import objects_in, parse_piece, split_documents
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.words import did_you_mean, listed
from preflight.render.runtime import Identity
from preflight.settings.config import Config, Root, line_of, valid_kube_version
from preflight.settings.options import Options
from preflight.settings.roots import implied_environments, root_application
from preflight.settings.target import Target
from preflight.snapshot.environment import Environment


class ConfigFile(NamedTuple):
    config: Config
    file: SourceFile
    beside: Callable[[str], Path]
    """The way from a path in the config to a file."""


def resolve_environments(
    target: Target, options: Options, config_file: ConfigFile, identity: Identity, excluded: Excluded
) -> tuple[Environment, tuple[Environment, ...]]:
    """The default one, and those to check."""
    config, resolver = config_file.config, _Resolver(target, options, config_file, identity)
    named = config.environments or {}
    if target.tree and not (named or config.roots or config.root or options.apps):
        implied = implied_environments(target.tree, identity, excluded)
        resolver.require([name for name in implied if name], "the repository" if len(implied) > 1 else None)
        default = resolver.resolve(None, config) or resolver.facts(None, config)
        wanted = (name for name in implied if name in options.environments or not options.environments)
        return default, tuple(default._replace(name=name, implied=implied[name]) for name in wanted)
    resolver.require(list(named))
    chosen = [name for name in named if name in options.environments or not (options.environments or options.apps)]
    resolved = [resolver.resolve(name, config._replace(**named[name])) for name in chosen] if target.tree else []
    if not chosen:
        only = resolver.resolve(None, config)
        return only or resolver.facts(None, config), (only,) if only else ()
    default = resolver.facts(None, config._replace(**named[chosen[0]]) if len(chosen) == 1 else config)
    return default, tuple(filter(None, resolved))


class _Resolver(NamedTuple):
    target: Target
    options: Options
    config_file: ConfigFile
    identity: Identity

    def require(self, names: list[str], holder: str | None = None) -> None:
        """That the environments which the user asked for are among these."""
        for name in self.options.environments:
            if name not in names and self.target.old_names is None:
                known = did_you_mean(name, names) or (f"; it has {listed(names)}" if names else "")
                holder = holder or self.config_file.file.path
                raise PreflightError(f"--environment {name}: {holder} has no such environment{known}")

    def facts(self, name: str | None, config: Config) -> Environment:
        options = self.options
        release = find_release(options.argocd or config.argocd or DEFAULT)
        tracking = options.tracking or config.tracking
        if workflows := options.argo_workflows or config.argo_workflows:
            from preflight.workflows.versions import require_version

            key = f"{self.config_file.file.path}: argo-workflows"
            require_version(workflows, "--argo-workflows" if options.argo_workflows else key)
        environment = Environment(
            release,
            Tracking(tracking) if tracking else release.default_tracking,
            name,
            api_versions=options.api_versions or config.api_versions,
            kustomize_options=config.kustomize_options,
            plugins=config.plugins or {},
            generator_samples=config.generator_samples or {},
            new_git_file_globbing=config.new_git_file_globbing,
            argo_workflows=workflows,
            argocd_namespace=config.argocd_namespace,
            instance_label_key=config.instance_label_key,
        )
        version = valid_kube_version(options.kube_version) if options.kube_version else config.kube_version
        return environment._replace(kube_version=version, is_kube_version_stated=True) if version else environment

    def resolve(self, name: str | None, config: Config) -> Environment | None:
        """None at the base of a change that adds all of its roots."""
        options = self.options
        if not self.target.tree:
            return self.facts(name, config)
        paths = [Path(app) for app in options.apps] or [self._named(name, "roots", root) for root in config.roots]
        if name_only := next((app for app in options.apps if Path(app).stem == app and not Path(app).exists()), None):
            raise PreflightError(f"{name_only}: no such file; --app takes the file of an Application, not its name")
        roots = self._read(paths)
        roots += self._written_roots(name, () if options.apps else config.root)
        if (paths or config.root) and not roots:
            return None
        given = Path(options.cluster_secrets) if options.cluster_secrets else None
        if config.cluster_secrets and not given:
            given = self._named(name, "cluster-secrets", config.cluster_secrets)
        secrets = [secret for file in self._read(filter(None, [given])) for secret in _secrets_in(file)]
        crds = None if config.crds is None else self._crd_folder(config.crds)
        return self.facts(name, config)._replace(roots=tuple(roots), cluster_secrets=tuple(secrets), crds=crds)

    def _named(self, environment: str | None, key: str, written: str) -> Path:
        """A file that the config names. The base of a change may lack it."""
        path = self.config_file.beside(written)
        if self.target.old_names is None and not os.path.lexists(path):
            place = f"{self.config_file.file.path}:{self._line_of(environment, key)}"
            raise PreflightError(f"{place}: {key} names {written}, which does not exist")
        return path

    def _line_of(self, environment: str | None, key: str) -> int:
        return line_of(self.config_file.file, *(["environments", environment] if environment else []), key) or 1

    def _crd_folder(self, written: str) -> str | None:
        """None at the base of a change that adds it."""
        path = self.target.path_inside(self.config_file.beside(written))
        if path is not None and self.target.files.is_folder(path):
            return path
        if self.target.old_names is None:
            raise PreflightError(f"{self.config_file.file.path}: crds: {written} is not a folder of the repository")
        return None

    def _read(self, paths: Iterable[Path]) -> list[SourceFile]:
        target = self.target
        return [target.read(path) for path in paths if target.old_names is None or target.has(path)]

    def _written_roots(self, environment: str | None, roots: Iterable[Root]) -> list[SourceFile]:
        """They are placed on the config's `root` line."""
        file, target = self.config_file.file, self.target
        at = file.at(self._line_of(environment, "root"))
        there = (root for root in roots if target.old_names is None or target.files.is_folder(root.path))
        return [root_application(root, self.identity, at) for root in there]


def _secrets_in(file: SourceFile) -> list[Node]:
    try:
        for piece in split_documents(file, file.text):
            parse_piece(file, piece)
    except DecodeError as error:
        raise PreflightError(f"{file.path}:{error.location.line}: the cluster Secrets are not YAML: {error}") from None
    secrets = objects_in(file)
    if not any(secret.string_at("kind") == "Secret" for secret in secrets):
        raise PreflightError(f"{file.path}: holds no Secret")
    return secrets
