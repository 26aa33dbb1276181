"""Collects all that a repository says about Argo Workflows, counting once what is both written and rendered."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce

from preflight.argocd.application import Application, is_argocd_kind
from preflight.discover.workflow_signs import is_relevant, is_workflow_kind, workflows_in
from preflight.documents.nodes import Mapping, Node
from preflight.files.tree import Tree
from preflight.model.files import SourceFile
from preflight.workflows.config_maps import Placed, controllers_in, missing_config_maps
from preflight.workflows.controllers import Controller, Site
from preflight.workflows.graft import graft
from preflight.workflows.installs import Finder, Install
from preflight.workflows.inventory import Inventory
from preflight.workflows.kustomizations import Kustomizations, identity
from preflight.workflows.neighbours import Neighbours
from preflight.workflows.specs import Spec, has_placeholder
from preflight.workflows.versions import UNKNOWN_VERSION, Span
from preflight.workflows.written import read_written

_YAML = re.compile(r"\.ya?ml$")
_SAME_CLUSTER = {"in-cluster": "https://kubernetes.default.svc"}


def site_of(application: Application) -> Site:
    root = application
    while root.parent:
        root = root.parent
    server, name, namespace = (
        "" if has_placeholder(text := application.node.string_at("spec", "destination", key)) else text
        for key in ("server", "name", "namespace")
    )
    cluster = server.rstrip("/") or _SAME_CLUSTER.get(name, name)
    return Site((application.node.file.path,), cluster, namespace, root.node.file.path if application.parent else "")


class Survey:
    """What is rendered is added first. `inventory` then adds what is written and was not taken."""

    def __init__(self, tree: Tree | None, files: Sequence[SourceFile]) -> None:
        self._neighbours = Neighbours(tree, files)
        self._written = read_written(files, self._neighbours)
        self._kustomizations = Kustomizations(self._neighbours, self._written.documents)
        self._taken: set[tuple[str, int]] = set()
        self._objects: list[Spec] = []
        self.finder = Finder(self._neighbours)
        self.controllers: list[Controller] = []
        self.manifests: list[Placed] = []
        """Objects that may be parts of a controller."""
        self.rendered_charts: set[str] = set()
        self.reported: set[tuple[str, int]] = set()
        """The lines at which an Application already fails."""
        self.has_applications = False

    @property
    def unrendered_templates(self) -> list[str]:
        return [path for path in self._written.templates if not path.startswith(tuple(self.rendered_charts))]

    def take(self, node: Node) -> None:
        if node.file.origin is None:
            self._taken.add((node.file.path, node.start))

    def as_written(self, node: Node, folder: str) -> Node:
        """An object that Kustomize printed, placed in its resource and in the patches that gave it values."""
        kind, name = identity(node)
        inputs = self._kustomizations.inputs(self._neighbours.from_root(folder)) if kind in self._by_kind else ()
        kin = [one for path in inputs for one in self._by_kind[kind].get(path, ()) if identity(one)[1] in name]
        longest = max((len(identity(one)[1]) for one in kin), default=0)
        kin = [one for one in kin if longest and len(identity(one)[1]) == longest]
        for one in kin:
            self.take(one)
        return reduce(graft, kin, node)

    def kustomized_installs(self, folder: str, site: Site) -> Iterator[Install]:
        inputs = self._kustomizations.inputs(self._neighbours.from_root(folder))
        for document in self._by_kind.get("Kustomization", {}).keys() & inputs:
            for node in self._by_kind["Kustomization"][document]:
                self.take(node)
                yield from (one._replace(site=site.holding(node)) for one in self.finder.in_document(node))

    def add_objects(self, placed: Iterable[Placed]) -> None:
        for holder, site, application in placed:
            for node in workflows_in(holder):
                is_fragment = node is not holder or (application is None and self._kustomizations.may_change(node))
                self._objects.append(Spec(node, node.string_at("kind"), site, application, is_fragment))

    def add_installs(self, installs: Iterable[Install], *, with_objects: bool = True) -> None:
        for install in installs:
            self.controllers.append(install.controller())
            for node in filter(is_workflow_kind, install.extra_objects) if with_objects else ():
                kind, site = node.string_at("kind"), install.site.holding(node)
                self._objects.append(Spec(node, kind, site, install.application))

    def inventory(self, assumed: Span) -> Inventory:
        documents = [one for one in self._written.documents if (one.file.path, one.start) not in self._taken]
        placed = [Placed(node, Site(()).holding(node)) for node in documents]
        self.add_objects(placed)
        self.add_installs(self._installs(documents))
        manifests = [*self.manifests, *placed]
        self.controllers += controllers_in([*manifests, *self._config_maps(missing_config_maps(manifests))])
        for one in self.controllers:
            if one.versions == UNKNOWN_VERSION or (one.versions != assumed and one.versions.holds(assumed)):
                one.versions, one.version_at = assumed, None
        errors = self._written.unreadable
        unreadable = [one for one in errors if (one.location.path, one.location.line) not in self.reported]
        return Inventory(self._objects, self.controllers, assumed, self._neighbours, self.has_applications, unreadable)

    def _config_maps(self, names: set[str]) -> list[Placed]:
        """One with a name of the user's own may be in a file that has no word of Argo Workflows."""
        files = self._neighbours.matching(_YAML) if names else ()
        found = [file for file in files if any(name in file.text for name in names) and not is_relevant(file.data)]
        documents = read_written(found, self._neighbours).documents
        return [Placed(node, Site(()).holding(node)) for node in documents if identity(node)[1] in names]

    def _installs(self, documents: list[Node]) -> Iterator[Install]:
        """The surest ties between values and the chart come first, as each file is used once."""
        for node in documents:
            yield from self.finder.in_document(node)
            if is_argocd_kind(node, "Application") and isinstance(node, Mapping):
                application = Application(node)
                for source in application.sources:
                    yield from self.finder.in_source(application, source, site_of(application))
        charts = [node for node in documents if posixpath.basename(node.file.path) == "Chart.yaml"]
        for node in sorted(charts, key=lambda chart: chart.file.path.count("/")):
            if node.file.path not in self.finder.used:
                yield from self.finder.in_unused_chart(node)
        if self._neighbours.tree is None:
            for node in [one for one in documents if one.file.path not in self.finder.used and one not in charts]:
                yield from self.finder.beside_chart(node)
        for node in documents:
            yield from self.finder.in_loose_values(node)

    @cached_property
    def _by_kind(self) -> dict[str, dict[str, list[Node]]]:
        index: dict[str, dict[str, list[Node]]] = {}
        for node in self._written.documents:
            kind = "Kustomization" if node.get("helmCharts") else node.string_at("kind")
            index.setdefault(kind, {}).setdefault(node.file.path, []).append(node)
        return index
