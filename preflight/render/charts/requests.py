"""The Application that somebody would write to install a chart, with its defaults or with one values file."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from preflight.argocd.application import Application
from preflight.discover.roots import candidates_in
from preflight.documents.nodes import Node
from preflight.fetch.versions import matching
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.helm.chart import Chart
from preflight.model.files import Location, SourceFile
from preflight.model.keys import CHART, AppKey
from preflight.snapshot.applications import Request
from preflight.snapshot.environment import THIS_REPOSITORY, Environment

_LONGEST_RELEASE_NAME = 53
_MINORS_AHEAD = 20


class LocalChart:
    """A chart in a folder of the checked tree."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree, self.folder = tree, folder

    @cached_property
    def file(self) -> SourceFile:
        path = joined(self.folder, "Chart.yaml")
        return self.tree.read_if_possible(path) or SourceFile(self.tree.shown(path), b"")

    @cached_property
    def metadata(self) -> Node:
        return Chart({"Chart.yaml": self.file}).metadata

    @property
    def name(self) -> str:
        return self.metadata.string_at("name") or posixpath.basename(self.folder) or "chart"

    @property
    def is_library(self) -> bool:
        return self.metadata.string_at("type") == "library"

    @property
    def release_name(self) -> str:
        """Also the namespace. Services are named after it, so it starts with a letter."""
        words = re.findall(r"[a-z0-9]+", self.name.lower())
        name = "-".join(words if words and words[0][0].isalpha() else ["app", *words])
        return name[:_LONGEST_RELEASE_NAME].rstrip("-")

    def application(self, values: str | None = None) -> dict[str, Any]:
        helm = {"releaseName": self.release_name} | ({"valueFiles": [values]} if values else {})
        return {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": {"name": self.release_name, "namespace": "argocd"},
            "spec": {
                "project": "default",
                "destination": {"name": "in-cluster", "namespace": self.release_name},
                "source": {"repoURL": THIS_REPOSITORY, "path": self.folder or ".", "helm": helm},
                "syncPolicy": {"syncOptions": ["CreateNamespace=true"]},
            },
        }

    def request(
        self, environment: Environment, values: str | None = None, application: Mapping[str, Any] | None = None
    ) -> Request:
        """`values` is relative to the chart. The whole Application is placed on the chart's name."""
        at = named.location() if (named := self.metadata.key_at("name")) else Location(self.file, 1)
        text = json.dumps(application or self.application(values), indent=1)
        written = SourceFile(self.file.path, text.encode(), origin=lambda _: at)
        name, path = (f"{self.name} ({values})", values) if values else (self.name, "Chart.yaml")
        key = AppKey(None, "", name, self.tree.shown(joined(self.folder, path)), kind=CHART)
        node = candidates_in(written.path, written)[0].node
        return Request(key, Application(node), self._fitting(environment), self.tree, placed_by=self.file.digest)

    def _fitting(self, environment: Environment) -> Environment:
        """Unless the user says which Kubernetes there is, it is as new as the chart demands."""
        wanted = self.metadata.string_at("kubeVersion")
        if wanted and not environment.is_kube_version_stated:
            minor = int(environment.kube_version.split(".")[1])
            later = [f"1.{minor + ahead}.0" for ahead in range(_MINORS_AHEAD)]
            environment = environment._replace(kube_version=(matching(wanted, later) or later[:1])[-1])
        return environment._replace(name=None, roots=(), implied=None, cluster_secrets=())
