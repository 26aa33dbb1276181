"""Generators that ask a service, for which the configuration holds sample parameters."""

from __future__ import annotations

import json
import re

from preflight.argocd.applicationsets.parameters import Parameters, Values, flattened
from preflight.argocd.applicationsets.scope import Scope
from preflight.documents.nodes import Node

_NAMES = {
    "scmProvider": """organization repository repository_id url branch branchNormalized sha short_sha short_sha_7
        labels""",
    "pullRequest": """number title author labels branch branch_slug target_branch target_branch_slug head_sha
        head_short_sha head_short_sha_7""",
}


def generate_from_samples(kind: str, generator: Node, scope: Scope) -> list[Parameters]:
    name = scope.application_set.string_at("metadata", "name")
    samples = scope.samples.get(f"{name}/{kind}", scope.samples.get(kind))
    possible = frozenset(_NAMES[kind].split()) if kind in _NAMES else None
    if samples is None:
        missing = f"the {kind} generator is never run: give `{kind}` under [generator-samples] in .preflight.toml"
        sets = [Parameters(_values(kind, generator, {}, scope), generator, missing, possible)]
    else:
        used = _mentioned(possible or frozenset(), scope)
        sets = [_from_sample(kind, generator, sample, used - sample.keys(), scope) for sample in samples]
    if kind != "clusterDecisionResource":
        return scope.with_values(generator, sets)
    as_written = {name: entry.value.string_at() for name, entry in generator.entries_at("values").items()}
    return [scope.add_values(parameters, as_written) for parameters in sets]


def _mentioned(names: frozenset[str], scope: Scope) -> frozenset[str]:
    texts = (node.string_at() for _, node in scope.application_set.walk())
    return names & {word for text in texts for braces in text.split("{{")[1:] for word in _words(braces)}


def _words(braces: str) -> list[str]:
    return re.findall(r"\w+", braces.partition("}}")[0])


def _from_sample(kind: str, generator: Node, sample: Values, lacking: frozenset[str], scope: Scope) -> Parameters:
    """A parameter that the real generator always gives is unknown, not absent, where a sample leaves it out."""
    missing = f"add `{min(lacking)}` to the {kind} sample in .preflight.toml" if lacking else None
    return Parameters(_values(kind, generator, sample, scope), generator, missing, lacking)


def _values(kind: str, generator: Node, sample: Values, scope: Scope) -> Values:
    # Only a plugin's answer keeps its types: the others give a pull request's number, say, as a string.
    keeps_types = scope.templating.is_go and kind == "plugin"
    sample = json.loads(json.dumps(sample, default=str))  # TOML has dates, and JSON none.
    values: Values = dict(sample if keeps_types else flattened(sample))
    if scope.templating.is_go:
        values |= {name: value for name, value in sample.items() if isinstance(value, list | dict)}
    if kind == "plugin":
        given = generator.get("input", "parameters")
        values["generator"] = {"input": {"parameters": given.plain() if given else {}}}
    return values
