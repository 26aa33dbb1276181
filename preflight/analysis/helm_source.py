"""A Helm source, with its chart loaded and its values merged, for the rules that judge them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.controller.spec import field
from preflight.documents.nodes import Entry, KeyPath, Mapping, Node
from preflight.helm.chart import Chart, load_chart
from preflight.helm.merge import EMPTY, Dialect, Setting, final_values, user_values
from preflight.helm.strvals import Assigner, SetError, parse_set
from preflight.helm.values import merge_maps, read_values
from preflight.model.files import Location, SourceFile
from preflight.model.findings import Finding
from preflight.snapshot.applications import HelmInputs, Parameter, RenderedApplication, RenderedSource, ValueFile

if TYPE_CHECKING:
    from preflight.analysis.subject import Subject


class FileLayer(NamedTuple):
    listed: ValueFile
    values: Mapping


@dataclass
class HelmSource:
    rendered: Subject
    source: RenderedSource
    inputs: HelmInputs

    @cached_property
    def chart(self) -> Chart:
        return load_chart(self.inputs.chart)

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect.of(self.rendered.environment.release.helm)

    @cached_property
    def files(self) -> list[FileLayer]:
        """The value files that Helm is given, in order."""
        return [FileLayer(listed, self.read(listed)) for listed in self.inputs.value_files if listed.passed]

    @property
    def inline(self) -> Mapping:
        return self.inputs.inline_values if isinstance(self.inputs.inline_values, Mapping) else EMPTY

    @cached_property
    def from_files(self) -> Mapping:
        return user_values(layer.values for layer in self.files)

    @cached_property
    def before_parameters(self) -> Mapping:
        return merge_maps(self.from_files, self.inline)

    @cached_property
    def settings(self) -> list[tuple[Parameter, Setting]]:
        """What the parameters assign, less those that Helm refuses."""
        found = []
        for parameter in self.inputs.parameters:
            places = field(parameter.node, "name"), field(parameter.node, "value")
            with suppress(SetError):
                assignments = parse_set(f"{parameter.name}={parameter.value}", parameter.flag != "--set")
                found += [(parameter, Setting(one, *places)) for one in assignments if UNKNOWN not in parameter.name]
        return found

    @cached_property
    def user(self) -> Mapping:
        """All that the Application gives to Helm, merged."""
        assigner = Assigner(self.before_parameters)
        for _, setting in self.settings:
            with suppress(SetError):
                assigner.assign(*setting)
        return assigner.result()

    @cached_property
    def written(self) -> list[tuple[KeyPath, Node]]:
        """What the user wrote as YAML and nothing replaces, a wrapper chart's values for its subcharts included."""
        own = self.chart.defaults(self.dialect.major).entries if self.is_own(self.chart) else {}
        names = {dependency.name for dependency in self.chart.dependencies}
        handed = Mapping(EMPTY.file, 0, 0, {name: entry for name, entry in own.items() if name in names})
        set_later = {setting.assignment.path for _, setting in self.settings}
        values = merge_maps(handed, self.before_parameters) if handed.entries else self.before_parameters
        return [(path, node) for path, node in leaves(values) if path not in set_later]

    def default_under(self, path: KeyPath, node: Node) -> Node | None:
        """The default that a written value replaces."""
        default = self.defaults.get(*path)
        if default is not node:
            return default
        charts = (dependency.chart for dependency in self.chart.dependencies if dependency.name == path[0])
        return next((_defaults(chart, self.dialect.major).get(*path[1:]) for chart in charts), None)

    @cached_property
    def defaults(self) -> Mapping:
        """`.Values` if the Application gave none, with the defaults of disabled subcharts too."""
        return _defaults(self.chart, self.dialect.major)

    @cached_property
    def final(self) -> Mapping:
        return final_values(self.chart, self.user, self.dialect)

    def read(self, listed: ValueFile) -> Mapping:
        return _read(listed.file, self.dialect.major) if listed.file else EMPTY

    def counterpart(self, other: RenderedApplication) -> RenderedSource:
        """This source in another render of the Application."""
        pairs = zip(self.rendered.sources, other.sources, strict=False)
        refused = RenderedSource(
            self.source.written, self.source.spec, failures=(other.refusal,) if other.refusal else ()
        )
        return next((new for old, new in pairs if old is self.source), refused)

    def is_own(self, chart: Chart) -> bool:
        """Whether the chart is written in this repository, as opposed to fetched or packaged."""
        return self.source.is_local and not chart.packaged

    def is_upstream(self, file: SourceFile) -> bool:
        """Whether others wrote the file: its chart is fetched, packaged, or the copy of a published one."""
        owners = (chart for chart in self.chart.family() if any(f.path == file.path for f in chart.files.values()))
        *_, chart = self.chart, *owners
        is_published = any(chart.metadata.get(name) for name in ("home", "sources"))
        return (is_published and not self.rendered.key.is_chart) or not self.is_own(chart)

    def is_foreign(self, file: SourceFile) -> bool:
        return not file.origin and file.path in self._foreign_paths

    def placed(self, finding: Finding) -> Finding:
        return moved_to_source(finding, self.source) if self.is_foreign(finding.location.file) else finding

    @cached_property
    def _foreign_paths(self) -> set[str]:
        charts = [chart for chart in self.chart.family() if not self.is_own(chart)]
        files = [listed.file for listed in self.inputs.value_files if listed.tree is not self.rendered.tree]
        paths = {file.path for chart in charts for file in chart.files.values()}
        return paths | {file.path for file in files if file}


def is_written_once(application: Application) -> bool:
    """Whether its text serves only this Application, as that of a chart's or a generator's template does not."""
    return not application.generated_by and not application.node.file.origin


def source_location(source: RenderedSource, label: str = "") -> Location:
    return (source.written.get("chart") or field(source.written, "path")).location(label)


def moved_to_source(finding: Finding, source: RenderedSource) -> Finding:
    """A finding in a file that the user cannot edit belongs to the source that brings the file in."""
    at = source_location(source)
    related = (finding.location, *(other for other in finding.related if other[:2] != at[:2]))
    return finding._replace(location=at, other_lines=(), related=related)


def leaves(node: Node, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Node]]:
    """What a merge replaces whole: everything but a map that holds keys."""
    pending = [(path, node)]
    while pending:
        path, node = pending.pop()
        if node.entries_at():
            pending += reversed([((*path, name), child) for name, child in node.children()])
        elif path:
            yield path, node


def key_location(values: Node, path: KeyPath, label: str = "") -> Location:
    return (values.key_at(*path) or values).location(label)


@lru_cache(maxsize=24)
def _read(file: SourceFile, helm_major: int) -> Mapping:
    return read_values(file, helm_major).values or EMPTY


@lru_cache(maxsize=128)
def _defaults(chart: Chart, helm_major: int) -> Mapping:
    nested = {d.name: Entry(EMPTY, _defaults(d.chart, helm_major)) for d in chart.dependencies}
    return merge_maps(Mapping(EMPTY.file, 0, 0, nested), chart.defaults(helm_major))
