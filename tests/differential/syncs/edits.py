"""What an edit is, and how it finds its place. It changes a list of objects, and mostly the first of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from tests.differential.chance import Chance
from tests.differential.syncs.charts import Object

T = TypeVar("T")
Change = Callable[[Chance, list[Object]], None]
CUSTOM = "a custom resource"
# What the live cluster decides, and a schema, which has so many places that it would draw every edit.
_LEFT_ALONE = ("namespace", "openAPIV3Schema")


class DoesNotFit(Exception):
    """The objects have no place for this edit."""


class Edit(NamedTuple):
    change: Change
    kinds: Sequence[str]
    """Those that the first object may have; none for any."""
    weight: int


class Edits(list[Edit]):
    def add(self, *kinds: str, weight: int = 1) -> Callable[[Change], Change]:
        def register(change: Change) -> Change:
            self.append(Edit(change, kinds, weight))
            return change

        return register


class Place(NamedTuple):
    holder: Any
    key: str | int
    above: Place | None

    @property
    def value(self) -> Any:
        return self.holder[self.key]

    def set(self, value: Any) -> None:
        self.holder[self.key] = value


def places(value: Any, above: Place | None = None) -> Iterator[Place]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        if key not in _LEFT_ALONE and (above or key not in ("apiVersion", "kind")):
            yield (place := Place(value, key, above))
            # Every chart has half a dozen labels in each place, which are all alike.
            inner = list(places(value[key], place))
            yield from inner[:1] if key in ("labels", "matchLabels", "annotations") else inner


def pick(chance: Chance, options: Sequence[T]) -> T:
    if not options:
        raise DoesNotFit
    return chance.choice(options)


def some_place(chance: Chance, item: Object, fits: Callable[[Place], Any] = lambda _: True) -> Place:
    return pick(chance, [place for place in places(item) if fits(place)])


def below(holder: Object, *keys: str) -> Object:
    """The map at these keys, made where it is missing."""
    for key in keys:
        holder[key] = holder.get(key) or {}
        holder = holder[key]
    return holder


def append(holder: Object, key: str, entry: Any) -> None:
    holder[key] = [*(holder.get(key) or ()), entry]


def pod_template(item: Object) -> Object:
    return (item["spec"]["jobTemplate"] if item["kind"] == "CronJob" else item)["spec"]["template"]


def some_container(chance: Chance, item: Object) -> Object:
    return pick(chance, pod_template(item)["spec"].get("containers") or ())
