"""An Application on both sides of a change, with its objects matched."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from preflight.argocd.controller.bodies import Body, text_at
from preflight.compare.lines import common_ends
from preflight.compare.objects import FieldChange, Item, Path, field_changes
from preflight.model.keys import AppKey, ObjectKey
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.resources import Resource


class ChangedObject(NamedTuple):
    key: ObjectKey
    old: Body | None
    new: Body | None
    changes: list[FieldChange]
    """Empty if it is on one side only."""


class Pair:
    """One side may be missing."""

    def __init__(self, before: RenderedApplication | None, after: RenderedApplication | None) -> None:
        either = after or before
        assert either
        self.before, self.after, self.either = before, after, either

    @property
    def key(self) -> AppKey:
        return self.either.key

    @cached_property
    def old(self) -> dict[ObjectKey, Resource]:
        return by_key(self.before)

    @cached_property
    def new(self) -> dict[ObjectKey, Resource]:
        return by_key(self.after)

    @cached_property
    def objects(self) -> list[ChangedObject]:
        found = []
        for key in self.new | self.old:
            old, new = self.old.get(key), self.new.get(key)
            if old and new and old.json == new.json:
                continue
            before, after = old and old.body, new and new.body
            changes = field_changes(before, after) if before and after else []
            if changes or not (before and after):
                found.append(ChangedObject(key, before, after, changes))
        return found

    def namesakes(self, item: ChangedObject) -> list[ChangedObject]:
        """The objects of the same kind, and with a name as long, that come as this one goes, or go as it comes.

        The one whose name starts most like its own is first.
        """
        name = item.key.name
        others = () if item.changes else (it for it in self._lone if bool(it.new) != bool(item.new))
        alike = (it for it in others if it.key[:3] == item.key[:3] and len(it.key.name) == len(name))
        return sorted(alike, key=lambda it: -common_ends(name, it.key.name)[0])

    @cached_property
    def _lone(self) -> list[ChangedObject]:
        return [item for item in self.objects if not item.changes]

    def anonymous(self, key: ObjectKey, path: Path = ()) -> tuple[object, ...]:
        """A place in a form that is the same in other Applications of the same chart."""
        name = self.key.name
        steps = (str(step.keys).replace(name, "\0") if isinstance(step, Item) else step for step in path)
        return key.group, key.kind, key.name.replace(name, "\0"), *steps


def by_key(rendered: RenderedApplication | None) -> dict[ObjectKey, Resource]:
    """Of objects with the same name Argo CD applies the last. Those that have none go by their `generateName`."""
    found: dict[ObjectKey, Resource] = {}
    nameless: Counter[ObjectKey] = Counter()
    for resource in rendered.resources if rendered else ():
        key = resource.key
        if not key.name:
            key = key._replace(name=text_at(resource.body, "metadata", "generateName"))
            nameless[key] += 1
            key = key._replace(name=f"{key.name}({nameless[key]})") if nameless[key] > 1 else key
        found[key] = resource
    return found
