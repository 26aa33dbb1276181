"""Where a spec holds expr expressions, and which names are declared around them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from preflight.documents.nodes import KeyPath, Node, Scalar
from preflight.workflows.expressions import Reader, Reference, tags
from preflight.workflows.placing import is_flow
from preflight.workflows.specs import Spec, Template, names_in
from preflight.workflows.versions import behaviours

_ROOTS = frozenset(
    {"steps", "tasks", "inputs", "outputs", "workflow", "item"}
    | {"lastRetry", "resourcesDuration", "pod", "node", "cronworkflow"}
)
_EVENT_ROOTS = frozenset({"payload", "metadata"})
_HTTP_ROOTS = frozenset({"request", "response"})
_LOOP_KEYS = ("withItems", "withParam", "withSequence")
# The ends of the paths at which a whole string is an expression. None stands for any key or index.
_BARE_FIELDS: dict[tuple[str | None, ...], frozenset[str]] = {
    ("valueFrom", "expression"): _ROOTS,
    ("artifacts", None, "fromExpression"): _ROOTS,
    ("hooks", None, "expression"): _ROOTS,
    ("retryStrategy", "expression"): _ROOTS,
    ("labelsFrom", None, "expression"): _ROOTS,
    ("transformation", None, "expression"): _ROOTS,
    ("stopStrategy", "expression"): _ROOTS,
    ("http", "successCondition"): _HTTP_ROOTS,
    ("event", "selector"): _EVENT_ROOTS,
    ("valueFrom", "event"): _EVENT_ROOTS,
    ("submit", "metadata", None): _EVENT_ROOTS,
    ("submit", "metadata", None, None): _EVENT_ROOTS,
}
_BARE_KEYS = {ending[-1] for ending in _BARE_FIELDS}


@dataclass(eq=False)
class Scope:
    spec: Spec
    template: Template | None = None
    _declared: dict[tuple[tuple[str | None, ...], Node | None], set[str]] = field(default_factory=dict)

    @cached_property
    def steps(self) -> dict[str, Node]:
        return {step.string_at("name"): step for step in self.template.steps} if self.template else {}

    def is_loop(self, name: str | None) -> bool:
        step = self.steps.get(name or "")
        return step is not None and any(step.get(key) for key in _LOOP_KEYS)

    def sees_all_below(self, path: tuple[str | None, ...]) -> bool:
        """Whether a name that `declared` lacks does not exist."""
        own = (("steps",), ("tasks",), ("inputs", "parameters"), ("inputs", "artifacts"))
        return path in own and self.template is not None and self.template.name != "templateDefaults"

    def declared(self, path: tuple[str | None, ...], step: Node | None) -> set[str]:
        key = (path, step if path == ("item",) else None)
        if key not in self._declared:
            self._declared[key] = self._names_below(path, step)
        return self._declared[key]

    def _names_below(self, path: tuple[str | None, ...], step: Node | None) -> set[str]:
        match path:
            case ("steps" | "tasks",):
                return set(self.steps)
            case ("steps" | "tasks", str(name), "outputs", str(group)) if name in self.steps:
                called = self.spec.named_templates.get(self.steps[name].string_at("template"))
                template = called.node if called else self.steps[name].get("inline")
                return names_in(template.items_at("outputs", group)) if template else set()
            case ("inputs" | "outputs" as side, str(group)) if self.template:
                return names_in(self.template.node.items_at(side, group))
            case ("workflow", "parameters"):
                return names_in(self.spec.node.items_at("arguments", "parameters"))
            case ("workflow", "labels" | "annotations" as group):
                return set(self.spec.root.entries_at("metadata", group))
            case ("workflow", "outputs", str(group)):
                outputs = (item for one in self.spec.templates for item in one.node.items_at("outputs", group))
                return {item.string_at("globalName") for item in outputs}
            case ("item",) if step:
                return {key for item in step.items_at("withItems") for key in item.entries_at()}
        return set()


@dataclass(eq=False)
class Expression:
    """`scalar.text[start:end]`."""

    scalar: Scalar
    start: int
    end: int
    roots: frozenset[str]
    scope: Scope
    path: KeyPath
    step: Node | None
    is_tag: bool

    @cached_property
    def text(self) -> str:
        return self.scalar.text[self.start : self.end]

    @property
    def is_in_flow(self) -> bool:
        return is_flow(self.scope.spec.root.get("spec", *self.path[:-1]))

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.text, self.roots, lambda path: self.scope.declared(path, self.step))

    @cached_property
    def references(self) -> list[Reference]:
        return list(self.reader.references())

    @property
    def owner(self) -> str:
        template = self.scope.template
        return self.scope.spec.title + (f"/{template.name}" if template else "")

    @property
    def failure_is_reported(self) -> bool:
        """Whether every release raises an error when it fails, instead of leaving the tag as it is."""
        in_loop = self.step is not None and any(self.step.get(key) for key in _LOOP_KEYS)
        return not self.is_tag or in_loop or self.path[-1] == "when" or "metrics" in self.path


def expressions_in(spec: Spec) -> Iterator[Expression]:
    body = spec.root.get("spec")
    if body is None:
        return
    has_tags = any(one.expression_tags and behaviours(one.versions)[-1].has_expression_tags for one in spec.controllers)
    scopes = {template.node: Scope(spec, template) for template in spec.templates_and_defaults}
    steps = {step for template in spec.templates for step in template.steps}
    # What encloses the node at each depth of the walk.
    around: list[tuple[Scope, Node | None]] = [(Scope(spec), None)]
    for path, node in body.walk():
        scope, step = around[len(path)]
        if not isinstance(node, Scalar):
            inner = (scopes[node], step) if node in scopes else (scope, node if node in steps else step)
            around[len(path) + 1 :] = [inner]
        elif isinstance(node.value, str) and path:
            for start, end in _expression_tags(node.text) if has_tags else ():
                yield Expression(node, start, end, _ROOTS, scope, path, step, is_tag=True)
            if roots := _bare_roots(path):
                yield Expression(node, 0, len(node.text), roots, scope, path, step, is_tag=False)


def _expression_tags(text: str) -> Iterator[tuple[int, int]]:
    for start, end in tags(text):
        # In the chart's `extraObjects` a tag is wrapped in Helm's escape, which opens it twice.
        is_escaped = text[start:end].lstrip("- ").startswith(("`", '"'))
        opening = text.find("{{=", start - 2, end if is_escaped else start + 1)
        if opening >= 0:
            yield opening + 3, end


def _bare_roots(path: KeyPath) -> frozenset[str] | None:
    if (path[-1] not in _BARE_KEYS and path[0] != "submit") or "withItems" in path or "plugin" in path:
        return None
    for ending, roots in _BARE_FIELDS.items():
        tail = path[-len(ending) :]
        if len(tail) == len(ending) and all(want in (None, step) for want, step in zip(ending, tail, strict=True)):
            return roots
    return None
