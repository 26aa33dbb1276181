"""A chart as Helm loads it: metadata, defaults, templates and subcharts."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from preflight.documents.nodes import Mapping, Node
from preflight.documents.stream import readable_documents
from preflight.files.tree import Tree
from preflight.helm.values import read_values
from preflight.model import limits
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile

MAX_NESTING = 16


class Dependency(NamedTuple):
    name: str
    """The key of its values in the parent: its alias, or else its own name."""
    chart: Chart
    declaration: Node | None
    """Its entry in `dependencies`. A chart in charts/ needs none."""


class Chart:
    """`files` is keyed by path within the chart. `packaged` is set for a chart that came out of an archive."""

    def __init__(
        self, files: dict[str, SourceFile], *, packaged: bool = False, all_read: bool = True, depth: int = 0
    ) -> None:
        self.files, self.packaged = files, packaged
        self._all_read, self._depth = all_read, depth
        self._defaults: dict[int, Mapping] = {}

    @cached_property
    def metadata(self) -> Node:
        return self._document("Chart.yaml")

    @property
    def name(self) -> str:
        return self.metadata.string_at("name")

    @cached_property
    def declarations(self) -> list[Node]:
        return self._document("requirements.yaml").items_at("dependencies") or self.metadata.items_at("dependencies")

    @cached_property
    def templates(self) -> dict[str, SourceFile]:
        return {path: file for path, file in self.files.items() if path.startswith("templates/")}

    def defaults(self, helm_major: int) -> Mapping:
        """The chart's values.yaml; empty if there is none, or if Helm rejects it."""
        if helm_major not in self._defaults:
            file = self._file("values.yaml")
            values = read_values(file, helm_major, chart_default=True).values
            self._defaults[helm_major] = values or Mapping(file, 0, 0, {})
        return self._defaults[helm_major]

    @cached_property
    def dependencies(self) -> list[Dependency]:
        """The subcharts that are present, once for each alias, whether enabled or not."""
        present = {chart.name: chart for chart in self._subcharts if chart}
        declared = [
            Dependency(entry.string_at("alias") or entry.string_at("name"), present[entry.string_at("name")], entry)
            for entry in self.declarations
            if entry.string_at("name") in present
        ]
        named = {dependency.chart.name for dependency in declared}
        return [Dependency(name, chart, None) for name, chart in present.items() if name not in named] + declared

    @cached_property
    def is_complete(self) -> bool:
        """Whether every file and every declared dependency could be read, at any depth."""
        return (
            self._all_read
            and all(self._subcharts)
            and sum(1 for dependency in self.dependencies if dependency.declaration) == len(self.declarations)
            and all(dependency.chart.is_complete for dependency in self.dependencies)
        )

    def family(self) -> Iterator[Chart]:
        """This chart and all below it, each once."""
        yield self
        for chart in filter(None, self._subcharts):
            yield from chart.family()

    def find(self, source: str) -> tuple[Chart, SourceFile] | None:
        """The file that Helm calls `source`, such as `shop/charts/db/templates/service.yaml`, and its chart."""
        path = source.partition("/")[2]
        if path.startswith("charts/"):
            inner = path.removeprefix("charts/")
            chart = next((d.chart for d in self.dependencies if d.name == inner.partition("/")[0]), None)
            return chart.find(inner) if chart else None
        return (self, self.files[path]) if path in self.files else None

    @property
    def _subcharts(self) -> list[Chart | None]:
        return list(self.copies.values())

    @cached_property
    def copies(self) -> dict[str, Chart | None]:
        """What charts/ holds, by the path of its folder or archive. None stands for one that cannot be read."""
        folders: dict[str, dict[str, SourceFile]] = {}
        archives = {}
        for path, file in self.files.items():
            name, _, inner = path.removeprefix("charts/").partition("/")
            if not path.startswith("charts/") or name.startswith(("_", ".")):
                continue
            if inner:
                folders.setdefault(name, {})[inner] = file
            elif name.endswith(".tgz"):
                archives[path] = file
        depth = self._depth + 1
        if depth > MAX_NESTING:
            return {"charts": None}
        unpacked = {f"charts/{name}": Chart(one, packaged=self.packaged, depth=depth) for name, one in folders.items()}
        return unpacked | {path: _from_archive(archive, depth) for path, archive in archives.items()}

    def _file(self, path: str) -> SourceFile:
        return self.files.get(path) or SourceFile(path, b"")

    def _document(self, path: str) -> Node:
        file = self._file(path)
        return next(iter(readable_documents(file)), Mapping(file, 0, 0, {}))


_loaded: WeakKeyDictionary[Tree, Chart] = WeakKeyDictionary()


def load_chart(tree: Tree) -> Chart:
    """The chart at the root of `tree`, which is read once. `.helmignore` is not applied."""
    if tree not in _loaded:
        files, size = {}, 0
        for path in tree.files:
            try:
                files[path] = tree.read(path)
            except PreflightError:
                continue
            size += len(files[path].data)
            if size > limits.ARCHIVE_BYTES:
                break
        _loaded[tree] = Chart(files, all_read=len(files) == len(tree.files))
    return _loaded[tree]


def _from_archive(archive: SourceFile, depth: int) -> Chart | None:
    from preflight.files.archives import members

    # Each level of archives gets a tenth of the one above, so that nesting cannot multiply the limit.
    room = limits.ARCHIVE_BYTES // 10 ** min(depth - 1, 2)
    try:
        content = dict(members(io.BytesIO(archive.data), archive.path, room))
    except PreflightError:
        return None
    files = {path: SourceFile(f"{archive.path}/{path}", data) for path, data in content.items()}
    return Chart(files, packaged=True, depth=depth)
