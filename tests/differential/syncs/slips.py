"""Slips of the hand, which may hit any field of any object."""

from copy import deepcopy
from typing import Any

from tests.differential.chance import Chance
from tests.differential.syncs.charts import BINDINGS, POD_OWNERS
from tests.differential.syncs.edits import CUSTOM, Edits, below, pick, places, pod_template, some_place

SLIPS = Edits()
_LABEL_VALUES = ("1.2.3+build", "x" * 64, "x" * 63, "two words", "team/shop", "-rc", "", "v1_2.b", "é", 3, 1.5, True,
                 None)  # fmt: skip
_LABEL_KEYS = ("tier", "example.com/tier", "a/b/c", "Example.com/tier", "my key", "k" * 64, "tier_", "Tier")
_VERSIONS = ("v1beta1", "v1alpha1", "v1beta2", "v2", "v1", "V1")


def _other_type(chance: Chance, value: Any) -> Any:
    if isinstance(value, dict):
        return chance.choice(([value], [f"{key}={inner}" for key, inner in value.items()], "none"))
    if isinstance(value, list):
        return value[0] if value else {}
    if isinstance(value, str):
        return int(value) if value.isdecimal() else chance.choice((8080, True, 1.5, [value]))
    return chance.choice((str(value).lower(), str(value).lower(), float(value or 0), [value]))


@SLIPS.add(weight=7)
def wrong_type(chance, objects):
    place = some_place(chance, objects[0])
    place.set(_other_type(chance, place.value))


@SLIPS.add(weight=4)
def null(chance, objects):
    some_place(chance, objects[0]).set(None)


@SLIPS.add(weight=3)
def emptied(chance, objects):
    place = some_place(chance, objects[0], lambda place: place.value)
    place.set(type(place.value)())


@SLIPS.add(weight=5)
def removed_field(chance, objects):
    place = some_place(chance, objects[0])
    del place.holder[place.key]


@SLIPS.add(weight=3)
def unknown_field(chance, objects):
    maps = [objects[0], *(place.value for place in places(objects[0]) if isinstance(place.value, dict))]
    chance.choice(maps)[chance.choice(("enabled", "extra"))] = chance.choice(
        (True, "yes", {"a": "b"}, False, {}, [], None)
    )


@SLIPS.add(weight=3)
def misspelt_field(chance, objects):
    holder, key, _ = some_place(chance, objects[0], lambda place: isinstance(place.key, str))
    holder[chance.choice((key[:-1], f"{key}s", key.lower(), key[0].upper() + key[1:]))] = holder.pop(key)


@SLIPS.add(weight=3)
def misplaced_field(chance, objects):
    holder, key, above = some_place(chance, objects[0], lambda place: isinstance(place.key, str) and place.above)
    outer = above.holder if isinstance(above.holder, dict) else above.above.holder
    moved = holder.pop(key)
    maps = [value for value in (outer, *holder.values()) if isinstance(value, dict) and key not in value]
    pick(chance, maps)[key] = moved


@SLIPS.add(weight=2)
def misspelt_value(chance, objects):
    place = some_place(chance, objects[0], lambda place: isinstance(place.value, str) and place.value[:1].isalpha())
    place.set(chance.choice((place.value.lower(), place.value.upper(), f"{place.value} ", f"{place.value}s")))


@SLIPS.add(weight=2)
def other_number(chance, objects):
    some_place(chance, objects[0], lambda place: type(place.value) is int).set(chance.choice((0, -1, 7, 70000, 2**31)))


@SLIPS.add(*POD_OWNERS, "Service", "Ingress", *BINDINGS, CUSTOM, weight=5)
def repeated_entry(chance, objects):
    place = some_place(chance, objects[0], lambda place: isinstance(place.key, int) and isinstance(place.value, dict))
    place.holder.append(copy := deepcopy(place.value))
    if chance.maybe(0.6):
        copy[pick(chance, [key for key in copy if isinstance(copy[key], str)])] += "2"


@SLIPS.add(weight=4)
def renamed(chance, objects):
    name = objects[0]["metadata"]["name"]
    names = (f"{name}-2", f"{name}-2", f"{name}.v2", f"{name}_2", f"{name}-EU", f"1{name}", f"{name}-", f"{name}:a")
    objects[0]["metadata"]["name"] = chance.choice((*names, name.ljust(60, "x"), name.ljust(70, "x")))


@SLIPS.add(weight=4)
def odd_label(chance, objects):
    in_pod = objects[0]["kind"] in POD_OWNERS and chance.maybe(0.6)
    holder = pod_template(objects[0]) if in_pod else objects[0]
    entries = below(holder, "metadata", chance.choice(("labels", "labels", "annotations")))
    entries.update(chance.choice(({"tier": chance.choice(_LABEL_VALUES)}, {chance.choice(_LABEL_KEYS): "web"})))


@SLIPS.add(weight=2)
def other_api_version(chance, objects):
    group, slash, version = objects[0]["apiVersion"].rpartition("/")
    others = [f"{group}{slash}{other}" for other in _VERSIONS if other != version]
    objects[0]["apiVersion"] = chance.choice((*others, "extensions/v1beta1", version if group else "core/v1"))


@SLIPS.add(weight=2)
def removed_object(chance, objects):
    del objects[pick(chance, range(len(objects)) if len(objects) > 1 else ())]
