"""What every generator of one ApplicationSet is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from preflight.argocd.applicationsets.observations import Filled, Observations, Search
from preflight.argocd.applicationsets.parameters import Parameters, StringMap, Values
from preflight.argocd.applicationsets.repository import Repository
from preflight.argocd.applicationsets.selectors import Requirement
from preflight.argocd.applicationsets.templating import Templating, each
from preflight.argocd.releases import Release
from preflight.documents.nodes import KeyPath, Mapping, Node


@dataclass(frozen=True)
class Scope:
    application_set: Mapping
    release: Release
    templating: Templating
    repository: Callable[[str, str], Repository]
    cluster_secrets: Sequence[Node] = ()
    knows_all_clusters: bool = False
    samples: dict[str, list[Values]] = field(default_factory=dict)
    new_globbing: bool = False
    supposes: bool = False
    """Whether a merge gives a set for each value that an unknown merge key may have, and not one for all of them."""
    observations: Observations = field(default_factory=Observations)

    def fill(self, strings: dict[Node, KeyPath], parameters: Parameters) -> dict[Node, str]:
        """Each string with the parameters put in."""
        texts = self.templating.texts(list(strings), parameters)
        self.observations.filled += [Filled(node, path, parameters, texts[node]) for node, path in strings.items()]
        return texts

    def observe_selector(self, wanted: list[Requirement], search: Search | None) -> None:
        """`search` is None if the selector matched."""
        first = wanted[0].node
        if search is None:
            self.observations.selectors[first.start] = Search(first, True, None)
        else:
            self.observations.selectors.setdefault(first.start, search)

    def with_values(self, generator: Node, sets: list[Parameters]) -> list[Parameters]:
        """Each set with the generator's `values`, which are templates over that set."""
        entries = generator.entries_at("values")
        strings: dict[Node, KeyPath] = {entry.value: ("values", name) for name, entry in entries.items()}

        def add(parameters: Parameters) -> Parameters:
            texts = self.fill(strings, parameters)
            return self.add_values(parameters, {name: texts[entry.value] for name, entry in entries.items()})

        return each(add, sets) if entries else sets

    def add_values(self, parameters: Parameters, values: dict[str, str]) -> Parameters:
        if values and self.templating.is_go:
            return parameters.with_values({**parameters.values, "values": StringMap(values)})
        return parameters.with_values(parameters.values | {f"values.{name}": text for name, text in values.items()})
