"""From the two renders of a change to what it does to each Application."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from preflight.argocd.controller.differences import is_ignored
from preflight.compare.applications import AppChange
from preflight.compare.objects import Change, FieldChange
from preflight.diff import effects, folding
from preflight.diff.causes import Causes
from preflight.diff.pairs import ChangedObject, Pair
from preflight.diff.randomness import Randomness
from preflight.diff.results import ApplicationDiff, Effect, FieldDiff, Fold, ObjectDiff, Outcome
from preflight.diff.showing import Masks, shown_cause, shown_field
from preflight.diff.suspects import ChangedFiles
from preflight.diff.symptoms import symptoms, whole_object
from preflight.model.keys import AppKey
from preflight.model.results import Status
from preflight.model.words import shortened
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.expansions import Expansion
from preflight.snapshot.snapshot import Prober, Snapshot
from preflight.sync.instances import Instance
from preflight.sync.plans import Plan
from preflight.sync.removals import Removals

_REASON_CHARACTERS = 300
_MOST_PARTS = 10
"""Of a long text, so many changed places are asked for their cause."""

_Result = RenderedApplication | Expansion


class Side(NamedTuple):
    snapshot: Snapshot
    instances: Mapping[str | None, Instance]

    def plan(self, rendered: RenderedApplication) -> Plan:
        return self.instances[rendered.key.instance].plans[rendered.key]


class Comparison:
    """`prober` renders the Applications of either side."""

    def __init__(
        self,
        before: Side,
        after: Side,
        changes: Sequence[AppChange],
        later_keys: Mapping[AppKey, AppKey],
        files: ChangedFiles,
        prober: Prober,
        fold_rules: Sequence[folding.FoldRule],
    ) -> None:
        self._before, self._after, self._files, self._fold_rules = before, after, files, fold_rules
        self._later_keys = later_keys
        self._pairs = {change: Pair(change.before, change.after) for change in changes}
        self._removals = Removals(before.instances, after.instances, later_keys)
        self._causes = Causes(before.snapshot, after.snapshot, self._pairs.values(), files, prober)
        self._randomness = Randomness(prober)
        self._masks = Masks(before.snapshot, after.snapshot)

    def applications(self) -> list[ApplicationDiff]:
        found = [self._application(pair, change.hidden_by) for change, pair in self._pairs.items()]
        listed = [*filter(None, found), *self._unchecked_sets()]
        return sorted(listed, key=lambda it: (it.key.environment or "", it.key.order))

    def _application(self, pair: Pair, hidden_by: AppKey | None) -> ApplicationDiff | None:
        before, after = pair.before, pair.after
        if before and after and self._is_untouched(before, after):
            return None
        if hidden_by:
            side = "after" if before else "before"
            reason = f"{hidden_by.kind} {hidden_by.name}, which makes it, fails or is unchecked {side} the change."
            return ApplicationDiff(pair.key, Change.UNCHECKED, reason=reason)
        if why := _why_unchecked(before, after):
            return ApplicationDiff(pair.key, Change.UNCHECKED, reason=self._masks.of(pair).text(why))
        objects = tuple(self._objects(pair))
        if before and after:
            moves = effects.of_destination(before, after)
            return (
                ApplicationDiff(pair.key, Change.CHANGED, objects, outcome=moves) if objects or moves.sentence else None
            )
        cause = shown_cause(self._causes.of_application(pair))
        change = Change.ADDED if after else Change.REMOVED
        if pair.key.is_chart or (pair.key.parent and pair.key.parent.kind == "Application"):
            return ApplicationDiff(pair.key, change, objects, cause=cause)
        outcome = (
            effects.of_new_application(pair.key) if after else effects.of_fate(self._removals.of_application(pair.key))
        )
        return ApplicationDiff(pair.key, change, objects, cause=cause, outcome=outcome)

    def _is_untouched(self, before: RenderedApplication, after: RenderedApplication) -> bool:
        """Some Applications are rendered only to learn whether they make others."""
        old, new = ((it.status, it.gap, it.environment.facts, it.application.json) for it in (before, after))
        if old != new or self._files.touched.meets(before.inputs | after.inputs):
            return False
        return before.digest == after.digest or not after.depends_on_listing

    def _objects(self, pair: Pair) -> Iterator[ObjectDiff]:
        random = self._randomness.of(pair, self._causes.suspects(pair))
        for item in pair.objects:
            if item.changes:
                yield ObjectDiff(item.key, Change.CHANGED, tuple(self._fields(pair, item, random)))
            else:
                yield self._whole(pair, item, is_random=pair.anonymous(item.key) in random)
        for rendered in filter(None, (pair.before, pair.after)):
            rendered.drop_nodes()

    def _whole(self, pair: Pair, item: ChangedObject, *, is_random: bool) -> ObjectDiff:
        key, body = item.key, item.new or item.old or {}
        if item.new and pair.after:
            outcome = effects.of_addition(key, body, effects.sync_of(self._after.plan(pair.after)))
        elif pair.key.is_chart:
            outcome = effects.of_removal_from_chart(key, body, is_chart_left=pair.after is not None)
        else:
            assert pair.before
            is_known = effects.has_policy(pair.either)
            outcome = effects.of_removal(
                key, body, self._removals.of_object(pair.before.key, key) if is_known else None
            )
        is_unwanted = folding.by_config(self._fold_rules, pair.key.name, key)
        fold = Fold.RANDOM if is_random else Fold.CONFIG if is_unwanted else None
        cause = None if is_random else shown_cause(self._causes.of(pair, whole_object(key, item.old, item.new)))
        change = Change.ADDED if item.new else Change.REMOVED
        return ObjectDiff(key, change, (), self._masks.of(pair, key).body(body), cause, outcome, fold)

    def _fields(self, pair: Pair, item: ChangedObject, random: Container[object]) -> Iterator[FieldDiff]:
        assert pair.after and item.old and item.new
        key, plan, mask = item.key, self._after.plan(pair.after), self._masks.of(pair, item.key)
        old, new = mask.body(item.old), mask.body(item.new)
        outcomes = effects.of_changes(key, item.old, item.new, item.changes, effects.sync_of(plan))
        for change, outcome in zip(item.changes, outcomes, strict=True):
            field = shown_field(change, old, new)._replace(outcome=outcome)
            if pair.anonymous(key, change.path) in random:
                yield field._replace(fold=Fold.RANDOM)
                continue
            piece = next(
                filter(
                    None, (self._causes.of(pair, symptom) for symptom in islice(symptoms(key, change), _MOST_PARTS))
                ),
                None,
            )
            yield field._replace(cause=shown_cause(piece, field, mask), fold=self._fold(plan, item, change, outcome))

    def _fold(self, plan: Plan, item: ChangedObject, change: FieldChange, outcome: Outcome) -> Fold | None:
        body, place = (item.old, change.old_at) if change.change is Change.REMOVED else (item.new, change.new_at)
        if is_ignored(plan.ignore_rules, item.key, body or {}, place):
            # Unless the sync respects it too, an ignored field is still sent, and may be refused.
            return Fold.IGNORED if plan.policy.respects_ignored or outcome.effect is not Effect.REFUSED else None
        if folding.by_config(self._fold_rules, plan.key.name, item.key, change.path):
            return Fold.CONFIG
        return folding.by_nature(change)

    def _unchecked_sets(self) -> Iterator[ApplicationDiff]:
        """An ApplicationSet that gives no whole answer may make Applications that nothing else would mention."""
        before, after, later_keys = self._before.snapshot.sets, self._after.snapshot.sets, self._later_keys
        pairs: list[tuple[Expansion | None, Expansion | None]]
        pairs = [(old, after.get(later_keys[key]) if key in later_keys else None) for key, old in before.items()]
        pairs += [(None, after[key]) for key in after.keys() - later_keys.values()]
        for old, new in pairs:
            is_same = old and new and (old.status, old.node.plain()) == (new.status, new.node.plain())
            is_touched = self._files.touched.meets(path for it in (old, new) if it for path in it.inputs)
            if (is_touched or not is_same) and (either := new or old) and (reason := _why_unchecked(old, new)):
                yield ApplicationDiff(either.key, Change.UNCHECKED, reason=reason)


def _why_unchecked(before: _Result | None, after: _Result | None) -> str | None:
    if not (side := next((it for it in (after, before) if it and it.status is not Status.OK), None)):
        return None
    verb = "fails" if side.failure else "is unchecked"
    if not (before and after):
        lead = f"It is added, and {verb}" if after else f"It is removed, and {verb} before the change"
    else:
        when = "before and after" if before.status is after.status else "after" if side is after else "before"
        lead = f"It {verb} {when} the change"
    if failure := side.failure:
        error = shortened(" ".join(failure.error.split()), _REASON_CHARACTERS)
        return f"{lead}, at {failure.location.path}:{failure.location.line}: {error}"
    return f"{lead}: {side.gap and side.gap.message}"
