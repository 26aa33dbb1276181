"""Finds what differs on every render, by rendering again where a chart calls a function that makes it so."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from preflight.compare.lines import hunks
from preflight.compare.objects import Change, FieldChange, Path, field_changes
from preflight.diff.folding import by_nature
from preflight.diff.pairs import Pair
from preflight.diff.results import Fold
from preflight.diff.suspects import Suspect
from preflight.diff.symptoms import Symptom, symptoms
from preflight.files.tree import Tree
from preflight.helm.chart import load_chart
from preflight.helm.unstable_functions import CLOCK, RANDOM
from preflight.model.keys import ObjectKey
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedApplication, SourceType
from preflight.snapshot.snapshot import Prober

_ACTION = re.compile(r"\{\{(?!-?\s*/\*)(?:(?!\{\{).)*?\}\}", re.DOTALL)
_VERSION = re.compile(r"v?\d+(?:\.\d+)+")


class _Calls(NamedTuple):
    chance: bool
    clock: bool


class _Unstable(NamedTuple):
    fields: dict[tuple[ObjectKey, Path], FieldChange]
    names: set[ObjectKey]
    beside_names: set[Hashable]
    """The fields that differ in the objects whose names do."""


class Randomness:
    """Of the Applications in which the same edits leave the same fields unexplained, one is rendered again."""

    def __init__(self, prober: Prober) -> None:
        self._prober = prober
        self._groups: dict[Hashable, set[Hashable]] = {}
        self._charts: dict[Tree, _Calls] = {}

    def of(self, pair: Pair, suspects: list[Suspect]) -> set[Hashable]:
        """What `pair.anonymous` gives for each object and each field that changes by chance alone.

        The fields of an object with a random name are there under no name.
        """
        if not (pair.before and pair.after) or not (unexplained := frozenset(_unexplained(pair, suspects))):
            return set()
        calls = list(self._calls(pair.after))
        if not any(map(any, calls)):
            return set()
        group = (unexplained, frozenset(suspect.signature for suspect in suspects))
        if group not in self._groups:
            reads_clock = any(call.clock for call in calls)
            new = self._unstable(pair.after)
            old = self._unstable(pair.before) if any(new) or reads_clock else new
            self._groups[group] = set(_by_chance(pair, old, new, reads_clock))
        return self._groups[group]

    def _unstable(self, rendered: RenderedApplication) -> _Unstable:
        again = self._prober.render(rendered, fresh=True)
        pair = Pair(rendered, again)
        objects = pair.objects if again.status is Status.OK else []
        fields = {(item.key, change.path): change for item in objects for change in item.changes}
        renamed = [item for item in objects if item.new is None]
        beside_names: set[Hashable] = {
            pair.anonymous(item.key._replace(name=""), change.path)
            for item in renamed
            for other in pair.namesakes(item)[:1]
            for change in field_changes(item.old, other.new)
        }
        return _Unstable(fields, {item.key for item in renamed}, beside_names)

    def _calls(self, rendered: RenderedApplication) -> Iterator[_Calls]:
        for source in rendered.sources:
            if source.type is SourceType.KUSTOMIZE and "--enable-helm" in rendered.environment.kustomize_options:
                yield _Calls(chance=True, clock=False)
            if source.type is SourceType.PLUGIN and not source.manifest_paths:
                yield _Calls(chance=True, clock=False)
            if not source.helm:
                continue
            if (chart := source.helm.chart) not in self._charts:
                files = [file for member in load_chart(chart).family() for file in member.templates.values()]
                files += filter(None, [chart.read_if_possible("values.yaml")])
                self._charts[chart] = _calls_in("\n".join(file.text for file in files))
            yield self._charts[chart]
            # A chart may run its values as templates.
            yield from (_calls_in(it.file.text) for it in source.helm.value_files if it.file)
            yield _calls_in(str(source.spec.plain()))


def _calls_in(text: str) -> _Calls:
    actions = " ".join(_ACTION.findall(text))
    return _Calls(bool(RANDOM.search(actions)), bool(CLOCK.search(actions)))


def _unexplained(pair: Pair, suspects: list[Suspect]) -> Iterator[Hashable]:
    """New values that are written in no edit, and objects that may only have another name."""
    written = {word for suspect in suspects for words in suspect.words for word in words}
    has_new_content = any(item.key.kind in ("ConfigMap", "Secret") for item in pair.objects)
    for item in pair.objects:
        if pair.namesakes(item):
            yield pair.anonymous(item.key)
        for change in (change for change in item.changes if change.change in (Change.CHANGED, Change.MOVED)):
            words = Symptom(item.key, change).words()[1]
            is_dull = by_nature(change) is Fold.VERSION or (by_nature(change) and has_new_content)
            if not is_dull and not (words and all(word in written or _VERSION.fullmatch(word) for word in words)):
                yield pair.anonymous(item.key, change.path), *(it.lines for it in symptoms(item.key, change))


def _by_chance(pair: Pair, old: _Unstable, new: _Unstable, reads_clock: bool) -> Iterator[Hashable]:
    # What is random on one side only is a real change. But the clock may show the same second twice.
    enough = any if reads_clock else all
    yield from old.beside_names | new.beside_names
    for item in pair.objects:
        for other in pair.namesakes(item):
            if enough(it.key in (new if it.new else old).names for it in (item, other)):
                yield pair.anonymous(item.key)
        for change in item.changes:
            again = [side.fields.get((item.key, change.path)) for side in (old, new)]
            if enough(again) and _is_covered(change, *again):
                yield pair.anonymous(item.key, change.path)


def _is_covered(change: FieldChange, old: FieldChange | None, new: FieldChange | None) -> bool:
    """A text with one random line may have another line that really changes."""
    if not all(isinstance(it, str) and "\n" in it for it in (change.before, change.after)):
        return True
    changed = hunks(change.before.split("\n"), change.after.split("\n"))
    for again, side in ((old, 0), (new, 1)):
        if again and isinstance(again.after, str):
            random = {line for hunk in hunks(again.before.split("\n"), again.after.split("\n")) for line in hunk.old}
            if not random.issuperset(line for hunk in changed for line in hunk[side]):
                return False
    return True
