"""Workflow specs wherever they are written, and their templates."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from preflight.argocd.application import UNKNOWN
from preflight.documents.nodes import Mapping, Node
from preflight.model.keys import AppKey
from preflight.workflows.controllers import Controller, Site, text_of
from preflight.workflows.versions import Span, covering

INSTANCE_LABEL = "workflows.argoproj.io/controller-instanceid"
DEFAULTS = "workflowDefaults"
_POD_TYPES = ("container", "script", "containerSet", "resource", "data")
# Argo's own tags, and what Argo CD plugins, envsubst, Kustomize and Jinja fill in.
_PLACEHOLDERS = ("{{", "${", "$(", "<path:", "{%", UNKNOWN)


def has_placeholder(text: str) -> bool:
    return any(mark in text for mark in _PLACEHOLDERS)


class Template(NamedTuple):
    node: Node
    name: str

    @property
    def steps(self) -> list[Node]:
        """Its steps or its tasks."""
        groups = self.node.items_at("steps")
        return [step for group in groups for step in group.items_at()] + self.node.items_at("dag", "tasks")

    @property
    def pod_type(self) -> str | None:
        """The key that makes it a Pod, if one does."""
        return next((key for key in _POD_TYPES if isinstance(self.node.get(key), Mapping)), None)

    @property
    def side_containers(self) -> list[Node]:
        return [*self.node.items_at("initContainers"), *self.node.items_at("sidecars")]


@dataclass(eq=False)
class Spec:
    """An object of a Workflow kind, or a controller's `workflowDefaults`."""

    root: Node
    kind: str
    site: Site
    application: AppKey | None = None
    is_fragment: bool = False
    """Whether Kustomize or a Sensor may still add to it."""
    controllers: list[Controller] = field(default_factory=list)
    """Those that may run it."""

    @property
    def name(self) -> str:
        return self.root.string_at("metadata", "name") or self.root.string_at("metadata", "generateName")

    @property
    def title(self) -> str:
        return DEFAULTS if self.kind == DEFAULTS else f"{self.kind} {self.name}".strip()

    @property
    def path(self) -> tuple[str, ...]:
        return ("spec", "workflowSpec") if self.kind == "CronWorkflow" else ("spec",)

    @cached_property
    def node(self) -> Node:
        return self.root.get(*self.path) or Mapping(self.root.file, self.root.start, self.root.end, {})

    @property
    def is_submitted(self) -> bool:
        """Whether it runs by itself, as opposed to being referred to."""
        return self.kind in ("Workflow", "CronWorkflow")

    @property
    def instance_id(self) -> str:
        return text_of(self.root.get("metadata", "labels", INSTANCE_LABEL))

    @property
    def versions(self) -> Span:
        return covering(controller.versions for controller in self.controllers)

    @cached_property
    def named_templates(self) -> dict[str, Template]:
        return {node.string_at("name"): Template(node, node.string_at("name")) for node in self._listed}

    @cached_property
    def templates(self) -> list[Template]:
        """Inline ones too."""
        found = [Template(node, node.string_at("name")) for node in self._listed]
        for template in found:
            found += inline_templates(template)
        return found

    @property
    def templates_and_defaults(self) -> list[Template]:
        defaults = self.node.get("templateDefaults")
        return self.templates + ([Template(defaults, "templateDefaults")] if defaults else [])

    @property
    def _listed(self) -> list[Node]:
        return self.node.items_at("templates")


def inline_templates(template: Template) -> Iterator[Template]:
    for step in template.steps:
        if inline := step.get("inline"):
            yield Template(inline, f"{template.name[-200:]}/{step.string_at('name')}")


def names_in(items: list[Node]) -> set[str]:
    return {text_of(item.get("name")) for item in items}
