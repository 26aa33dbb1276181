"""A workflow controller as the repository describes it, and which controllers may run an object."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import NamedTuple, Protocol, TypeVar

from preflight.documents.nodes import Mapping, Node, Scalar
from preflight.model.files import Location
from preflight.workflows.versions import UNKNOWN_VERSION, Span

T = TypeVar("T")
_WORD = re.compile(r"[^\W_]+")


class Site(NamedTuple):
    """Where something is written and where it is deployed, by which environments are told apart."""

    paths: tuple[str, ...]
    cluster: str = ""
    namespace: str = ""
    root: str = ""
    """The file of the root Application above it."""


class LoadError(NamedTuple):
    location: Location
    reason: str


@dataclass(eq=False)
class Controller:
    site: Site
    config: Mapping | None = None
    """What the controller reads from its ConfigMap, placed where the user wrote it. None if that is out of sight."""
    versions: Span = UNKNOWN_VERSION
    version_at: Location | None = None
    is_whole: bool = False
    """Whether all its settings are in sight, so that a missing one is truly unset."""
    is_modelled: bool = False
    """Whether `config` was worked out from the chart's values, with no render."""
    instance_id_unknown: bool = False
    expression_tags: bool = True
    only_namespace: str = ""
    load_errors: list[LoadError] = field(default_factory=list)
    templated_values: list[Node] = field(default_factory=list)
    """The values that the chart passes through Helm's `tpl`."""

    def setting(self, *path: str) -> Node | None:
        return go_get(self.config, *path)

    @property
    def instance_id(self) -> str:
        return text_of(self.setting("instanceID"))


def go_get(node: Node | None, *path: str) -> Node | None:
    """`Node.get` as Go's JSON decoder does it, regardless of case."""
    for step in path:
        if node is None:
            break
        matches = (child for name, child in node.children() if str(name).lower() == step.lower())
        node = node.get(step) or next(matches, None)
    return node


def text_of(node: Node | None) -> str:
    """A scalar as it was typed, whatever its type; "" for null and for anything else."""
    if not isinstance(node, Scalar) or node.value is None:
        return ""
    return node.value if isinstance(node.value, str) else node.text or str(node.value).lower()


def turns_tags_off(env: Iterable[Node]) -> bool:
    return any(e.string_at("name") == "EXPRESSION_TEMPLATES" and text_of(e.get("value")) == "false" for e in env)


class _Sited(Protocol):
    @property
    def site(self) -> Site: ...


S = TypeVar("S", bound=_Sited)


def nearest(site: Site, candidates: Sequence[S]) -> list[S]:
    """Those that most likely belong to the same environment as `site`: several if nothing tells them apart."""
    found = [one for one in candidates if not _are_different_clusters(site.cluster, one.site.cluster)]
    found = _best(found, lambda one: bool(site.cluster) and one.site.cluster == site.cluster)
    found = _best(found, lambda one: bool(site.root) and one.site.root == site.root)
    found = _best(found, lambda one: _shared_folders(site, one.site))
    words = _words(site)
    found = _best(found, lambda one: len(words & _words(one.site)))
    return _best(found, lambda one: bool(site.namespace) and one.site.namespace == site.namespace)


def _are_different_clusters(one: str, other: str) -> bool:
    # A cluster's name and a URL may well mean the same cluster.
    return bool(one and other) and one != other and ("://" in one) == ("://" in other)


def _best(candidates: list[T], score: Callable[[T], int]) -> list[T]:
    if len(candidates) < 2:
        return candidates
    scores = [score(one) for one in candidates]
    top = max(scores)
    return [one for one, value in zip(candidates, scores, strict=True) if value == top]


def _shared_folders(one: Site, other: Site) -> int:
    pairs = ([a.split("/")[:-1], b.split("/")[:-1]] for a in one.paths for b in other.paths)
    return max((len(commonprefix(pair)) for pair in pairs), default=0)


def _words(site: Site) -> set[str]:
    """Words such as `prod`, less those that say nothing about an environment."""
    words = {word for path in site.paths for word in _WORD.findall(path.lower())}
    return words - {"yaml", "yml", "json", "argo", "workflow", "workflows", "values", "templates", "controller"}
