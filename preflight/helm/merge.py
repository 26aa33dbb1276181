"""How Helm merges the user's values and a chart's defaults, on nodes, so that the winner knows where it was written.

Nothing here changes its arguments: a result shares with them every subtree that the merge leaves alone.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from preflight.documents.nodes import Entry, Mapping, Node, Scalar, is_null, node_from
from preflight.helm.chart import Chart, Dependency
from preflight.helm.strvals import Assigner, Assignment
from preflight.helm.values import merge_maps
from preflight.model.files import SourceFile

EMPTY = Mapping(SourceFile("", b""), 0, 0, {})


class Dialect(NamedTuple):
    """What differs between Helm versions."""

    major: int
    imports_keep_nulls: bool
    """From 3.13, nulls survive the step that folds subcharts' defaults into their parent's."""
    nulls_reach_subcharts: bool
    """From 3.17.1, a user's null under a subchart's name is kept until the subchart's own defaults are merged."""
    drops_default_nulls: bool
    """From 4.2, nulls in a chart's defaults are removed before the merge, and so delete nothing."""

    @classmethod
    def of(cls, helm_version: str) -> Dialect:
        version = tuple(int(part) for part in helm_version.split("."))
        return cls(version[0], version >= (3, 13), version >= (3, 17, 1), version >= (4, 2))


class Setting(NamedTuple):
    """One assignment of `--set`, with the places of its name and its value."""

    assignment: Assignment
    name: Node
    value: Node


def user_values(files: Iterable[Mapping], settings: Iterable[Setting] = ()) -> Mapping:
    """Values files in order, and then each `--set`. Raises SetError where Helm would refuse one."""
    assigner = Assigner(reduce(merge_maps, files, EMPTY))
    for setting in settings:
        assigner.assign(*setting)
    return assigner.result()


def final_values(chart: Chart, user: Mapping, dialect: Dialect) -> Mapping:
    """`.Values` as the chart's templates see it. A subchart's are under its name."""
    merger = _Merger(dialect)
    enabled = merger.without_disabled(merger.scope(chart), user)
    return merger.coalesce(merger.with_imports(enabled), user, keep_nulls=False)


class _Scope(NamedTuple):
    chart: Chart
    defaults: Mapping
    children: tuple[tuple[Dependency, _Scope], ...]


class _Merger:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect

    def scope(self, chart: Chart) -> _Scope:
        children = tuple((dependency, self.scope(dependency.chart)) for dependency in chart.dependencies)
        return _Scope(chart, chart.defaults(self.dialect.major), children)

    def without_disabled(self, scope: _Scope, given: Mapping) -> _Scope:
        if not scope.chart.declarations:
            return scope
        values = self.coalesce(scope, given, keep_nulls=False)
        kept = [(dependency, child) for dependency, child in scope.children if _is_enabled(dependency, values)]
        return scope._replace(
            children=tuple((d, self.without_disabled(child, _table(values, d.name))) for d, child in kept)
        )

    def with_imports(self, scope: _Scope) -> _Scope:
        """A chart that declares dependencies takes their defaults, and their `import-values`, into its own."""
        scope = scope._replace(children=tuple((d, self.with_imports(child)) for d, child in scope.children))
        if not any(dependency.declaration for dependency, _ in scope.children):
            return scope
        keep_nulls = self.dialect.imports_keep_nulls
        values = defaults = self.coalesce(scope, EMPTY, keep_nulls)
        for dependency, _ in scope.children:
            for request in dependency.declaration.items_at("import-values") if dependency.declaration else ():
                defaults = self._tables(defaults, _imported(request, _table(values, dependency.name)), keep_nulls)
        return scope._replace(defaults=defaults)

    def coalesce(self, scope: _Scope, given: Mapping, keep_nulls: bool) -> Mapping:
        values = self._over_defaults(scope, given, keep_nulls)
        for dependency, child in scope.children:
            inner = self.coalesce(child, self._with_globals(_table(values, dependency.name), values), keep_nulls)
            key = values.key_at(dependency.name) or node_from(dependency.name, inner)
            values = _like(values, values.entries | {dependency.name: Entry(key, inner)})
        return values

    def _over_defaults(self, scope: _Scope, given: Mapping, keep_nulls: bool) -> Mapping:
        entries = dict(given.entries)
        subcharts = {dependency.name for dependency, _ in scope.children if self.dialect.nulls_reach_subcharts}
        for name, default in scope.defaults.entries.items():
            if name not in entries:
                if keep_nulls or not self.dialect.drops_default_nulls:
                    entries[name] = default
                elif not is_null(default.value):
                    entries[name] = Entry(default.key, _without_nulls(default.value))
            elif is_null(entries[name].value) and not keep_nulls:
                del entries[name]
            elif isinstance(mine := entries[name].value, Mapping):
                keep = keep_nulls or name in subcharts
                below = (
                    _without_nulls(default.value) if self.dialect.drops_default_nulls and not keep else default.value
                )
                if isinstance(below, Mapping):
                    entries[name] = Entry(entries[name].key, self._tables(mine, below, keep))
        return _like(given, entries)

    def _tables(self, winner: Mapping, loser: Mapping, keep_nulls: bool) -> Mapping:
        entries = dict(winner.entries)
        for name, other in loser.entries.items():
            mine = entries.setdefault(name, other)
            if name not in winner.entries:
                continue
            if is_null(mine.value):
                if not keep_nulls and not (self.dialect.drops_default_nulls and is_null(other.value)):
                    del entries[name]
            elif isinstance(mine.value, Mapping) and isinstance(other.value, Mapping):
                entries[name] = Entry(mine.key, self._tables(mine.value, other.value, keep_nulls))
        return _like(winner, entries)

    def _with_globals(self, child: Mapping, parent: Mapping) -> Mapping:
        own, handed = child.get("global") or EMPTY, parent.get("global") or EMPTY
        if not isinstance(own, Mapping) or not isinstance(handed, Mapping):
            return child
        entries = dict(own.entries)
        for name, entry in handed.entries.items():
            old = own.get(name)
            if isinstance(entry.value, Mapping) and isinstance(old, Mapping):
                entries[name] = Entry(entry.key, self._tables(entry.value, old, keep_nulls=True))
            elif not old or not (isinstance(entry.value, Mapping) or isinstance(old, Mapping)):
                entries[name] = entry
        key = child.key_at("global") or node_from("global", child)
        return _like(child, child.entries | {"global": Entry(key, _like(own, entries))})


def _is_enabled(dependency: Dependency, values: Mapping) -> bool:
    if not dependency.declaration:
        return True
    conditions = dependency.declaration.string_at("condition").strip().split(",")
    switches = _booleans(values.get(*condition.split(".")) for condition in conditions)
    tags = _booleans(values.get("tags", tag.string_at()) for tag in dependency.declaration.items_at("tags"))
    return switches[0] if switches else any(tags) or not tags


def _booleans(nodes: Iterable[Node | None]) -> list[bool]:
    return [node.value for node in nodes if isinstance(node, Scalar) and isinstance(node.value, bool)]


def _imported(request: Node, child: Mapping) -> Mapping:
    """What one entry of `import-values` adds to the parent."""
    source = request.string_at("child") if isinstance(request, Mapping) else f"exports.{request.string_at()}"
    table = child.get(*source.split("."))
    if not isinstance(table, Mapping):
        return EMPTY
    for name in reversed([step for step in request.string_at("parent").split(".") if step]):
        table = _like(table, {name: Entry(node_from(name, request), table)})
    return table


def _without_nulls(node: Node) -> Node:
    if not isinstance(node, Mapping):
        return node
    kept = {name: entry for name, entry in node.entries.items() if not is_null(entry.value)}
    return _like(node, {name: Entry(entry.key, _without_nulls(entry.value)) for name, entry in kept.items()})


def _table(values: Mapping, name: str) -> Mapping:
    node = values.get(name)
    return node if isinstance(node, Mapping) else EMPTY


def _like(model: Mapping, entries: dict[str, Entry]) -> Mapping:
    return Mapping(model.file, model.start, model.end, entries)
