"""Which values a chart may read. In doubt, a value counts as read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TypeVar

from preflight.documents.nodes import Mapping, Node
from preflight.helm.chart import Chart
from preflight.helm.spelling import letters
from preflight.helm.templates import ValuePath, actions, templates_of, value_paths

_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r'"([^"\n]*)"')
# `if .Values.ingress` asks whether the map is empty, and reads none of its keys.
_ONLY_A_TEST = re.compile(r"^-?\s?(?:else )?if(?:[ ()]+(?:and|or|not|\$?\.Values(?:\.\w+)+))+[ )-]*$", re.MULTILINE)
# `(.Values.global).env` is the usual guard against a missing map.
_CLOSING = re.compile(r"\)(?=\.\w)")
_DEEPEST_KNOWN = 6
_Key = TypeVar("_Key")


class Usage:
    """What one chart's templates do with `.Values`."""

    def __init__(self, top: Chart, chart: Chart, helm_major: int) -> None:
        self.chart, self.defaults = chart, chart.defaults(helm_major)
        reached = templates_of(top).reached_from(chart.templates.values(), computed_names=True)
        # Defaults and other files become templates through `tpl`.
        others = (file for path, file in chart.files.items() if not path.startswith(("templates/", "charts/")))
        held = (action.text for file in others if b".Values" in file.data for action in actions(file.text))
        self._text = "\n".join([*(template.text for template in reached), *held])
        self.reads = value_paths(_ONLY_A_TEST.sub("", self._text)) | set(self._read_by_helm())
        self.leading = leading_paths(self.reads | value_paths(self._text))
        self.reads |= {("tags",), ("exports",)}

    @cached_property
    def words(self) -> set[str]:
        return {*_WORD.findall(self._text), *_QUOTED.findall(self._text)}

    @cached_property
    def known(self) -> dict[ValuePath, Node | None]:
        """Every path that has a default, with it, or that a template names."""
        guarded = leading_paths(value_paths(_CLOSING.sub("", self._text))) if ")." in self._text else set()
        guarded = {path for path in guarded if path[0] == "global"}
        return dict.fromkeys(sorted(self.leading | guarded)) | dict(_default_paths(self.defaults, ()))

    @cached_property
    def known_by_name(self) -> dict[str, list[ValuePath]]:
        return _grouped((path[-1], path) for path in self.known)

    @cached_property
    def known_by_parent(self) -> dict[ValuePath, list[ValuePath]]:
        return _grouped((path[:-1], path) for path in self.known)

    @cached_property
    def known_by_letters(self) -> dict[str, list[ValuePath]]:
        return _grouped((letters("".join(path)), path) for path in self.known)

    def _read_by_helm(self) -> Iterator[ValuePath]:
        yield ("global",)
        for entry in self.chart.declarations:
            conditions = filter(None, entry.string_at("condition").split(","))
            yield from (tuple(condition.strip().split(".")) for condition in conditions)
            for request in entry.items_at("import-values"):
                if child := request.string_at("child"):
                    yield (entry.string_at("alias") or entry.string_at("name"), *child.split("."))


@lru_cache(maxsize=256)
def usage_of(top: Chart, chart: Chart, helm_major: int) -> Usage:
    return Usage(top, chart, helm_major)


def leading_paths(paths: Iterable[ValuePath]) -> set[ValuePath]:
    return {path[:length] for path in paths for length in range(1, min(len(path), _DEEPEST_KNOWN) + 1)}


def _default_paths(node: Node, path: ValuePath) -> Iterator[tuple[ValuePath, Node]]:
    if isinstance(node, Mapping) and len(path) < _DEEPEST_KNOWN:
        for name, child in node.children():
            yield (*path, name), child
            yield from _default_paths(child, (*path, name))


def _grouped(pairs: Iterable[tuple[_Key, ValuePath]]) -> dict[_Key, list[ValuePath]]:
    groups: dict[_Key, list[ValuePath]] = {}
    for key, path in pairs:
        groups.setdefault(key, []).append(path)
    return groups
