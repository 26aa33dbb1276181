"""One Argo CD instance and its cluster: what a render needs to know that the repository does not say."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from preflight.argocd.plugins import RendersAs
from preflight.argocd.releases import Release, Tracking
from preflight.documents.nodes import Node
from preflight.model.files import SourceFile

THIS_REPOSITORY = "https://this-repository.invalid"
"""The `repoURL` of an Application that preflight writes itself, where the repository has no URL."""


class RootChart(NamedTuple):
    """A chart whose templates make Applications, with the values of one environment."""

    folder: str
    value_files: tuple[str, ...]
    name: str
    file: SourceFile
    """The Application that would install it."""
    peers: tuple[RootChart, ...] = ()
    """The same chart in the other environments whose files set some of the same keys."""


class Implied(NamedTuple):
    """What the repository's layout gives to an environment that no config describes."""

    charts: tuple[RootChart, ...] = ()
    places: tuple[str, ...] = ()
    """Overlays, and files with Applications. Those that no environment names are the nameless one's."""


class Environment(NamedTuple):
    release: Release
    tracking: Tracking
    name: str | None = None
    roots: tuple[SourceFile, ...] = ()
    """The files of the Applications to start from. Without any, they are searched for."""
    kube_version: str = "1.30.0"
    is_kube_version_stated: bool = False
    api_versions: tuple[str, ...] = ()
    kustomize_options: tuple[str, ...] = ()
    cluster_secrets: tuple[Node, ...] = ()
    """Cluster Secrets from a given file, beside those in the repository."""
    generator_samples: Mapping[str, list[dict[str, Any]]] = MappingProxyType({})
    """Parameter sets by generator kind (`plugin`) or by ApplicationSet and kind (`my-set/plugin`)."""
    new_git_file_globbing: bool = False
    """The ApplicationSet controller's --enable-new-git-file-globbing."""
    argo_workflows: str | None = None
    argocd_namespace: str | None = None
    """Where Argo CD itself runs, if the config says."""
    crds: str | None = None
    """A folder of the tree with CRDs that the cluster has from elsewhere."""
    plugins: Mapping[str, RendersAs] = MappingProxyType({})
    """By the name of a config management plugin."""
    instance_label_key: str | None = None
    """The label with which Argo CD tracks objects, if the config says."""
    implied: Implied | None = None

    @property
    def root_files(self) -> tuple[SourceFile, ...]:
        return (*self.roots, *(chart.file for chart in (self.implied.charts if self.implied else ())))

    @property
    def facts(self) -> str:
        """All that can alter the verdict on an Application that is given. Which Applications there are is not."""
        return repr(self._replace(roots=(), implied=None, cluster_secrets=(), generator_samples={}))
