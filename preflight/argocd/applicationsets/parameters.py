"""One set of a generator's parameters, with the Go types that templates can tell apart."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from preflight.argocd.application import UNKNOWN
from preflight.documents.nodes import Node

Values = dict[str, Any]


class StringMap(dict[str, str]):
    """Go's `map[string]string`: `index` gives "" for a missing key, and Sprig's dictionary functions refuse it."""

    def __repr__(self) -> str:
        return f"StringMap({super().__repr__()})"


class MapTypesClash(Exception):
    """Go cannot merge a map of any values into a map of strings."""


class Segments(list[str]):
    """The parts of a path, as Go's `[]string`."""

    def __repr__(self) -> str:
        return f"Segments({super().__repr__()})"


@dataclass(frozen=True, eq=False)
class Parameters:
    values: Values
    origin: Node
    """The list element, file, Secret or generator that they come from."""
    missing: str | None = None
    """Set if there are more parameters than `values` holds: why, and what would supply them."""
    possible: frozenset[str] | None = None
    """The names that the missing parameters can start with, where the generator fixes them."""
    inputs: tuple[Node, ...] = ()
    """The maps that `values` were read from, the one that wins first."""

    def may_have(self, name: str) -> bool:
        """Whether one of the missing parameters may be called so."""
        return bool(self.missing) and (self.possible is None or name.partition(".")[0] in self.possible)

    def joined(self, other: Parameters, values: Values) -> Parameters:
        """`values`, as made from these parameters and the weaker `other`."""
        open_sets = [parameters.possible for parameters in (self, other) if parameters.missing]
        possible = None if None in open_sets else frozenset(name for names in open_sets for name in names or ())
        origin = self.origin if self.inputs or not other.inputs else other.origin
        return Parameters(values, origin, self.missing or other.missing, possible, self.inputs + other.inputs)

    @cached_property
    def key(self) -> str:
        return repr(self.values)

    def with_values(self, values: Values) -> Parameters:
        return replace(self, values=values)

    def find(self, path: list[str]) -> Any:
        """The value that `.a.b` names, or None."""
        value: Any = self.values
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value


def is_unknown(value: object) -> bool:
    return UNKNOWN in repr(value)


def normalized(name: str) -> str:
    return re.sub(r"[^-a-z0-9.]", "-", name.lower())[:253].strip("-.")


def flattened(values: Values, *, string_maps: bool = False) -> dict[str, str]:
    """Nested values as text under dotted names."""
    opened = (dict, list, StringMap) if string_maps else (dict, list)

    def leaves(name: str, value: Any) -> Iterator[tuple[str, str]]:
        if type(value) in opened:
            for step, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from leaves(f"{name}.{step}", item)
        else:
            yield name, go_text(value)

    return dict(leaf for name, value in values.items() for leaf in leaves(name, value))


def overridden(base: Values, override: Values) -> Values:
    """A deep merge in which `override` wins. Raises `MapTypesClash`."""
    if isinstance(base, StringMap) and override and not isinstance(override, StringMap):
        raise MapTypesClash(
            "panic: reflect.Value.SetMapIndex: value of type interface {} is not assignable to type string"
        )
    merged = dict(base)
    for name, value in override.items():
        both_maps = isinstance(value, dict) and isinstance(base.get(name), dict)
        merged[name] = overridden(base[name], value) if both_maps else value
    return StringMap(merged) if isinstance(base, StringMap) else merged


def go_text(value: Any) -> str:
    """Go's `%v` of a value that came through JSON, where every number is a float."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bool):
        return "<nil>" if value is None else str(value).lower()
    if isinstance(value, dict):
        return f"map[{' '.join(f'{name}:{go_text(value[name])}' for name in sorted(value))}]"
    if isinstance(value, list):
        return f"[{' '.join(map(go_text, value))}]"
    number = Decimal(repr(float(value))).normalize()
    exponent = number.adjusted()
    return f"{number:f}" if -4 <= exponent < 6 else f"{number.scaleb(-exponent):f}e{exponent:+03d}"
