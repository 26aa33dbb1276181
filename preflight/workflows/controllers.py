"""A workflow controller as the repository describes it, and which controllers may run an object."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple, Protocol, TypeVar

from preflight.documents.nodes import Node, Scalar
from preflight.model.files import Location
from preflight.model.keys import AppKey
from preflight.workflows.graft import graft, likeness
from preflight.workflows.versions import UNKNOWN_VERSION, Span

T = TypeVar("T")
_NAMESPACE = re.compile(r"[a-z0-9-]+")
_WORD = re.compile(r"[^\W_]+")


class Site(NamedTuple):
    """Where something is written and where it is deployed, by which environments are told apart."""

    paths: tuple[str, ...]
    cluster: str = ""
    namespace: str = ""
    root: str = ""
    """The file of the root Application above it."""

    def holding(self, node: Node) -> Site:
        """The site of an object that is deployed from here."""
        namespace = node.string_at("metadata", "namespace")
        namespace = namespace if _NAMESPACE.fullmatch(namespace) else self.namespace
        return self._replace(paths=(*self.paths, node.file.path), namespace=namespace)


class LoadError(NamedTuple):
    location: Location
    reason: str


@dataclass(eq=False)
class Controller:
    site: Site
    config: Node | None = None
    """What the controller reads from its ConfigMap, placed where the user wrote it. None if that is out of sight."""
    versions: Span = UNKNOWN_VERSION
    version_at: Location | None = None
    is_whole: bool = False
    """Whether all its settings are in sight, so that a missing one is truly unset."""
    instance_id_unknown: bool = False
    expression_tags: bool = True
    only_namespace: str = ""
    load_errors: list[LoadError] = field(default_factory=list)
    templated_values: list[Node] = field(default_factory=list)
    """The values that the chart passes through Helm's `tpl`."""
    dropped_values: list[tuple[str, Node]] = field(default_factory=list)
    """The keys of the values that the chart leaves out of the config, with their paths."""
    application: AppKey | None = None

    def setting(self, *path: str) -> Node | None:
        return go_get(self.config, *path)

    def trace_to(self, models: Sequence[Controller], *, is_certain: bool) -> None:
        """Place the rendered settings in the values that they came from. `is_certain` if the chart is upstream's."""
        configs = {one: one.config for one in models if one.config}
        if not (config := self.config) or not configs:
            return
        model = max(configs, key=lambda one: likeness(config, configs[one]))
        self.config, self.site = graft(config, model.config), model.site
        if is_certain:
            if self.versions in (model.versions, UNKNOWN_VERSION):
                self.versions, self.version_at = model.versions, model.version_at
            self.dropped_values = [one for one in model.dropped_values if not config.get(*one[0].split(".")[-2:])]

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
    found = [one for one in candidates if not are_different_clusters(site.cluster, one.site.cluster)]
    found = _best(found, lambda one: bool(site.cluster) and one.site.cluster == site.cluster)
    found = _best(found, lambda one: bool(site.root) and one.site.root == site.root)
    found = _best(found, lambda one: _shared_folders(site, one.site))
    words = _words(site)
    found = _best(found, lambda one: len(words & _words(one.site)))
    return _best(found, lambda one: bool(site.namespace) and one.site.namespace == site.namespace)


def are_different_clusters(one: str, other: str) -> bool:
    # A cluster's name and a URL may well mean the same cluster.
    return bool(one and other) and one != other and ("://" in one) == ("://" in other)


def _best(candidates: list[T], score: Callable[[T], int]) -> list[T]:
    if len(candidates) < 2:
        return candidates
    scores = [score(one) for one in candidates]
    top = max(scores)
    return [one for one, value in zip(candidates, scores, strict=True) if value == top]


def _shared_folders(one: Site, other: Site) -> int:
    pairs = (map(str.__eq__, a.split("/")[:-1], b.split("/")[:-1]) for a in one.paths for b in other.paths)
    return max((sum(takewhile(bool, same)) for same in pairs), default=0)


def _words(site: Site) -> set[str]:
    """Words such as `prod`, less those that say nothing about an environment."""
    words = {word for path in site.paths for word in _WORD.findall(path.lower())}
    return words - {"yaml", "yml", "json", "argo", "workflow", "workflows", "values", "templates", "controller"}
