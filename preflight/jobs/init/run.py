"""Drafts the config and the workflow, and writes those that are not there yet."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from preflight.discover.install import install_in
from preflight.files.touched import Touched
from preflight.jobs.init import toml
from preflight.jobs.init.environments import tables
from preflight.jobs.init.settings import keys_of, plugin_lines
from preflight.jobs.rendering import Rendering
from preflight.jobs.targets.opening import open_targets
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.render.walk.selection import Selection
from preflight.settings.config import FORMAT_VERSION, NAME, parse_config
from preflight.settings.environments import ConfigFile
from preflight.settings.options import Options
from preflight.settings.resolved import settings_for
from preflight.settings.target import Target
from preflight.snapshot.snapshot import Snapshot

WORKFLOW = ".github/workflows/preflight.yml"
_HEAD = "Written by `preflight init` from what the repository shows. Read it, and change what is wrong."
_SEARCHED = "With no environment, a check starts from the roots that it finds in the repository."
_MIRRORS = "Applications name these, which seem to be this repository: the name is the same, and the paths are here."
_WORKFLOW = """\
name: Argo CD preflight
on:
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  preflight:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: {action}
"""


class Draft(NamedTuple):
    text: str
    environments: list[str]


def repository_of(name: str, options: Options) -> Target:
    """The whole repository that a folder lies in."""
    if not Path(name).is_dir():
        raise PreflightError(f"{name}: not a folder")
    targets, errors = open_targets([name], options)
    if errors:
        raise PreflightError(errors[0])
    return repository_of(str(targets[0].files.root), options) if targets[0].files.scope else targets[0]


def draft_config(target: Target, options: Options) -> Draft:
    """A config that is already there plays no part."""
    install = install_in(target.files, lambda path: False)
    keys = keys_of(install)
    # Which roots there are may depend on these, as where a plugin renders one.
    known = [*(key.lines(())[None] for key in keys), list(plugin_lines(install, ()))]
    snapshot, mirrors = _roots(target, options, known)
    urls = [*toml.comment(_MIRRORS), *toml.setting("repo-urls", mirrors)] if mirrors else []
    snapshot = _roots(target, options, [urls, *known])[0] if mirrors else snapshot
    found = tables(snapshot)
    names = [table.name for table in found if table.is_sure]
    placed = [key.lines(names) for key in keys]
    sources = (source for one in snapshot.declared.values() for source in one.application.sources)
    parts = [
        [*toml.comment(_HEAD), f"version = {FORMAT_VERSION}"],
        urls,
        *(lines[None] for lines in placed),
        toml.comment("" if names else _SEARCHED),
        plugin_lines(install, {name for source in sources if (name := source.string_at("plugin", "name"))}),
        *(table.lines([line for lines in placed for line in lines.get(table.name, ())]) for table in found),
    ]
    return Draft(_joined(parts), names)


def workflow(action: str) -> str:
    return _WORKFLOW.format(action=action)


def is_taken(target: Target, path: str) -> bool:
    return os.path.lexists(target.files.root / path)


def create(target: Target, path: str, text: str) -> None:
    """Never over a file, and never through a link."""
    root = target.files.root
    if link := next((folder for folder in Path(path).parents if (root / folder).is_symlink()), None):
        raise PreflightError(f"{link}: is a link, so nothing is written through it")
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    stream = (root / path).open("xb")
    try:
        with stream:
            stream.write(text.encode())
    except BaseException:
        (root / path).unlink()
        raise


def _roots(target: Target, options: Options, parts: list[list[str]]) -> tuple[Snapshot, list[str]]:
    """Only what may make Applications is rendered. The URLs that seem to mean this repository come second."""
    config = SourceFile(NAME, _joined(parts).encode())
    settings = settings_for(target, options, ConfigFile(parse_config(config), config, target.files.root.joinpath))
    rendering = Rendering(target, settings)
    snapshot = rendering.snapshot(Selection(Touched([], [])))
    return snapshot, list(rendering.prober.planner.repositories.likely_mirrors)


def _joined(parts: Iterable[Iterable[str]]) -> str:
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"
