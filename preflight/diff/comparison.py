"""From the two renders of a change to what it does to each Application."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from preflight.analysis.kustomize.causes import kustomize_cause
from preflight.analysis.kustomize.source import KustomizeSource
from preflight.analysis.subject import Subject
from preflight.argocd.failures import Failure, Stage
from preflight.compare.applications import AppChange
from preflight.compare.objects import Change
from preflight.diff import effects, folding
from preflight.diff.causes import Causes
from preflight.diff.objects import ObjectDiffs, Shared
from preflight.diff.pairs import Pair
from preflight.diff.randomness import Randomness
from preflight.diff.results import ApplicationDiff
from preflight.diff.showing import Masks, shown_cause
from preflight.diff.suspects import ChangedFiles
from preflight.model.files import Location
from preflight.model.keys import AppKey
from preflight.model.results import Status
from preflight.model.words import listed, shortened
from preflight.snapshot.applications import RenderedApplication, SourceType
from preflight.snapshot.expansions import Expansion
from preflight.snapshot.snapshot import Prober, Snapshot
from preflight.sync.instances import Instance
from preflight.sync.removals import Removals

_REASON_CHARACTERS = 300
_Result = RenderedApplication | Expansion


class Side(NamedTuple):
    snapshot: Snapshot
    instances: Mapping[str | None, Instance]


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
        self._before, self._after, self._files, self._later_keys = before, after, files, later_keys
        self._prober = prober
        self._pairs = {change: Pair(change.before, change.after) for change in changes}
        self._removals = Removals(before.instances, after.instances, later_keys)
        self._causes = Causes(before.snapshot, after.snapshot, self._pairs.values(), files, prober)
        self._masks = Masks(before.snapshot, after.snapshot)
        self._shared = Shared(self._removals, self._causes, Randomness(prober), self._masks, files.touched, fold_rules)

    def applications(self) -> list[ApplicationDiff]:
        found = [self._application(pair, change.hidden_by) for change, pair in self._pairs.items()]
        every = [*filter(None, found), *self._unchecked_sets()]
        return sorted(every, key=lambda it: (it.key.environment or "", it.key.order))

    def _application(self, pair: Pair, hidden_by: AppKey | None) -> ApplicationDiff | None:
        before, after = pair.before, pair.after
        if before and after and self._is_untouched(before, after):
            return None
        if hidden_by:
            side = "after" if before else "before"
            reason = f"{hidden_by.kind} {hidden_by.name}, which makes it, fails or is unchecked {side} the change."
            return ApplicationDiff(pair.key, Change.UNCHECKED, reason=reason)
        if why := self._why_unchecked(before, after):
            return ApplicationDiff(pair.key, Change.UNCHECKED, reason=self._masks.of(pair).text(why))
        objects, unseen = tuple(ObjectDiffs(pair, self._shared)), self._unseen(pair)
        if before and after:
            if (moves := effects.of_destination(before, after)).sentence or objects:
                return ApplicationDiff(pair.key, Change.CHANGED, objects, unseen, outcome=moves)
            return ApplicationDiff(pair.key, Change.UNCHECKED, reason=unseen) if unseen else None
        cause = shown_cause(self._causes.of_application(pair))
        change = Change.ADDED if after else Change.REMOVED
        if pair.key.is_chart or (pair.key.parent and pair.key.parent.kind == "Application"):
            return ApplicationDiff(pair.key, change, objects, unseen, cause)
        outcome = (
            effects.of_new_application(pair.key) if after else effects.of_fate(self._removals.of_application(pair.key))
        )
        return ApplicationDiff(pair.key, change, objects, unseen, cause, outcome)

    def _unseen(self, pair: Pair) -> str | None:
        """Says so if the change reaches a generator that is not run."""
        sides = (pair.before, pair.after)
        old, new = ([node.plain() for node in it.generators_not_run] if it else [] for it in sides)
        sources = [source for it in sides if it for source in it.sources if source.generators_not_run]
        is_touched = self._files.touched.meets(path for it in sources if it.is_local for path in it.generator_inputs)
        is_refetched = len({it.spec.string_at("targetRevision") for it in sources if not it.is_local}) > 1
        if old == new and not is_touched and not is_refetched:
            return None
        kinds = listed(sorted({str(one["kind"]) for one in (*old, *new)}))
        return f"The change reaches a {kinds} generator. Its objects are not compared, since preflight runs no plugin."

    def _is_untouched(self, before: RenderedApplication, after: RenderedApplication) -> bool:
        """Some Applications are rendered only to learn whether they make others."""
        old, new = ((it.status, it.gap, it.environment.facts, it.application.json) for it in (before, after))
        if old != new or self._files.touched.meets(before.inputs | after.inputs):
            return False
        return before.digest == after.digest or not after.depends_on_listing

    def _unchecked_sets(self) -> Iterator[ApplicationDiff]:
        """An ApplicationSet that gives no whole answer may make Applications that nothing else would mention."""
        before, after, later_keys = self._before.snapshot.sets, self._after.snapshot.sets, self._later_keys
        pairs: list[tuple[Expansion | None, Expansion | None]]
        pairs = [(old, after.get(later_keys[key]) if key in later_keys else None) for key, old in before.items()]
        pairs += [(None, after[key]) for key in after.keys() - later_keys.values()]
        for old, new in pairs:
            is_same = old and new and (old.status, old.node.plain()) == (new.status, new.node.plain())
            is_touched = self._files.touched.meets(path for it in (old, new) if it for path in it.inputs)
            if (is_touched or not is_same) and (either := new or old) and (reason := self._why_unchecked(old, new)):
                yield ApplicationDiff(either.key, Change.UNCHECKED, reason=reason)

    def _why_unchecked(self, before: _Result | None, after: _Result | None) -> str | None:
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
            at = self._line_at_fault(side, failure)
            return f"{lead}, at {at.path}:{at.line}: {error}"
        return f"{lead}: {side.gap and side.gap.message}"

    def _line_at_fault(self, side: _Result, failure: Failure) -> Location:
        """Kustomize names no line, so that takes trial builds."""
        if isinstance(side, RenderedApplication):
            source = next((it for it in side.sources if it.failure is failure), None)
            if source and source.type is SourceType.KUSTOMIZE and failure.stage is Stage.TOOL:
                kustomize = KustomizeSource(Subject.of(side, self._prober), source)
                return kustomize_cause(kustomize, failure).at or failure.location
        return failure.location
