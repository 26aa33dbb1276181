"""What the tracers of all source types share: trial renders, and the search among clues by them."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from preflight.analysis.subject import Subject
from preflight.analysis.tracing.clues import Clue
from preflight.analysis.tracing.field import Body, Effect, Field
from preflight.documents import nodes
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import KeyPath, Node, Scalar, node_from
from preflight.documents.stream import readable_documents
from preflight.model.files import Location
from preflight.snapshot.applications import RenderedSource

Touched = Callable[[Location], bool]

_MOST_CLUES = 32
_MOST_TRIALS = 8
_REMEMBERED_TRIALS = 24


class Lead(NamedTuple):
    location: Location
    """Its label says what it has to do with the field."""
    setting: str = ""
    declared_at: KeyPath | None = None
    """Its path in the Application, which something else may have made in turn."""
    is_key: bool = False
    feeds: bool = True
    """False for a line that only explains, such as a default that is overridden."""


def nearest_key(root: Node, path: KeyPath) -> Node:
    """The last key or item on the path that is there. The path may go on inside a string that holds YAML."""
    node = key = root
    for step in path:
        if isinstance(node, Scalar):
            node = next(iter(readable_documents(embedded_file(node))), node)
        if not (child := node.get(step)):
            break
        node, key = child, node.key_at(step) or child
    return key


class SourceTracer:
    """As it stands, the tracer of plain manifests. The first of the leads is the best, and is the user's own."""

    def __init__(self, rendered: Subject, source: RenderedSource) -> None:
        self.rendered, self.source = rendered, source
        self._trial = lru_cache(_REMEMBERED_TRIALS)(self.render_with)

    @cached_property
    def bodies(self) -> list[Body]:
        return [resource.body for resource in self.source.resources]

    def leads(self, field: Field) -> list[Lead]:
        written = Lead(self.printed(field).location("written here"))
        return [written] if self.source.is_local else [self.source_lead(), written]

    def touched_lead(self, field: Field, touched: Touched) -> Lead | None:
        """A touched line that has an effect on the field, whether or not it looks like it."""
        return None

    def render_with(self, clues: frozenset[Clue]) -> list[Body] | None:
        return None

    def printed(self, field: Field) -> Node:
        """The key, or the item, in the tool's output."""
        return nearest_key(self.rendered.node_of(self.source.resources[field.position]), field.path or ("kind",))

    @cached_property
    def source_path(self) -> KeyPath:
        """Where the source is in the Application."""
        if self.rendered.application.has_multiple_sources:
            return "spec", "sources", self._position
        is_hydrated = self.rendered.application.node.get("spec", "sourceHydrator", "drySource")
        return ("spec", "sourceHydrator", "drySource") if is_hydrated else ("spec", "source")

    def source_lead(self) -> Lead:
        written = self.source.written
        name = next((name for name in ("chart", "path") if written.get(name)), "repoURL")
        at = (written.get(name) or written).location("rendered for this source")
        return Lead(at, declared_at=(*self.source_path, name))

    def declared_lead(self, clue: Clue, path: KeyPath, label: str, setting: str = "") -> Lead:
        """For a clue at `path` in the source's options, which an .argocd-source.yaml may have replaced."""
        at = clue.location(label)
        is_overridden = any(at.path == override.file.path for override in self.source.overrides)
        return Lead(at, setting, None if is_overridden else (*self.source_path, *path), clue.is_key)

    def render(self, spec: Body, edits: Mapping[str, bytes], fields: Body | None = None) -> list[Body] | None:
        """The source's objects if it were `spec`. `fields` replaces the rest of the Application."""
        application = self.rendered.application
        fields = fields or application.node.plain()
        holder: Any = fields
        for step in self.source_path[:-1]:
            holder = holder[step]
        holder[self.source_path[-1]] = spec
        node = node_from(fields, application.node)
        assert isinstance(node, nodes.Mapping)
        # `spec` has what the overrides say already.
        emptied = {override.file.path: b"{}" for override in self.source.overrides}
        trial = self.rendered.trial(dataclasses.replace(application, node=node), {**edits, **emptied})
        source = trial.sources[self._position] if trial.sources else None
        if not source or source.failure or source.gap:
            return None
        return [resource.body for resource in source.resources]

    def effect(self, field: Field, clues: Iterable[Clue]) -> Effect:
        # A render with no change shows a field that is random, or that the form of the trials alters.
        control = self._trial(frozenset())
        if control is None or field.effect(control) is not Effect.SAME:
            return Effect.UNKNOWN
        bodies = self._trial(frozenset(clues))
        return Effect.UNKNOWN if bodies is None else field.effect(bodies)

    def feeding(self, field: Field, clues: Sequence[Clue], is_likely: Callable[[Clue], bool]) -> list[Clue]:
        """The clues whose change changes the field. The first is tried alone, since it is mostly the one."""
        found, undecided = self._search(field, [clues[:1], clues[1:_MOST_CLUES]], {Effect.CHANGED})
        return found or [clue for clue in undecided if is_likely(clue)][:1]

    def first_with(self, field: Field, clues: Sequence[Clue], *effects: Effect) -> Clue | None:
        found, _ = self._search(field, [[clue._replace(is_whole=True) for clue in clues]], set(effects))
        return found[0] if found else None

    def _search(self, field: Field, groups: list[Sequence[Clue]], wanted: set[Effect]) -> tuple[list[Clue], list[Clue]]:
        """Halves each group that has an effect. Gives the clues that have a wanted one, and those not ruled out."""
        found: list[Clue] = []
        undecided: list[Clue] = []
        groups = [group for group in groups if group]
        for _ in range(_MOST_TRIALS):
            if not groups:
                break
            group = groups.pop(0)
            effect = self.effect(field, group)
            if effect is Effect.SAME:
                continue
            if len(group) > 1:
                groups[:0] = [group[: len(group) // 2], group[len(group) // 2 :]]
            elif effect is Effect.UNKNOWN:
                undecided += group
            elif effect in wanted:
                if group[0].is_whole:
                    return [*group, *found], []
                found += group
        return found, [*undecided, *(clue for group in groups for clue in group)]

    @cached_property
    def _position(self) -> int:
        return next(at for at, other in enumerate(self.rendered.sources) if other is self.source)
