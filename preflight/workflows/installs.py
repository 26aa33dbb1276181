"""Finds each use of the argo-workflows chart, and the values that it is given."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from preflight.argocd.application import Application
from preflight.discover.workflow_signs import CHART_NAME, names_chart
from preflight.documents.nodes import Mapping, Node, Scalar
from preflight.documents.stream import readable_documents
from preflight.helm.merge import EMPTY, user_values
from preflight.helm.strvals import Assigner, SetError, parse_set
from preflight.helm.values import read_values
from preflight.model.files import SourceFile
from preflight.model.keys import AppKey
from preflight.workflows.chart_values import ChartUse, controller_from_values, is_bitnami_values, looks_like_values
from preflight.workflows.controllers import Controller, Site, text_of
from preflight.workflows.neighbours import Neighbours
from preflight.workflows.placing import Embedded
from preflight.workflows.versions import resolve_chart, span_of_tag

_TEMPLATE_OF_CHART = "templates/controller/workflow-controller-config-map.yaml"


class Install(NamedTuple):
    values: Node
    chart: ChartUse
    site: Site
    release: str = ""
    is_whole: bool = True
    application: AppKey | None = None

    def controller(self) -> Controller:
        controller = controller_from_values(self.values, self.chart, self.site, self.release, is_whole=self.is_whole)
        controller.application = self.application
        return controller

    @property
    def extra_objects(self) -> list[Node]:
        """Each may be a map, or YAML in a string."""
        items = self.values.items_at("extraObjects")
        return [
            one
            for item in items
            for one in (readable_documents(Embedded(item)) if isinstance(item, Scalar) else [item])
        ]


class Finder:
    """`used` gathers the files that belong to an install, so that none is taken for a second one."""

    def __init__(self, neighbours: Neighbours) -> None:
        self._neighbours = neighbours
        self.used: set[str] = set()

    def in_source(
        self, application: Application, source: Node, site: Site, files: Sequence[SourceFile | None] | None = None
    ) -> list[Install]:
        """`files` are the value files, if rendering got as far as resolving them."""
        folder = self._neighbours.from_root(source.string_at("path"))
        is_published = names_chart(source)
        metadata = None if is_published or source.get("chart") else self._neighbours.document(f"{folder}/Chart.yaml")
        if (not is_published and not (metadata and CHART_NAME in metadata.file.text)) or _is_bitnami(source, "repoURL"):
            return []
        if files is None:
            entries = (entry.string_at() for entry in source.items_at("helm", "valueFiles"))
            files = [self._value_file(entry, None if is_published else folder) for entry in entries]
        values = source_values(source, [self._values(file) for file in files])
        site = site._replace(paths=(*site.paths, *(file.path for file in files if file)))
        release = source.string_at("helm", "releaseName") or application.name
        is_whole = all(files) or source.is_true("helm", "ignoreMissingValueFiles")
        install = Install(values, _chart_use(source.get("targetRevision")), site, release, is_whole)
        return list(self._in_chart(metadata, install)) if metadata else [install]

    def in_document(self, document: Node) -> Iterator[Install]:
        """In Flux's HelmRelease, and in Kustomize's `helmCharts`."""
        site, folder = Site((document.file.path,)), posixpath.dirname(document.file.path)
        chart = document.get("spec", "chart", "spec")
        if document.string_at("kind") == "HelmRelease" and chart and chart.string_at("chart") == CHART_NAME:
            values, is_whole = document.get("spec", "values") or EMPTY, not document.get("spec", "valuesFrom")
            if not _is_bitnami(chart, "sourceRef", "name"):
                yield Install(values, _chart_use(chart.get("version")), site, "", is_whole)
        for entry in document.items_at("helmCharts"):
            if entry.string_at("name") == CHART_NAME and not _is_bitnami(entry, "repo"):
                named = [entry.get("valuesFile"), *entry.items_at("additionalValuesFiles")]
                files = [self._value_file(name.string_at(), folder) for name in named if name]
                layers = [self._values(file) for file in files]
                layers.insert(int(bool(entry.get("valuesFile"))), _mapping(entry.get("valuesInline")))
                use, release = _chart_use(entry.get("version")), entry.string_at("releaseName")
                yield Install(user_values(layers), use, site, release, all(files))

    def in_unused_chart(self, metadata: Node) -> Iterator[Install]:
        """A chart that no Application is known to install: with its own values, and with each file beside them."""
        folder = posixpath.dirname(metadata.file.path)
        site = Site((metadata.file.path,))
        alone = list(self._in_chart(metadata, Install(EMPTY, ChartUse(), site)))
        beside = re.compile(rf"^{re.escape(folder + '/' if folder else '')}(?!charts/|templates/).*values.*\.ya?ml$")
        yield from alone
        for file in self._neighbours.matching(beside) if alone else ():
            if file.path not in self.used:
                values = self._values(file)
                yield from self._in_chart(metadata, Install(values, ChartUse(), Site((file.path,))))

    def beside_chart(self, document: Node) -> Iterator[Install]:
        """A values file that the user has named, over the defaults of the chart in its folder."""
        path = document.file.path
        metadata = self._neighbours.document(posixpath.join(posixpath.dirname(path), "Chart.yaml"))
        if metadata and not document.get("kind"):
            for install in self._in_chart(metadata, Install(document, ChartUse(), Site((path,)))):
                self.used.add(path)
                yield install

    def in_loose_values(self, document: Node) -> Iterator[Install]:
        """Values that nothing ties to the chart but their own keys, at the top or under a subchart's name."""
        path = document.file.path
        if path in self.used or document.get("kind"):
            return
        beside = self._neighbours.document(posixpath.join(posixpath.dirname(path), "Chart.yaml"))
        named = [] if beside and "workflow" not in beside.string_at("name") else [(path, document)]
        named += [(key, entry.value) for key, entry in document.entries_at().items() if "workflow" in key.lower()]
        for name, values in named:
            if looks_like_values(values, is_named=CHART_NAME in name):
                yield Install(values, ChartUse(), Site((path,)))

    def _in_chart(self, metadata: Node, given: Install) -> Iterator[Install]:
        folder = posixpath.dirname(metadata.file.path)
        listed = self._neighbours.document(posixpath.join(folder, "requirements.yaml")) or metadata
        declared = [one for one in listed.items_at("dependencies") if one.string_at("name") == CHART_NAME]
        urls = (one.string_at("repository") for one in declared)
        place = next((url.removeprefix("file://") for url in urls if url.startswith("file://")), f"charts/{CHART_NAME}")
        vendored = self._neighbours.document(posixpath.join(folder, place, "Chart.yaml"))
        is_itself = not declared and not vendored and self._is_the_chart(metadata)
        if not (declared or vendored or is_itself):
            return
        self.used.add(metadata.file.path)
        values = user_values([self._defaults(metadata), _mapping(given.values)])
        if is_itself:
            yield given._replace(values=values, chart=_own_version(metadata))
            return
        for dependency in declared or [EMPTY]:
            conditions = (values.get(*path.strip().split(".")) for path in dependency.string_at("condition").split(","))
            is_off = next((one.plain() is False for one in conditions if one), False)
            if not is_off and not _is_bitnami(dependency, "repository"):
                own = _mapping(values.get(dependency.string_at("alias") or CHART_NAME))
                use = _own_version(vendored) if vendored else self._locked(folder, dependency)
                yield given._replace(values=user_values([self._defaults(vendored), own]), chart=use)

    def _is_the_chart(self, metadata: Node) -> bool:
        """Or a copy of it. Other charts of that name have other values."""
        folder = posixpath.dirname(metadata.file.path)
        defaults = self._neighbours.document(posixpath.join(folder, "values.yaml"))
        has_template = self._neighbours.read(posixpath.join(folder, _TEMPLATE_OF_CHART))
        is_like = has_template or (defaults and not is_bitnami_values(defaults))
        return metadata.string_at("name") == CHART_NAME and bool(is_like)

    def _locked(self, folder: str, dependency: Node) -> ChartUse:
        use = _chart_use(dependency.get("version"))
        lock = self._neighbours.document(posixpath.join(folder, "Chart.lock")) or EMPTY
        pins = [one.get("version") for one in lock.items_at("dependencies") if one.string_at("name") == CHART_NAME]
        is_range = not span_of_tag(text_of(dependency.get("version"))).is_exact
        return _chart_use(pins[0]) if pins and is_range else use

    def _defaults(self, metadata: Node | None) -> Mapping:
        if metadata is None:
            return EMPTY
        self.used.add(metadata.file.path)
        return self._values(self._neighbours.read(posixpath.join(posixpath.dirname(metadata.file.path), "values.yaml")))

    def _value_file(self, entry: str, folder: str | None) -> SourceFile | None:
        if entry.startswith(("$", "/")):
            return self._neighbours.read(self._neighbours.from_root(entry.partition("/")[2]))
        return None if folder is None else self._neighbours.read(posixpath.join(folder, entry))

    def _values(self, file: SourceFile | None) -> Mapping:
        if file:
            self.used.add(file.path)
        return values_in(file)


def values_in(file: SourceFile | None) -> Mapping:
    return _mapping(read_values(file, 3).values if file else None)


def source_values(source: Node, layers: list[Mapping]) -> Mapping:
    """The user's values of an Application's source: its files, then those inline, then its parameters."""
    inline, text = source.get("helm", "valuesObject"), source.get("helm", "values")
    if not isinstance(inline, Mapping) and isinstance(text, Scalar):
        inline = values_in(Embedded(text))
    assigner = Assigner(user_values([*layers, _mapping(inline)]))
    for parameter in source.items_at("helm", "parameters"):
        name, value = parameter.get("name") or parameter, parameter.get("value") or parameter
        argument = f"{text_of(name)}={text_of(value)}".replace(",", "\\,")
        try:
            for assignment in parse_set(argument, parameter.is_true("forceString")):
                assigner.assign(assignment, name, value)
        except SetError:
            continue  # Rendering reports it.
    return assigner.result()


def _chart_use(version: Node | None) -> ChartUse:
    return ChartUse(*resolve_chart(text_of(version)), version.location() if version else None)


def _own_version(metadata: Node) -> ChartUse:
    use, app = _chart_use(metadata.get("version")), metadata.get("appVersion")
    if app is None:
        return use
    # A fork has version numbers of its own.
    versions = span_of_tag(text_of(app))
    return ChartUse(use.version if use.app_versions == versions else None, versions, app.location())


def _is_bitnami(node: Node, *path: str) -> bool:
    """Bitnami's chart of the same name has other values and versions."""
    return "bitnami" in node.string_at(*path)


def _mapping(node: Node | None) -> Mapping:
    return node if isinstance(node, Mapping) else EMPTY
