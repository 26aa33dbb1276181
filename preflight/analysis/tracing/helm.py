"""Finds the value, parameter or template line behind a field that Helm printed."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from preflight.analysis.helm_source import HelmSource
from preflight.analysis.tracing.clues import Clue, Written, changed, clues_to, likeness, with_changes, written_in
from preflight.analysis.tracing.field import ABSENT, Body, Effect, Field, value_at
from preflight.analysis.tracing.sources import Lead, SourceTracer, Touched
from preflight.analysis.tracing.template_lines import conditions_around, included_by, lines_with_key
from preflight.argocd.repo_server.helm_command import as_yaml
from preflight.documents.nodes import KeyPath, Mapping, Node, Scalar, dotted, is_null
from preflight.fix.plan import edited_files
from preflight.helm.templates import value_paths
from preflight.model.files import Edit, Location

_MARK = "-preflight-"
_MOST_GUESSES = 16


class HelmTracer(SourceTracer):
    def __init__(self, helm: HelmSource) -> None:
        super().__init__(helm.rendered, helm.source)
        self.helm = helm

    def leads(self, field: Field) -> list[Lead]:
        line, spells_key = self._template_line(field)
        printed = Lead(line._replace(label="printed here"))
        clues = self._values_behind(field, line) if field.path else []
        # A value that stands under a key of the template is not why the key is there.
        is_the_templates = field.is_key and spells_key
        if is_the_templates and not self._is_own(printed):
            clues = self._values_behind(field._replace(is_key=False), line)
        values = [self._lead(clue, "made of this value") for clue in clues]
        own = [lead for clue, lead in zip(clues, values, strict=True) if self._is_own(lead) and self._decides(clue)]
        best = own[:1] or [printed] * self._is_own(printed)
        if not own and (switch := self._switch(field, line, anywhere=not best)):
            values.append(self._lead(switch, "this value turns it on"))
        best = best or [lead for lead in values if self._is_own(lead)][:1] or [self.source_lead()]
        return [*best, printed, *values, *(lead for clue in clues[:1] for lead in self._overridden(clue))]

    def touched_lead(self, field: Field, touched: Touched) -> Lead | None:
        leaves = (written for written in self._written if not any(written.node.children()))
        clues = [changed(one) for one in leaves if touched(one.node.location()) or touched(one.key.location())]
        clue = self.first_with(field, clues, Effect.CHANGED, Effect.GONE)
        return self._lead(clue, "made of this value") if clue else None

    def render_with(self, clues: frozenset[Clue]) -> list[Body] | None:
        by_root = defaultdict[Node, list[Clue]](list)
        for clue in clues:
            by_root[clue.written.root].append(clue)
        values = self._user_values(by_root.pop(self.helm.final, []))
        application = self.rendered.application.node
        fields = with_changes(application.plain(), by_root.pop(application, []))
        spec = with_changes(self.source.spec.plain(), by_root.pop(self.source.spec, []))
        # All the values go in one block, where a list or a parameter is as easy to change as any other.
        options = {name: value for name, value in (spec.get("helm") or {}).items() if name != "valuesObject"}
        options |= {
            "valueFiles": [],
            "parameters": [],
            "values": as_yaml(values).decode(),
            "skipSchemaValidation": True,
        }
        edits = {root.file.path: as_yaml(with_changes(root.plain(), own)) for root, own in by_root.items()}
        return self.render(spec | {"helm": options}, edits, fields)

    @cached_property
    def _paths(self) -> dict[Node, list[KeyPath]]:
        """A global, an import or an alias puts one node in several places. The shortest path comes first."""
        paths = defaultdict[Node, list[KeyPath]](list)
        for path, node in self.helm.final.walk():
            paths[node].append(path)
        return {node: sorted(found, key=len) for node, found in paths.items()}

    @cached_property
    def _written(self) -> list[Written]:
        """The values, and what templates read as `.Chart` and `.Release`."""
        values = [Written(self.helm.final, paths[0], node) for node, paths in self._paths.items() if paths[0]]
        charts = [chart.metadata for chart in self.helm.chart.family() if not chart.packaged]
        others: list[tuple[Node, KeyPath]] = [(root, (name,)) for root in charts for name in ("appVersion", "version")]
        others += [(self.source.spec, ("helm", name)) for name in ("releaseName", "namespace")]
        application = self.rendered.application.node
        others += [(application, ("metadata", "name")), (application, ("spec", "destination", "namespace"))]
        return [*values, *(Written(root, path, node) for root, path in others if (node := root.get(*path)))]

    def _template_line(self, field: Field) -> tuple[Location, bool]:
        """The line that printed the field, and whether it spells out the field's key."""
        near, key = self.printed(field).location(), field.path[-1] if field.path else "kind"
        if not isinstance(key, str):
            return near, False
        found = {(at.path, at.line): at for at in lines_with_key(self.helm.chart, near.file, key)}
        same = found.get((near.path, near.line))
        # The branches of an `if` look alike.
        is_clear = same and sum(at.file is same.file and at.column == same.column for at in found.values()) == 1
        line = (self._marked(field, list(found.values())) if found and not is_clear else None) or same
        return line or near, line is not None

    def _marked(self, field: Field, lines: list[Location]) -> Location | None:
        """Each line's key gets a number, and one render shows which of them is beside the field."""
        ends = (at.file.line_span(at.line)[0] + at.column - 1 + at.width for at in lines)
        marks = (Edit(at.file, end, end, f"{_MARK}{n}") for n, (at, end) in enumerate(zip(lines, ends, strict=True)))
        edits = {after.path: after.data for _, after in edited_files(marks)}
        bodies = self.render(self.source.spec.plain(), edits) or []
        parent = value_at(bodies[field.position], field.path[:-1]) if len(bodies) == len(field.bodies) else None
        # Of a key that is printed twice, the last counts.
        keys = [key for key in parent if key.partition(_MARK)[0] == field.path[-1]] if isinstance(parent, dict) else []
        number = keys[-1].partition(_MARK)[2] if keys else ""
        return lines[int(number)] if number in map(str, range(len(lines))) else None

    def _values_behind(self, field: Field, line: Location) -> list[Clue]:
        direct = f"{line.text}\n{conditions_around(line)}"
        reached = "\n".join([line.text, *(template.text for template in included_by(self.helm.chart, line))])
        near, far = (set(re.findall(r"[\w-]+", text)) for text in (direct, reached))
        homes = self._homes(value_at(field.body, ("metadata", "name")))

        def fit(clue: Clue) -> int:
            keys = [step for step in clue.written.path if isinstance(step, str)]
            if clue.written.root is not self.helm.final:
                return 2 * bool({"Release", "Chart"} & far)
            named = sum(2 * (key in near) + (key in far) for key in keys)
            is_at_home = any(clue.written.path[: len(home)] == home for home in homes)
            return likeness(clue.written.path, field.path) + named + 4 * is_at_home

        clues = sorted(clues_to(field, self._written), key=lambda clue: (not fit(clue), not clue.is_whole, -fit(clue)))
        found = self.feeding(field, clues, lambda clue: clue.is_whole and fit(clue) > 1)
        if not field.is_key and not isinstance(field.value, dict | list) and not any(c.is_whole for c in found):
            # What is computed need not look like its values.
            tried = {clue.written for clue in clues}
            named = [changed(one) for one in self._named_in(reached) if one not in tried and one.node.plain() != ""]
            found += self.feeding(field, named[:_MOST_GUESSES], lambda clue: False)
        return sorted(found, key=lambda clue: (not clue.is_whole, not self._is_given(clue)))

    def _homes(self, name: object) -> list[KeyPath]:
        """The maps that are called like the object. A chart that loops over many has the same keys in each."""
        maps = (written for written in self._written if isinstance(written.node, Mapping))
        return [path for _, path, node in maps if name in (path[-1], node.string_at("name"))]

    def _named_in(self, text: str) -> Iterator[Written]:
        """The scalars at or below the chains that follow `.Values`, in any chart."""
        chains = {f".{'.'.join(path)}." for path in value_paths(text) if path}
        for written in self._written:
            is_set = written.root is self.helm.final and isinstance(written.node, Scalar) and not is_null(written.node)
            if is_set and any(chain in f".{'.'.join(map(str, written.path))}." for chain in chains):
                yield written

    def _switch(self, field: Field, line: Location, *, anywhere: bool) -> Clue | None:
        """The value without which the field is not printed."""
        chains = {f".{'.'.join(path)}" for path in value_paths(conditions_around(line)) if path}
        clues = []
        for written in (one for one in self._written if one.root is self.helm.final):
            is_named = f".{dotted(written.path)}".endswith(tuple(chains))
            if is_named or (anywhere and isinstance(written.node, Scalar) and isinstance(written.node.value, bool)):
                value = written.node.plain()
                clue = Clue(written, json.dumps(not value if isinstance(value, bool) or not value else None))
                if self._is_own(self._lead(clue, "")) and (is_named or self._is_given(clue)):
                    clues.append((not self._is_given(clue), not is_named, clue))
        ranked = [clue for *_, clue in sorted(clues, key=lambda item: item[:2])]
        return self.first_with(field, ranked[:_MOST_GUESSES], Effect.GONE)

    def _user_values(self, clues: Iterable[Clue]) -> Any:
        values, final = self.helm.user.plain(), self.helm.final
        copies = [
            clue._replace(written=clue.written._replace(path=path))
            for clue in clues
            for path in self._paths[clue.written.node]
        ]
        for clue in copies:
            _hand_over(values, final, clue.written.path)
        values = with_changes(values, copies)
        for path in (
            clue.written.path for clue in copies if clue.is_key and self.helm.defaults.get(*clue.written.path)
        ):
            # Only a null removes a default's key.
            if all(isinstance(step, str) for step in path) and isinstance(above := value_at(values, path[:-1]), dict):
                above[path[-1]] = None
        return values

    def _lead(self, clue: Clue, label: str) -> Lead:
        root, path, node = clue.written
        if root is self.rendered.application.node:
            return Lead(clue.location(label), declared_at=path)
        if root is self.source.spec:
            return self.declared_lead(clue, path, label)
        if root is not self.helm.final:
            return Lead(clue.location(label))
        options = self.source.spec.get("helm") or root
        for parameter, setting in self.helm.settings:
            if (node.file, node.start) in ((part.file, part.start) for part in (setting.name, setting.value)) and (
                setting.assignment.path[: len(path)] == path[: len(setting.assignment.path)]
            ):
                at = next((n for n, item in enumerate(options.items_at("parameters")) if item is parameter.node), 0)
                where = ("helm", "parameters", at, "name" if clue.is_key else "value")
                return self.declared_lead(clue, where, label, dotted(path))._replace(is_key=False)
        if (inline := self.helm.inline.get(*path)) and (inline.file, inline.start) == (node.file, node.start):
            block = "values" if is_null(options.get("valuesObject")) else "valuesObject"
            return self.declared_lead(clue, ("helm", block, *path), label, dotted(path))
        return Lead(clue.location(label), dotted(path))

    def _overridden(self, clue: Clue) -> Iterator[Lead]:
        root, path, node = clue.written
        layers = [self.helm.defaults, *(layer.values for layer in self.helm.files), self.helm.inline]
        for layer in reversed(layers) if root is self.helm.final and isinstance(node, Scalar) else ():
            if (other := layer.get(*path)) and other is not node:
                yield Lead((layer.key_at(*path) or other).location("overrides this"), feeds=False)

    def _decides(self, clue: Clue) -> bool:
        """The release's name is a part of most names, and seldom what is wrong with one."""
        return clue.is_whole or clue.written.root not in (self.rendered.application.node, self.source.spec)

    def _is_given(self, clue: Clue) -> bool:
        """As opposed to a default of the chart that reads it."""
        root, path, node = clue.written
        return root is self.helm.final and bool(self.helm.user.get(*path) or node in self._for_subcharts)

    @cached_property
    def _for_subcharts(self) -> set[Node]:
        own = self.helm.chart.defaults(self.helm.dialect.major)
        handed = filter(None, (own.get(dependency.name) for dependency in self.helm.chart.dependencies))
        return {written.node for values in handed for written in written_in(values)}

    def _is_own(self, lead: Lead) -> bool:
        file = lead.location.file
        return lead.declared_at is not None or bool(file.path and not self.helm.is_foreign(file))


def _hand_over(values: Body, final: Mapping, path: KeyPath) -> None:
    """Puts the final value at `path` among the user's, with all of any list on the way, since lists do not merge."""
    for length, step in enumerate(path, 1):
        node = final.get(*path[:length])
        assert node and isinstance(step, str)
        if length == len(path) or not isinstance(node, Mapping):
            values[step] = node.plain()
            return
        if not isinstance(values.get(step, ABSENT), dict):
            values[step] = {}
        values = values[step]
