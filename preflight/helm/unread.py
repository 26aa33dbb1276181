"""Keys among a user's values that the chart does not read, and the keys that they were meant to be."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from preflight.documents.nodes import Entry, Mapping, Node, is_null
from preflight.helm.chart import Chart
from preflight.helm.global_values import Globals
from preflight.helm.spelling import is_slip, letters
from preflight.helm.templates import ValuePath
from preflight.helm.usage import Usage, leading_paths, usage_of
from preflight.model.words import resembling

_DEEPEST = 6


class Unread(NamedTuple):
    path: ValuePath
    entry: Entry
    meant: ValuePath | None
    """A key that the chart reads and the user has not set. Empty for "the top level"."""
    in_subchart: bool = False
    """Whether `meant` is the same key below a subchart's name."""
    is_aimed: bool = False
    """Whether it was written for this chart: it is below one of the chart's keys, or resembles one."""


def unread_keys(chart: Chart, values: Mapping, helm_major: int, also_read: set[ValuePath]) -> Iterator[Unread]:
    """`also_read` holds the paths that the user's own strings name, for `tpl`."""
    found = {one.path: one for one in _Scope(chart, chart, values, helm_major, also_read, also_read).below(values, ())}
    if values.entries_at("global"):
        shared, named = Globals(chart, helm_major), leading_paths(also_read)
        found = {path: one for path, one in found.items() if path[0] != "global" or not shared.may_be_read(path)}
        found |= {one[0]: Unread(*one) for one in shared.mistyped(values) if one[0] not in named}
    return iter(found.values())


class _Scope:
    """The values of one chart of the family."""

    def __init__(
        self, top: Chart, chart: Chart, values: Mapping, major: int, given: set[ValuePath], handed: set[ValuePath]
    ) -> None:
        self.top, self.values, self.major, self.given = top, values, major, given
        self.usage = usage_of(top, chart, major)
        self.subcharts = {dependency.name: dependency.chart for dependency in chart.dependencies}
        self.outside = given | handed
        self.outside_leading = leading_paths(self.outside)

    def below(self, node: Mapping, parent: ValuePath) -> Iterator[Unread]:
        for name, entry in node.entries.items():
            path = (*parent, name)
            if not parent and name in self.subcharts:
                yield from self._in_subchart(name, entry.value)
            elif not parent and (alias := next(self._other_names(path, entry.value), None)):
                yield Unread(path, entry, alias, in_subchart=True)
            elif path in self.usage.known or path in self.outside_leading:
                if isinstance(entry.value, Mapping) and len(path) < _DEEPEST:
                    yield from self.below(entry.value, path)
                elif self._is_never_read(path):
                    yield from self._judge(path, entry)
            else:
                yield from self._judge(path, entry)

    def _in_subchart(self, name: str, values: Node) -> Iterator[Unread]:
        if isinstance(values, Mapping):
            # `enabled` is what a condition would name, and is written by habit where there is none.
            handed = {path[1:] for path in self.usage.reads | self.outside if path[:1] in ((), (name,))} | {
                ("enabled",)
            }
            for found in _Scope(self.top, self.subcharts[name], values, self.major, self.given, handed).below(
                values, ()
            ):
                yield found._replace(
                    path=(name, *found.path), meant=None if found.meant is None else (name, *found.meant)
                )

    def _reads(self, path: ValuePath) -> bool:
        return path in self.usage.reads or path in self.outside

    def _is_never_read(self, path: ValuePath) -> bool:
        if any(self._reads(path[:length]) for length in range(len(path) + 1)):
            return False
        return path not in self.usage.leading and path not in self.outside_leading

    def _judge(self, path: ValuePath, entry: Entry) -> Iterator[Unread]:
        certain = self._is_never_read(path)
        if is_null(entry.value) or (not certain and path[-1] in self.usage.words):
            return
        if any(self._reads(path[:length]) for length in range(1, len(path))):
            # The parent may be a free-form map. Only one that templates take apart has wrong keys.
            meant = next((m for m in self._respelt(path) if m[-1] in self.usage.words and self._is_unset(m)), None)
            if meant:
                yield Unread(path, entry, meant)
        elif nested := next(filter(self._is_unset, self._in_subcharts(path, entry.value)), None):
            yield Unread(path, entry, nested, in_subchart=True)
        elif path == (self.usage.chart.name,) and any((name,) in self.usage.known for name in entry.value.entries_at()):
            yield Unread(path, entry, ())
        else:
            guesses = [] if path in self.usage.known else [*self._respelt(path), *self._moved(path, entry.value)]
            meant = next((m for m in guesses if self._is_unset(m) and not self._is_dead(m)), None)
            if meant or certain:
                yield Unread(path, entry, meant, is_aimed=len(path) > 1 or _resembles_known(self.usage, path[0]))

    def _is_dead(self, path: ValuePath) -> bool:
        return path[0] not in self.subcharts and self._is_never_read(path)

    def _is_unset(self, path: ValuePath) -> bool:
        """Restating the default, as listing the chart's own values.yaml does, sets nothing."""
        given, default = self.values.get(*path), self.usage.known.get(path)
        if given is None or (len(path) == 1 and path[0] in self.subcharts):
            return True
        return default is not None and given.plain() == default.plain()

    def _in_subcharts(self, path: ValuePath, value: Node) -> Iterator[ValuePath]:
        for name, chart in self.subcharts.items():
            known = usage_of(self.top, chart, self.major).known
            if path == (chart.name,):
                yield (name,)
            elif path[0] == chart.name and path[1:] in known:
                yield (name, *path[1:])
            elif path in known and chart.metadata.string_at("type") != "library" and _fits(value, known[path]):
                yield (name, *path)

    def _other_names(self, path: ValuePath, value: Node) -> Iterator[ValuePath]:
        """The subcharts whose name a map of their values almost has."""
        if not self.subcharts or not value.entries_at() or not self._is_never_read(path):
            return
        written = letters(path[0])
        for name, chart in self.subcharts.items():
            known = usage_of(self.top, chart, self.major).known
            if chart.metadata.string_at("type") == "library":
                continue
            keys = [key for key in value.entries_at() if key != "enabled"]
            is_part = any(written in letters(one) or letters(one) in written for one in (name, chart.name))
            fits = keys and self.values.get(name) is None and all((key,) in known for key in keys)
            if is_slip(path[0], name) or path[0] == chart.name or (is_part and fits):
                yield (name,)

    def _respelt(self, path: ValuePath) -> Iterator[ValuePath]:
        parent, name = path[:-1], path[-1]
        # The same words, divided otherwise: `image.tag` or `imageTag` as one key.
        yield from (other for other in self.usage.known_by_letters.get(letters("".join(path)), ()) if other != path)
        siblings = [*self.usage.known_by_parent.get(parent, ()), *([] if parent else zip(self.subcharts))]
        yield from (sibling for sibling in siblings if sibling != path and _is_alike(name, sibling[-1]))

    def _moved(self, path: ValuePath, value: Node) -> list[ValuePath]:
        """The one key of this name that is a level above or below, as after a slip in the indentation."""
        parent = path[:-1]
        near = [
            other
            for other in self.usage.known_by_name.get(path[-1], ())
            if (other[:-2] == parent or (parent and other[:-1] == parent[:-1]) or other[1:] == path)
            and other[0] != "global"
            and _fits(value, self.usage.known[other])
        ]
        return near if len(near) == 1 and path[-1] not in ("enabled", "name") else []


@lru_cache(maxsize=4096)
def _resembles_known(usage: Usage, name: str) -> bool:
    known = [path[0] for path in usage.known_by_parent.get((), ())]
    return bool(resembling(name, known, 0.7))


def _fits(value: Node, default: Node | None) -> bool:
    if default is None or is_null(default):
        return True
    if isinstance(value, Mapping) and isinstance(default, Mapping):
        return not default.entries or not value.entries.keys().isdisjoint(default.entries)
    return type(value) is type(default)


def _is_alike(written: str, known: str) -> bool:
    return is_slip(written, known) or {written, known} == {"replicas", "replicaCount"}
