"""The objects of one Application that differ, each with its fields, causes and effects."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from preflight.argocd.applicationsets.updates import is_never_updated
from preflight.compare.objects import Change, FieldChange, field_changes
from preflight.diff import effects, folding
from preflight.diff.causes import Causes
from preflight.diff.ignored import IgnoredFields
from preflight.diff.pairs import ChangedObject, Pair
from preflight.diff.randomness import Randomness
from preflight.diff.results import FieldDiff, Fold, ObjectDiff
from preflight.diff.showing import Masks, shown_cause, shown_field
from preflight.diff.symptoms import symptoms, whole_object
from preflight.files.touched import Touched
from preflight.model.keys import ObjectKey
from preflight.sync.plans import Plan
from preflight.sync.removals import Removals

_MOST_PARTS = 10
"""Of a long text, so many changed places are asked for their cause."""
_HASH_SUFFIX = re.compile(r"-[2456789bcdfghkmt]{10}$")
"""What Kustomize adds to the name of an object that it generates."""


class Shared(NamedTuple):
    """What the Applications of one change have in common."""

    removals: Removals
    causes: Causes
    randomness: Randomness
    masks: Masks
    touched: Touched
    fold_rules: Sequence[folding.FoldRule]


class ObjectDiffs:
    def __init__(self, pair: Pair, shared: Shared) -> None:
        self._pair, self._shared = pair, shared
        self._random = shared.randomness.of(pair, shared.causes.suspects(pair))

    def __iter__(self) -> Iterator[ObjectDiff]:
        pair = self._pair
        for item in pair.objects:
            if item.changes:
                yield ObjectDiff(item.key, Change.CHANGED, tuple(self._fields(item)))
                continue
            whole = self._whole(item)
            if whole.fold is not Fold.CONFIG and (other := self._other_self(item)):
                whole = whole._replace(renewal=tuple(self._renewal(other, item, whole)))
            yield whole
        for rendered in filter(None, (pair.before, pair.after)):
            rendered.drop_nodes()

    @cached_property
    def _plan(self) -> Plan:
        """After the change."""
        return self._shared.removals.after[self._pair.key.instance].plans[self._pair.key]

    @cached_property
    def _ignored(self) -> IgnoredFields:
        return IgnoredFields(self._plan, self._pair)

    @cached_property
    def _sync(self) -> effects.Sync:
        sync, before, after = effects.sync_of(self._plan), self._pair.before, self._plan.rendered
        policy = self._shared.removals.after[after.key.instance].settings.applicationset_policy
        if before and is_never_updated(before.application, after.application, *policy):
            by_hand = "once somebody updates the Application, which its ApplicationSet does not do"
            is_mixed = self._shared.touched.meets(before.inputs & after.inputs)
            return sync._replace(when=f"{sync.when}, or in part {by_hand}" if is_mixed else f"only {by_hand}")
        return sync

    def _fields(self, item: ChangedObject) -> Iterator[FieldDiff]:
        assert item.old and item.new
        pair, key, mask = self._pair, item.key, self._shared.masks.of(self._pair, item.key)
        old, new = mask.body(item.old), mask.body(item.new)
        outcomes = effects.of_changes(key, item.old, self._ignored.as_sent(item), item.changes, self._sync)
        for change, outcome in zip(item.changes, outcomes, strict=True):
            field = shown_field(change, old, new)._replace(outcome=outcome)
            if pair.anonymous(key, change.path) in self._random:
                yield field._replace(fold=Fold.RANDOM)
                continue
            pieces = (self._shared.causes.of(pair, symptom) for symptom in islice(symptoms(key, change), _MOST_PARTS))
            fold = Fold.IGNORED if self._ignored.folds(item, change, outcome.effect) else self._fold(key, change)
            yield field._replace(cause=shown_cause(next(filter(None, pieces), None), field, mask), fold=fold)

    def _whole(self, item: ChangedObject) -> ObjectDiff:
        pair, shared, key, body = self._pair, self._shared, item.key, item.new or item.old or {}
        if item.new:
            outcome = effects.of_addition(key, body, self._sync)
        elif pair.key.is_chart:
            outcome = effects.of_removal_from_chart(key, body, is_chart_left=pair.after is not None)
        else:
            assert pair.before
            fate = shared.removals.of_object(pair.before.key, key) if effects.has_policy(pair.either) else None
            outcome = effects.of_removal(key, body, fate)
        is_random, is_unwanted = self._has_random_name(item), folding.by_config(shared.fold_rules, pair.key.name, key)
        fold = Fold.RANDOM if is_random else Fold.CONFIG if is_unwanted else None
        cause = None if is_random else shown_cause(shared.causes.of(pair, whole_object(key, item.old, item.new)))
        change = Change.ADDED if item.new else Change.REMOVED
        return ObjectDiff(key, change, (), shared.masks.of(pair, key).body(body), cause, outcome, fold)

    def _other_self(self, item: ChangedObject) -> ChangedObject | None:
        """The object on the other side whose name differs only by chance, or by the hash of its content."""
        name, is_random = item.key.name, self._has_random_name(item)
        is_hashed = item.key.kind in ("ConfigMap", "Secret") and _HASH_SUFFIX.search(name)
        other = next(iter(self._pair.namesakes(item)), None) if is_random or is_hashed else None
        if not other or self._pair.namesakes(other)[0] is not item:
            return None
        has_same_stem = _HASH_SUFFIX.sub("", other.key.name) == _HASH_SUFFIX.sub("", name)
        return other if has_same_stem or (is_random and self._has_random_name(other)) else None

    def _renewal(self, gone: ChangedObject, item: ChangedObject, whole: ObjectDiff) -> Iterator[FieldDiff]:
        if not (gone.old and item.new):
            return
        pair, causes, key, cause = self._pair, self._shared.causes, item.key, whole.cause
        # No render finds an object with a random name again, so only a lone edit can be blamed.
        if whole.fold is Fold.RANDOM and len(causes.suspects(pair)) == 1:
            cause = shown_cause(causes.of(pair, whole_object(key, None, item.new)))
        old, new = map(self._shared.masks.of(pair, key).body, (gone.old, item.new))
        for change in field_changes(gone.old, item.new):
            is_random = pair.anonymous(key._replace(name=""), change.path) in self._random
            if change.path != ("metadata", "name") and not is_random:
                outcome = effects.of_renewal(item.new, change, self._sync)
                yield shown_field(change, old, new)._replace(cause=cause, outcome=outcome, fold=self._fold(key, change))

    def _has_random_name(self, item: ChangedObject) -> bool:
        return self._pair.anonymous(item.key) in self._random

    def _fold(self, key: ObjectKey, change: FieldChange) -> Fold | None:
        is_unwanted = folding.by_config(self._shared.fold_rules, self._pair.key.name, key, change.path)
        return Fold.CONFIG if is_unwanted else folding.by_nature(change)
