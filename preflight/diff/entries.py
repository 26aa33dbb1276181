"""Says each change once: equal changes are merged, and those with the same causes make one entry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from preflight.compare.objects import Change, Item, Path, canonical
from preflight.diff.results import ApplicationDiff, Cause, DiffResult, Effect, FieldDiff, Fold, ObjectDiff, Outcome
from preflight.model.keys import AppKey, ObjectKey

_ROLLOUTS = (Effect.RESTART, Effect.RECREATED, Effect.REFUSED)
_OWN_NAME = "NAME"


class Place(NamedTuple):
    application: AppKey
    key: ObjectKey


@dataclass
class Block:
    """What happens alike to some objects."""

    change: Change
    places: dict[Place, ObjectDiff] = field(default_factory=dict)
    fields: list[FieldDiff] = field(default_factory=list)
    outcomes: dict[Outcome, dict[Place, None]] = field(default_factory=dict)
    causes: dict[Cause, None] = field(default_factory=dict)

    @property
    def kinds(self) -> list[str]:
        return sorted({place.key.kind for place in self.places})

    @property
    def effect(self) -> Effect:
        return min(outcome.effect for outcome in self.outcomes)


@dataclass
class Entry:
    blocks: list[Block]
    """The gravest first."""

    @property
    def effect(self) -> Effect:
        return self.blocks[0].effect

    @property
    def causes(self) -> list[Cause]:
        """One line may be quoted for one change, and not for another."""
        causes = sorted(cause for block in self.blocks for cause in block.causes)
        return list({cause[:3]: cause for cause in causes}.values())

    @property
    def applications(self) -> list[AppKey]:
        keys = {place.application for block in self.blocks for place in block.places}
        return sorted(keys, key=lambda key: (key.environment or "", key.order))


def entries(result: DiffResult) -> list[Entry]:
    """All that is not folded, the gravest first."""
    by_cause: dict[Hashable, list[Block]] = {}
    for block in _equal_changes(result.applications):
        lines = frozenset(cause[:3] for cause in block.causes)
        applications = frozenset(place.application for place in block.places)
        by_cause.setdefault(lines or applications, []).append(block)
    found = [Entry(_joined(blocks)) for blocks in by_cause.values()]
    return sorted(found, key=lambda entry: (entry.effect, -len(entry.applications)))


def folded(result: DiffResult) -> Counter[Fold]:
    objects = [item for application in result.applications for item in application.objects]
    changes: list[ObjectDiff | FieldDiff] = [*objects, *(change for item in objects for change in item.fields)]
    return Counter(change.fold for change in changes if change.fold)


def _equal_changes(applications: Iterable[ApplicationDiff]) -> list[Block]:
    """One block for each distinct change of one field, or of a whole object."""
    blocks: dict[Hashable, Block] = {}
    for application in applications:
        for item in _objects_of(application):
            place = Place(application.key, item.key)
            for signature, shown, change in _shown(item, place):
                # A label means the same on every kind.
                kind = None if shown and shown.steps[0] == "metadata" else item.key[:2]
                block = blocks.setdefault((kind, item.change, signature), Block(item.change))
                if shown and block.fields and block.fields[0].steps != shown.steps:
                    block.fields = [shown._replace(steps=_without_names(shown.steps, place))]
                elif shown and not block.fields:
                    block.fields = [shown]
                block.places[place] = item
                block.outcomes.setdefault(change.outcome, {})[place] = None
                block.causes |= {change.cause: None} if change.cause else {}
    return list(blocks.values())


def _objects_of(application: ApplicationDiff) -> Iterator[ObjectDiff]:
    """An Application that no other one renders is nobody's object, and yet its coming or going is news."""
    key = application.key
    if application.outcome.sentence:
        own = ObjectKey("argoproj.io", "Application", key.namespace, key.name)
        yield ObjectDiff(own, application.change, cause=application.cause, outcome=application.outcome)
    for item in application.objects:
        if item.renewal is None:
            yield item
        elif item.renewal:
            yield ObjectDiff(item.key, Change.CHANGED, item.renewal)


def _shown(item: ObjectDiff, place: Place) -> Iterator[tuple[Hashable, FieldDiff | None, FieldDiff | ObjectDiff]]:
    if not item.fields and not item.fold:
        yield item.cause or place.application, None, item
    open_fields = [change for change in item.fields if not change.fold]
    for change in open_fields:
        values = canonical(change.before), canonical(change.after)
        # Hidden values may differ, though they look alike.
        yield (_without_names(change.steps, place), *values, change.is_hidden and change.cause), change, change
    # A new checksum or version label is dull, but the restart that it brings is not.
    effects = {change.outcome.effect for change in open_fields}
    effects |= {Effect.RESTART} if Effect.IMAGE in effects else set()
    for change in item.fields:
        effect = change.outcome.effect
        if change.fold in (Fold.VERSION, Fold.CHECKSUM) and effect in _ROLLOUTS and effect not in effects:
            effects.add(effect)
            yield (effect, change.cause and change.cause[:3]), None, change


def _without_names(path: Path, place: Place) -> Path:
    """A container is often named after its Application or its workload."""
    own = [Item((("name", name),)) for name in (place.application.name, place.key.name)]
    return tuple(Item((("name", _OWN_NAME),)) if step in own else step for step in path)


def _joined(blocks: list[Block]) -> list[Block]:
    """Changes to the very same objects become one block."""
    joined: dict[Hashable, Block] = {}
    for block in sorted(blocks, key=lambda block: block.effect):
        first = joined.setdefault((block.change, *block.places), block)
        if first is not block:
            first.fields += block.fields
            first.causes |= block.causes
            for outcome, places in block.outcomes.items():
                first.outcomes.setdefault(outcome, {}).update(places)
    return list(joined.values())
