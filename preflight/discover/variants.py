"""Which values files stand for environments, going by their names and by what they set."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from preflight.documents.nodes import Mapping
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.helm.values import read_values
from preflight.model.errors import PreflightError

_NAME = r"(\w[\w.-]{0,99}?)"
_HOLDER = r"(?:values|envs?|environments|clusters)"
_BESIDE_DEFAULTS = re.compile(rf"values[-._]{_NAME}\.ya?ml", re.ASCII)
_ELSEWHERE = re.compile(
    rf"{_NAME}[-._]values\.ya?ml|{_HOLDER}/(?:values[-._])?{_NAME}(?:[-._/]values)?\.ya?ml", re.ASCII
)
_NOT_DEPLOYED = re.compile(r"(?:^|[-._])(?:examples?|samples?|template|tmpl|tpl|schema|secrets?|enc|sops|ci|lint)$")
_SHARED = ("values", "common", "global", "globals", "shared", "default", "defaults", "base")
_SAMPLE_FOLDERS = frozenset(("ci", "tests", "testdata", "fixtures", "e2e", "example", "examples", "samples", "docs"))


class Variant(NamedTuple):
    environment: str
    value_files: tuple[str, ...]
    """Relative to the chart. Those that all environments share come first."""
    keys: frozenset[str]
    """The top-level keys of its own file."""


def is_sample(tree: Tree, path: str) -> bool:
    """Whether it lies where things are kept for show or for tests. The folder that the user named is never such."""
    below = path.removeprefix(f"{tree.scope}/") if tree.scope else path
    return not _SAMPLE_FOLDERS.isdisjoint(below.split("/")[:-1])


def environment_of(name: str) -> str | None:
    """`prod` for `values-prod.yaml`, `prod-values.yaml`, `envs/prod.yaml` and the like."""
    match = _BESIDE_DEFAULTS.fullmatch(name) or _ELSEWHERE.fullmatch(name)
    found = match[match.lastindex or 0] if match else ""
    return found if found and not _NOT_DEPLOYED.search(found) else None


def overrides_defaults(name: str) -> bool:
    return _BESIDE_DEFAULTS.fullmatch(name) is not None and environment_of(name) is not None


def values_in(tree: Tree, path: str) -> Mapping | None:
    try:
        values = read_values(tree.read(path), 3).values
    except PreflightError:
        return None
    return values


def variants(tree: Tree, folder: str, paths: Collection[str], words: Collection[str]) -> list[Variant]:
    """Of a chart with these files, whose templates hold these words."""
    shared, own = list[str](), dict[str, tuple[str, frozenset[str]]]()
    for environment, name, values in _values_files(tree, folder, paths, words):
        if environment in _SHARED and not (values and _names_itself(values, environment)):
            shared.append(name)
        else:
            own.setdefault(environment, (name, frozenset(values.entries if values else ())))
    return [Variant(environment, (*shared, name), keys) for environment, (name, keys) in own.items()]


def _values_files(
    tree: Tree, folder: str, paths: Collection[str], words: Collection[str]
) -> Iterator[tuple[str, str, Mapping | None]]:
    for name in (posixpath.relpath(path, folder or ".") for path in paths):
        if environment := environment_of(name):
            values = values_in(tree, joined(folder, name))
            # A chart that makes Applications often carries their values too.
            is_for_it = values is not None and any(key in words for key in values.entries)
            if is_for_it or (overrides_defaults(name) and not (values and values.entries)):
                yield environment, name, values


def _names_itself(values: Mapping, environment: str) -> bool:
    return any(values.string_at(key) == environment for key in values.entries)
