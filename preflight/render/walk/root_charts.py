"""Tries a chart that looks like a root. It is one only if the repository holds the values that it needs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from preflight.argocd.application import Application
from preflight.argocd.failures import Cause, Failure
from preflight.discover.placeholders import as_application
from preflight.discover.roots import argocd_objects, candidates_in, is_application_set
from preflight.discover.variants import values_in
from preflight.documents.nodes import Mapping, is_null
from preflight.files.paths import joined
from preflight.helm.templates import Action, actions
from preflight.model.errors import Gap, GapReason
from preflight.model.files import Location
from preflight.model.keys import AppKey
from preflight.model.results import Status
from preflight.model.words import shortened
from preflight.render.renderer import Renderer
from preflight.snapshot.applications import RenderedApplication, Request
from preflight.snapshot.environment import Environment, RootChart

# An action that prints a value as it is, and so prints nothing where there is none.
_PRINTED = re.compile(r"-?\s*(?:quote\s+)?\$?\.Values((?:\.\w+)+)(?:\s*\|\s*(?:s?quote|toString|lower|upper))*\s*-?")
_HANDED_ON = re.compile(r"-?\s*(?:toYaml\s+\$?\.Values|\$?\.Values\s*\|\s*toYaml)\s*(?:\||-?$)")
_FOR_WANT_OF_A_VALUE = (Cause.CHART_REFUSES, Cause.VALUE_UNSET, Cause.VALUES_SCHEMA, Cause.VALUE_NOT_A_STRING)
_ADVICE = "give it with `values` in a `root` of .preflight.toml"
_LONGEST_ERROR = 200


class RootTrial:
    def __init__(self, chart: RootChart, environment: Environment, renderer: Renderer) -> None:
        self.chart, self.environment, self._renderer = chart, environment, renderer
        self._tree = renderer.planner.repositories.tree
        self._result: RenderedApplication | None = None

    @cached_property
    def node(self) -> Mapping:
        return candidates_in(self.chart.file.path, self.chart.file)[0].node

    @property
    def is_sound(self) -> bool:
        """Whether it makes Applications, and lacks nothing for any of them."""
        return bool(self._made) and not any(map(self.gap_in, self._made))

    @cached_property
    def objection(self) -> str | None:
        """Why it is no root. Empty if it simply makes no Application."""
        failure = self.render().failure
        if failure and _is_for_want_of_a_value(failure):
            peers = (RootTrial(peer, self.environment, self._renderer) for peer in self.chart.peers)
            if any(peer.render().status is Status.OK for peer in peers):
                return None
            said = shortened(failure.error.removeprefix("Error: ").partition("\n")[0], _LONGEST_ERROR)
            return f"it needs a value that the repository does not hold: {said}"
        if self.render().status is not Status.OK:
            return None if self.chart.value_files else "it could not be rendered"
        blanks = [self._blank_in(node) for node in self._made]
        return next(iter(blanks), "") if all(blanks) else None

    @property
    def paths(self) -> set[str]:
        """The folders that its Applications read."""
        sources = (source for node in self._made for source in as_application(node).sources)
        return {joined("", path) for source in sources if (path := source.string_at("path"))}

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """The likelier root first. An ApplicationSet may lead to any chart."""
        return not any(map(is_application_set, self._made)), not self.chart.value_files, self.chart.folder.count("/")

    def gap_in(self, made: Mapping) -> Gap | None:
        blank = self._blank_in(made)
        return Gap(GapReason.VALUES_NEEDED, f"{blank}; {_ADVICE}") if blank else None

    def render(self) -> RenderedApplication:
        if not self._result:
            key = AppKey(self.environment.name, "", self.chart.name, self.chart.file.path)
            self._result = self._renderer.render(Request(key, Application(self.node), self.environment, self._tree))
        return self._result

    @cached_property
    def _made(self) -> list[Mapping]:
        return list(argocd_objects(self.render().objects))

    def _blank_in(self, made: Mapping) -> str | None:
        """Where the name or the spec is printed from a value that only whoever installs the chart can give."""
        # A subchart's `.Values` are not those of the files here.
        own = self._tree.shown(joined(self.chart.folder, "templates"))
        for printed, at in _lines_of(made):
            for action in actions(at.text) if at.path.startswith(own) else ():
                value = _PRINTED.fullmatch(action.text)
                if value and self._is_blank(value[1].split(".")[1:]) and _is_left_out(action, at.text, printed):
                    return f"{at.path}:{at.line} prints .Values{value[1]}, which no values file sets"
                if _HANDED_ON.match(action.text) and self._is_form:
                    return f"{at.path}:{at.line} hands on values that no values file sets"
        return None

    def _is_blank(self, path: list[str]) -> bool:
        found = (values.get(*path) for values in self._values)
        return all(node is None or node.plain() in (None, "") for node in found)

    @property
    def _is_form(self) -> bool:
        entries = [entry for values in self._values for entry in values.entries.values()]
        return not self.chart.value_files and (not entries or any(is_null(entry.value) for entry in entries))

    @cached_property
    def _values(self) -> list[Mapping]:
        """With those of its peers: what another environment sets, this one may have forgotten."""
        names = {"values.yaml", *(name for one in (self.chart, *self.chart.peers) for name in one.value_files)}
        return list(filter(None, (values_in(self._tree, joined(self.chart.folder, name)) for name in names)))


def _lines_of(made: Mapping) -> Iterator[tuple[str, Location]]:
    """The lines of its name and its spec, each with the line of the template that printed it."""
    file = made.file
    for part in filter(None, (made.key_at("metadata", "name"), made.get("spec"))):
        for line in range(part.line, file.line_of(part.end) + 1):
            yield file.line_text(line), file.at(line)


def _is_left_out(action: Action, written: str, printed: str) -> bool:
    """Whether a line came out with nothing in the action's place. An empty revision is HEAD, and so is no gap."""
    before = written[: action.start - 2].rpartition("}}")[2].strip()
    after = written[action.start + len(action.text) + 2 :].partition("{{")[0].strip()
    is_last = written.rstrip().endswith("}}" + after) and "{{" not in written[action.start :]
    emptied = rf"""{re.escape(before)}\s*(?:""|'')?\s*{re.escape(after)}{"$" * is_last}"""
    return "targetRevision:" not in before and re.search(emptied, printed.rstrip()) is not None


def _is_for_want_of_a_value(failure: Failure) -> bool:
    return failure.cause in _FOR_WANT_OF_A_VALUE or (failure.cause is Cause.TEMPLATE_FAILS and " nil" in failure.error)
