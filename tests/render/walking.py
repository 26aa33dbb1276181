"""Renders a folder below the level of settings, and reads the result."""

import json
from pathlib import Path

from preflight.argocd.releases import DEFAULT, find_release
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.fetch.network import Network
from preflight.files.touched import Touched
from preflight.files.tree import Tree
from preflight.model.keys import AppKey
from preflight.programs.needs import Given
from preflight.render.runtime import Identity, Runtime
from preflight.render.walk.selection import Selection
from preflight.render.walk.walk import Walk
from preflight.render.workspace import Workspace
from preflight.snapshot.applications import Request
from preflight.snapshot.environment import Environment
from tests.builders import REPO_URL, write


class walk:
    """Keywords are fields of Runtime and of Environment."""

    def __init__(self, folder: Path, release=DEFAULT, repo_urls=(REPO_URL,), branches=(), **settings):
        found, settings = find_release(release), {"network": Network(offline=True)} | settings
        copy = WorkingCopy(folder) if (folder / ".git/HEAD").exists() else None
        settings.setdefault("programs", Given(settings.pop("helm_binaries", ())))
        runtime = Runtime(**{name: settings.pop(name) for name in Runtime._fields if name in settings})
        self.tree = Tree(folder, writable=True, hidden=copy.ignored if copy else ())
        self.environment = Environment(found, found.default_tracking, **settings)
        self.prober = Workspace(runtime).renderer(self.tree, Identity(copy, repo_urls, branches))

    def run(self, roots=(), changed=None):
        touched = None if changed is None else Touched(changed, [self.tree])
        return Walk(self.prober, [self.environment._replace(roots=tuple(roots))]).snapshot(Selection(touched))

    def render(self, application):
        self.prober.planner.repositories.learn_urls([application])
        return self.prober.render(
            Request(AppKey(None, "", application.name, ""), application, self.environment, self.tree)
        )


def rendered(folder: Path, files, **settings):
    """The Applications of a new repository, by name."""
    return {key.name: item for key, item in walk(write(folder, files), **settings).run().applications.items()}


def names(result):
    return [item.string_at("metadata", "name") for item in result.objects]


def values(result):
    """What the last probe was given."""
    return json.loads(result.objects[-1].string_at("data", "values"))


def place(location):
    return f"{location.path}:{location.line}"
