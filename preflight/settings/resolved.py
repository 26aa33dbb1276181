"""The options and the config, joined once for one target. Nothing below this sees a flag or a key."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from preflight.argocd.releases import Release, Tracking
from preflight.fetch.network import Network
from preflight.files.tree import read_file
from preflight.model import limits
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.programs.needs import TOOLS, Given
from preflight.render.runtime import Identity, Runtime
from preflight.settings.config import NAME, OFF, Config, parse_config
from preflight.settings.environments import ConfigFile, resolve_environments
from preflight.settings.options import SYNC, Options
from preflight.settings.target import Target
from preflight.snapshot.environment import Environment


class Settings(NamedTuple):
    default: Environment
    """What the top of the config says. It holds for files that no Application reads."""
    environments: tuple[Environment, ...]
    is_partial: bool
    """Whether the user asked for some roots or environments only, and so not about the files that they leave."""
    names_roots: bool
    """Whether the user gave the roots, which then count wherever their sources lie."""
    identity: Identity
    runtime: Runtime
    exclude: tuple[str, ...]
    levels: Mapping[str, str]
    """A severity or `off`, by rule."""
    baseline: Path | None
    config: ConfigFile
    syncs: bool
    """Whether the check goes on to the sync."""

    @property
    def release(self) -> Release:
        return self.default.release

    @property
    def tracking(self) -> Tracking:
        return self.default.tracking

    @property
    def off(self) -> tuple[str, ...]:
        return tuple(sorted(rule for rule, level in self.levels.items() if level == OFF))

    def is_excluded(self, path: str) -> bool:
        return _covers(self.exclude, path)


def _covers(exclude: tuple[str, ...], path: str) -> bool:
    """Whether `exclude` covers a path of the tree. As in .gitignore, a bare name matches at any depth."""
    if not exclude:
        return False
    from preflight.argocd.globs.dialects import doublestar_match

    stems = [pattern.rstrip("/").removeprefix("./") for pattern in exclude]
    stems = [stem.lstrip("/") if "/" in stem else f"**/{stem}" for stem in stems]
    return any(doublestar_match(stem, path) or doublestar_match(f"{stem}/**", path) for stem in stems)


def settings_for(target: Target, options: Options, config_file: ConfigFile | None = None) -> Settings:
    """A flag wins over an environment's key, and that over the key at the top. Only `repo-urls` are added together."""
    config_file = config_file or load_config(target, options)
    config = config_file.config
    identity = Identity(
        target.working_copy,
        (*options.repo_urls, *filter(None, [target.url]), *config.repo_urls),
        (*options.branches, *filter(None, [target.ref])),
    )
    # A stranger's repository must not choose which hosts are reached over plain HTTP.
    hosts = options.allowed_hosts or (config.allowed_hosts if options.config or not target.is_fetched else ())
    runtime = Runtime(
        Network(options.offline, hosts, options.progress),
        _given_programs(options),
        options.timeout or limits.PROCESS_SECONDS,
        commands=dict(options.plugins),
    )
    excluded = partial(_covers, config.exclude)
    default, environments = resolve_environments(target, options, config_file, identity, excluded)
    baseline = config_file.beside(config.baseline) if config.baseline and not options.baseline else None
    return Settings(
        default,
        environments,
        bool(options.apps or options.environments),
        bool(options.apps),
        identity,
        runtime,
        config.exclude,
        config.severity or {},
        Path(options.baseline) if options.baseline else baseline,
        config_file,
        options.stage == SYNC,
    )


def load_config(target: Target, options: Options) -> ConfigFile:
    tree, shown = target.files, options.config or NAME
    path = Path(options.config).absolute() if options.config else tree.root / NAME
    folder = path.parent.resolve()
    is_in_repository = folder.is_relative_to(tree.root)

    def beside(name: str) -> Path:
        if is_in_repository and not tree.resolve(posixpath.join(os.path.relpath(folder, tree.root), name)):
            raise PreflightError(f"{shown}: {name} leads outside the repository, so it is not read")
        return folder / name

    if not target.has(path) and (not options.config or target.old_names is not None):
        return ConfigFile(Config(), SourceFile(shown, b""), beside)
    inside = target.path_inside(beside(path.name))
    file = read_file(path, shown) if inside is None else SourceFile(shown, tree.read(inside).data)
    placed = file if inside is None else tree.read(inside)
    return ConfigFile(parse_config(file), placed, beside)


def _given_programs(options: Options) -> Given:
    singles = (options.kustomize_binary, options.api_server_binary, options.etcd_binary)
    given = Given(options.helm_binaries, *singles, options.helm_mirror)
    for tool in TOOLS:
        for path in given.paths(tool):
            import shutil

            if not shutil.which(path):
                raise PreflightError(f"--{tool.name} {path}: no such program")
    return given
