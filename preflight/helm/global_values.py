"""Mistyped keys under `global`, which every chart of a family may read."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.documents.nodes import Entry, Mapping, is_null
from preflight.helm.chart import Chart
from preflight.helm.spelling import is_slip
from preflight.helm.templates import ValuePath
from preflight.helm.usage import usage_of


class Globals:
    def __init__(self, chart: Chart, helm_major: int) -> None:
        self._usages = [usage_of(chart, member, helm_major) for member in chart.family()]

    def may_be_read(self, path: ValuePath) -> bool:
        return any(path in usage.known or path[-1] in usage.words for usage in self._usages)

    def mistyped(
        self, values: Mapping, parent: ValuePath = ("global",)
    ) -> Iterator[tuple[ValuePath, Entry, ValuePath]]:
        """Each key that no chart names, with the unset one beside it that it is almost."""
        entries = values.entries_at(*parent)
        known = {path[-1] for usage in self._usages for path in usage.known_by_parent.get(parent, ())}
        for name, entry in entries.items():
            if name in known:
                yield from self.mistyped(values, (*parent, name))
            elif not is_null(entry.value) and not self.may_be_read((*parent, name)):
                alike = (other for other in sorted(known - entries.keys()) if is_slip(name, other))
                if meant := next((o for o in alike if any(o in usage.words for usage in self._usages)), None):
                    yield (*parent, name), entry, (*parent, meant)
