"""Chooses among several edits by rendering an Application with some of them undone."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import lru_cache

from preflight.argocd.controller.bodies import Body
from preflight.compare.objects import canonical, value_at
from preflight.diff import evidence
from preflight.diff.pairs import Pair, by_key
from preflight.diff.suspects import Suspect, without_fields
from preflight.diff.symptoms import Symptom
from preflight.documents.nodes import Mapping, node_from
from preflight.model.keys import ObjectKey
from preflight.model.results import Status
from preflight.snapshot.resources import Resource
from preflight.snapshot.snapshot import Prober

_LEAST = 8
_RENDERS_FOR_EACH = 8

_Objects = dict[ObjectKey, Resource]


class Trials:
    """`renders` is how many the change itself took. The trials add only a fraction to that."""

    def __init__(self, prober: Prober, renders: int) -> None:
        self._prober = prober
        self._left = max(_LEAST, renders // _RENDERS_FOR_EACH)
        self._done: dict[tuple[Pair, frozenset[Suspect]], _Objects | None] = {}
        self._tried: set[Suspect] = set()
        self._body = lru_cache(2 * _LEAST)(_body_of)

    def guilty(self, pair: Pair, every: Sequence[Suspect], suspects: list[Suspect], symptom: Symptom) -> Suspect | None:
        """An edit is a cause if the change goes without it, or stays with it alone. `suspects` are some of `every`."""

        def persists(undone: list[Suspect], *, must_differ: bool = True) -> bool | None:
            objects = self._without(pair, every, frozenset(undone))
            # Where nothing differs, it may be the undoing that had no effect.
            if objects is None or (must_differ and objects == pair.new):
                return None
            return symptom.persists_in(self._body(objects.get(symptom.key)), self._body(pair.old.get(symptom.key)))

        def alters(suspect: Suspect) -> bool:
            objects = self._done.get((pair, frozenset([suspect]))) or {}
            values = (value_at(self._body(it.get(symptom.key)), symptom.change.path) for it in (objects, pair.new))
            return symptom.key in objects and len(set(map(canonical, values))) == 2

        cleared: list[Suspect] = []
        for suspect in dict.fromkeys([*evidence.alike(suspects, symptom), *suspects]):
            if not suspect.pieces or not (self._left or suspect in self._tried or len(suspects) == 2):
                continue
            self._tried.add(suspect)
            others = [other for other in suspects if other is not suspect]
            if len(others) == 1 and others == cleared and persists(others):
                return suspect
            verdict = persists([suspect], must_differ=False)
            if verdict is False or (verdict is None and persists(others)):
                return suspect
            cleared += [suspect] * bool(verdict)
        match = evidence.only_match(suspects, symptom)
        if match and match not in cleared:
            return match
        if symptom.is_whole_object or any((pair, frozenset([it])) not in self._done for it in suspects):
            return None
        # No edit does it alone, so they do it together. One whose words show in the result stands for them.
        return next((it for it in evidence.sharing_words(suspects, symptom) if it not in cleared and alters(it)), None)

    def _without(self, pair: Pair, every: Sequence[Suspect], undone: frozenset[Suspect]) -> _Objects | None:
        if (pair, undone) not in self._done and self._left and all(it.can_be_undone for it in undone):
            self._left -= 1
            self._done[pair, undone] = self._render(pair, every, undone)
        return self._done.get((pair, undone))

    def _render(self, pair: Pair, every: Sequence[Suspect], undone: frozenset[Suspect]) -> _Objects | None:
        assert pair.before and pair.after
        application = pair.after.application
        if any(suspect.field for suspect in undone):
            body = without_fields(pair.before.application.node, application.node, every, undone)
            node = node_from(body, application.node)
            assert isinstance(node, Mapping)
            application = dataclasses.replace(application, node=node)
        files = {suspect.file for suspect in undone if suspect.file}
        edits = {file.new.path: file.without(undone) for file in files if file.new}
        trial = self._prober.render(pair.after, application, edits)
        return by_key(trial) if trial.status is Status.OK else None


def _body_of(resource: Resource | None) -> Body | None:
    return resource.body if resource else None
