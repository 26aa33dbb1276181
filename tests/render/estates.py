"""Small repositories for the tests of rendering."""

import json
from pathlib import Path
from typing import NamedTuple

from preflight.argocd.releases import DEFAULT, find_release
from preflight.argocd.repo_server.helm_command import as_yaml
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
from tests.harness.cases import REPO_URL
from tests.servers.content import chart_yaml

PROBE = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Chart.Name }}
data:
  values: {{ toJson .Values | quote }}
  release: {{ .Release.Name }}/{{ .Release.Namespace }}/{{ .Chart.Version }}
  cluster: {{ .Capabilities.KubeVersion.Version }}/{{ .Capabilities.APIVersions.Has "example.com/v1" }}
"""


class Link(NamedTuple):
    target: str


def config_map(name, **data):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata: {json.dumps(data)}\n"


def chart(folder="chart", values="colour: grey\n", extra="", version="1.0.0"):
    return {
        f"{folder}/Chart.yaml": chart_yaml(folder.rpartition("/")[2], version) + extra,
        f"{folder}/values.yaml": values,
        f"{folder}/templates/probe.yaml": PROBE,
    }


def application(name, *sources, **source):
    """One source as keywords, or several as maps."""
    whole = [{"repoURL": REPO_URL, "targetRevision": "HEAD"} | item for item in sources or [source]]
    spec = {"project": "default", "destination": {"name": "in-cluster", "namespace": "shop"}}
    spec |= {"sources": whole} if sources else {"source": whole[0]}
    head = f"apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {name}\n"
    return f"{head}spec: {as_yaml(spec).decode().replace(chr(10), chr(10) + '  ')}\n"


def application_set(name, generator, made_name, **source):
    template = {"metadata": {"name": made_name}, "spec": json.loads(application("", **source).partition("spec:")[2])}
    head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": name}}
    return json.dumps(head | {"spec": {"generators": [generator], "template": template}}, indent=1)


def write(folder: Path, files):
    """A file that is None is deleted."""
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if content is None or isinstance(content, Link):
            (folder / path).unlink(missing_ok=True)
        if isinstance(content, Link):
            (folder / path).symlink_to(content.target)
        elif content is not None:
            (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


class walk:
    """Renders a folder below the level of settings. Keywords are fields of Runtime and of Environment."""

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
