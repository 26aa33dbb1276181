"""What becomes of changes to fields that `ignoreDifferences` covers. They start no sync, but a sync sends them."""

from __future__ import annotations

from functools import cached_property

from preflight.argocd.controller import hooks
from preflight.argocd.controller.bodies import Body, annotations_of
from preflight.argocd.controller.differences import is_ignored
from preflight.compare.objects import Change, FieldChange, applied
from preflight.diff.pairs import ChangedObject, Pair
from preflight.diff.results import Effect
from preflight.sync.plans import Plan


class IgnoredFields:
    def __init__(self, plan: Plan, pair: Pair) -> None:
        self._plan, self._pair = plan, pair

    def folds(self, item: ChangedObject, change: FieldChange, effect: Effect) -> bool:
        """Unless sending it does something grave."""
        if not self._covers(item, change):
            return False
        policy = self._plan.policy
        is_sent = self._differs(item) if "ApplyOutOfSyncOnly=true" in policy.options else self._starts_a_sync
        return policy.respects_ignored or not (effect is Effect.REFUSED or (is_sent and effect < Effect.UPDATED))

    def as_sent(self, item: ChangedObject) -> Body:
        """With RespectIgnoreDifferences, those fields keep what they have."""
        kept = [one for one in item.changes if not (self._plan.policy.respects_ignored and self._covers(item, one))]
        body: Body = item.new if len(kept) == len(item.changes) and item.new else applied(item.old, kept)
        return body

    @cached_property
    def _starts_a_sync(self) -> bool:
        return any(map(self._differs, self._pair.objects))

    def _differs(self, item: ChangedObject) -> bool:
        if hooks.is_hook(annotations_of(item.new or item.old or {})):
            return False
        return not item.changes or not all(self._covers(item, change) for change in item.changes)

    def _covers(self, item: ChangedObject, change: FieldChange) -> bool:
        body, place = (item.old, change.old_at) if change.change is Change.REMOVED else (item.new, change.new_at)
        return bool(is_ignored(self._plan.ignore_rules, item.key, body or {}, place))
