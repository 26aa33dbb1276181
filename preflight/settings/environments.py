"""From the flags and the config to the environments that are checked."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from preflight.argocd.releases import DEFAULT, Tracking, find_release
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Node
from preflight.documents.stream import objects_in, parse_piece, split_documents
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.model.words import did_you_mean, listed
from preflight.render.runtime import Identity
from preflight.settings.config import Config, Root, line_of, valid_kube_version
from preflight.settings.options import Options
from preflight.settings.target import Target
from preflight.snapshot.environment import THIS_REPOSITORY, Environment


class ConfigFile(NamedTuple):
    config: Config
    file: SourceFile
    beside: Callable[[str], Path]
    """The way from a path in the config to a file."""


def resolve_environments(
    target: Target, options: Options, config_file: ConfigFile, identity: Identity
) -> tuple[Environment, tuple[Environment, ...]]:
    """The default one, and those to check."""
    config, resolver = config_file.config, _Resolver(target, options, config_file, identity)
    named = config.environments or {}
    for name in options.environments:
        if name not in named and target.old_names is None:
            known = did_you_mean(name, named) or (f"; it has {listed(list(named))}" if named else "")
            raise PreflightError(f"--environment {name}: {config_file.file.path} has no such environment{known}")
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
        )
        version = valid_kube_version(options.kube_version) if options.kube_version else config.kube_version
        return environment._replace(kube_version=version, is_kube_version_stated=True) if version else environment

    def resolve(self, name: str | None, config: Config) -> Environment | None:
        """None at the base of a change that adds all of its roots."""
        options, beside = self.options, self.config_file.beside
        if not self.target.tree:
            return self.facts(name, config)
        paths = [Path(app) for app in options.apps] or [beside(root) for root in config.roots]
        roots = self._read(paths)
        if config.root and not options.apps and (self.target.old_names is None or self._has_folder(config.root)):
            roots.append(self._written_root(name, config.root))
        if (paths or config.root) and not roots:
            return None
        given = Path(options.cluster_secrets) if options.cluster_secrets else None
        given = given or (beside(config.cluster_secrets) if config.cluster_secrets else None)
        secrets = [secret for file in self._read(filter(None, [given])) for secret in _secrets_in(file)]
        crds = None if config.crds is None else self._crd_folder(config.crds)
        return self.facts(name, config)._replace(roots=tuple(roots), cluster_secrets=tuple(secrets), crds=crds)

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

    def _has_folder(self, root: Root) -> bool:
        return self.target.files.is_folder(root.path)

    def _written_root(self, environment: str | None, root: Root) -> SourceFile:
        """The Application that someone would have committed. All of it is placed on the config's `root` line."""
        copy, file = self.identity.working_copy, self.config_file.file
        urls = (*self.identity.urls, *(copy.remote_urls if copy else ()), THIS_REPOSITORY)
        helm = {"valueFiles": root.value_files, "valuesObject": root.values}
        source = {"repoURL": _without_login(urls[0]), "targetRevision": "HEAD", "path": root.path}
        application = {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": {"name": root.name, "namespace": root.namespace},
            "spec": {
                "project": "default",
                "destination": {"name": "in-cluster", "namespace": root.namespace},
                "source": source | ({"helm": given} if (given := {k: v for k, v in helm.items() if v}) else {}),
            },
        }
        line = line_of(file, *(["environments", environment] if environment else []), "root") or 1
        return SourceFile(file.path, json.dumps(application, indent=1).encode(), origin=lambda _: file.at(line))


def _without_login(url: str) -> str:
    from preflight.fetch.urls import redact

    return redact(url)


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
