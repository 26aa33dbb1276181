"""What happened on the way to the Applications, for the rules to judge."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from preflight.argocd.api.schema import SchemaProblem
from preflight.argocd.applicationsets.parameters import Parameters
from preflight.argocd.applicationsets.repository import Repository
from preflight.documents.nodes import KeyPath, Node
from preflight.model.files import Location


class Filled(NamedTuple):
    """One string of the ApplicationSet with one set of parameters put in."""

    node: Node
    path: KeyPath
    """Within the Application; else it starts with `templatePatch`, `values` (a generator's) or `generator`."""
    parameters: Parameters
    text: str


class Duplicate(NamedTuple):
    name: Node
    first: Parameters
    second: Parameters


class Search(NamedTuple):
    """A selector, or an entry that is to be merged into another, and whether it ever matched."""

    node: Node
    matched: bool
    advice: str | None
    """Set if it looks like a mistake that it did not."""


class GitSearch(NamedTuple):
    item: Node
    """An entry of `directories` or `files`."""
    repository: Repository
    is_for_files: bool
    matches: list[str]


@dataclass
class Observations:
    """Searches are kept by position, which a node keeps when a matrix fills it in."""

    inputs: set[str] = field(default_factory=set)
    parameters: list[Parameters] = field(default_factory=list)
    """One set for each Application."""
    filled: list[Filled] = field(default_factory=list)
    duplicates: list[Duplicate] = field(default_factory=list)
    selectors: dict[int, Search] = field(default_factory=dict)
    overrides: dict[int, Search] = field(default_factory=dict)
    git_searches: dict[int, dict[str, GitSearch]] = field(default_factory=dict)
    empty_generators: list[Node] = field(default_factory=list)
    """Top-level generators that give no Application."""
    ignored: dict[tuple[int, str], tuple[Location, str, str]] = field(default_factory=dict)
    """Valid fields that the controller passes over, each with its place, its name and the reason."""
    replaced_lists: dict[KeyPath, list[tuple[Node, Node]]] = field(default_factory=dict)
    """For each Application that loses a list of the template to the patch, the two keys."""
    emptied: dict[KeyPath, tuple[Node, Node]] = field(default_factory=dict)
    """Keys of the template that a key of the patch deletes by having nothing under it."""
    unknown_fields: dict[KeyPath, SchemaProblem] = field(default_factory=dict)
    """Those in the patch and in nested generators, which the API server does not look into."""

    def ignore(self, key: Node | None, reason: str) -> None:
        if key:
            location = key.location()
            self.ignored[location.line, key.string_at()] = location, key.string_at(), reason
