"""How the matrix and merge generators combine sets of parameters."""

from __future__ import annotations

import json

from preflight.argocd.application import UNKNOWN
from preflight.argocd.applicationsets.errors import GenerationError, wrapped
from preflight.argocd.applicationsets.observations import Search
from preflight.argocd.applicationsets.parameters import (
    MapTypesClash,
    Parameters,
    Values,
    go_text,
    is_unknown,
    overridden,
)
from preflight.argocd.applicationsets.scope import Scope
from preflight.argocd.controller.cluster_secrets import is_cluster_secret
from preflight.argocd.releases import Feature
from preflight.documents.errors import brief
from preflight.documents.nodes import Node


def paired(first: Parameters, second: Parameters, scope: Scope) -> Parameters:
    """One cell of a matrix."""
    if scope.templating.is_go:
        return _deeply_merged(second, first)
    values = _as_text(first.values)
    for name, text in _as_text(second.values).items():
        if values.setdefault(name, text) != text and not is_unknown([text, values[name]]):
            message = f"found duplicate key {name} with different value, a: {brief(values[name])} ,b: {brief(text)}"
            at = second.origin.key_at(name) or second.origin
            raise GenerationError(
                f"failed to combine string maps with merging params for the matrix generator: {message}",
                at,
                first.origin,
            )
    return first.joined(second, values)


def merged(generator: Node, results: list[list[Parameters]], scope: Scope) -> list[Parameters]:
    """The first generator's sets, each overridden by the later sets that have the same `mergeKeys`."""
    if not generator.items_at("mergeKeys"):
        message = "no merge keys were specified, Merge requires at least one"
        raise GenerationError(message, generator.key_at("mergeKeys") or generator)
    with wrapped("error getting param sets by merge key"):
        base, *overrides = (_by_key(sets, generator) for sets in results)
    if scope.supposes:
        base = _supposed(base, overrides)
    # Not every cluster need be in the repository, but every element and file is.
    is_complete = bool(base) and not any(is_cluster_secret(parameters.origin) for parameters in base.values())
    for override in overrides:
        uncertain = [parameters for key, parameters in override.items() if UNKNOWN in key]
        for key, parameters in base.items():
            if UNKNOWN not in key and key in override:
                parameters = _overridden(parameters, override[key], scope)
            for candidate in override.values() if UNKNOWN in key and not scope.supposes else uncertain:
                parameters = _perhaps_overridden(parameters, candidate)
            base[key] = parameters
        base_is_known = not any(UNKNOWN in key for key in base)
        for key, parameters in override.items():
            if base_is_known and UNKNOWN not in key and parameters.origin.file is generator.file:
                _observe(parameters, key, base, scope, is_complete)
    return list(base.values())


def _supposed(base: dict[str, Parameters], overrides: list[dict[str, Parameters]]) -> dict[str, Parameters]:
    """A set with an unknown key is taken once for each key that an override names, and once for none of them."""
    unknown = next((parameters for key, parameters in base.items() if UNKNOWN in key), None)
    named = {key: unknown for override in overrides for key in override if unknown and UNKNOWN not in key}
    return named | base


def _by_key(sets: list[Parameters], generator: Node) -> dict[str, Parameters]:
    """A merge key is a name at the top: `values.a` finds nothing in the nested parameters of a Go template."""
    names = sorted({key.string_at() for key in generator.items_at("mergeKeys")})
    found: dict[str, Parameters] = {}
    for parameters in sets:
        values = {name: parameters.values.get(name, UNKNOWN if parameters.may_have(name) else None) for name in names}
        key = json.dumps(values, separators=(",", ":"), sort_keys=True, ensure_ascii=False)
        if UNKNOWN in key:
            key += str(len(found))
        if found.setdefault(key, parameters) is not parameters:
            message = (
                "the parameters from a generator were not unique by the given mergeKeys, "
                f"Merge requires all param sets to be unique. Duplicate key was {key[:200]}"
            )
            at = generator.get("mergeKeys", 0) if None in values.values() else None
            raise GenerationError(message, at or parameters.origin, found[key].origin)
    return found


def _overridden(base: Parameters, override: Parameters, scope: Scope) -> Parameters:
    if scope.templating.is_go:
        return _deeply_merged(base, override)
    values = base.values | override.values
    return override.joined(base, values if scope.release.has(Feature.MERGE_KEEPS_TYPES) else _as_text(values))


def _deeply_merged(weak: Parameters, strong: Parameters) -> Parameters:
    try:
        return strong.joined(weak, overridden(weak.values, strong.values))
    except MapTypesClash as clash:
        raise GenerationError(str(clash), strong.origin.key_at("values") or strong.origin, weak.origin) from None


def _perhaps_overridden(base: Parameters, override: Parameters) -> Parameters:
    parameters = base.joined(override, _blurred(base.values, override.values))
    if parameters.missing:
        return parameters
    return Parameters(parameters.values, base.origin, "a merge key is not known", inputs=parameters.inputs)


def _blurred(base: Values, override: Values) -> Values:
    """`base`, with UNKNOWN for all that `override` would change."""
    values = dict(base)
    for name, value in override.items():
        if isinstance(value, dict) and isinstance(base.get(name, {}), dict):
            values[name] = _blurred(base.get(name, {}), value)
        elif base.get(name) != value:
            values[name] = UNKNOWN
    return values


def _observe(override: Parameters, key: str, base: dict[str, Parameters], scope: Scope, is_complete: bool) -> None:
    entry, overrides = override.origin, scope.observations.overrides
    if override.inputs and (key in base or entry.start not in overrides):
        is_mistake = key not in base and is_complete
        advice = f"it has {key[:80]}; the first generator has such as {next(iter(base))[:80]}" if is_mistake else None
        overrides[entry.start] = Search(entry, key in base, advice)


def _as_text(values: Values) -> Values:
    return {name: go_text(value) for name, value in values.items()}
