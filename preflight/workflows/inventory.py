"""All that a repository says about Argo Workflows. The rules read this."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Node
from preflight.workflows.controllers import Controller, Site, are_different_clusters, nearest, text_of
from preflight.workflows.duration_fields import Use, uses_in_config, uses_in_spec
from preflight.workflows.expression_sites import expressions_in
from preflight.workflows.neighbours import Neighbours
from preflight.workflows.rewrites import Fault, faults_in
from preflight.workflows.specs import DEFAULTS, Spec, has_placeholder
from preflight.workflows.versions import Span


@dataclass
class Inventory:
    objects: list[Spec]
    controllers: list[Controller]
    assumed_versions: Span
    """For objects whose controller is out of sight."""
    neighbours: Neighbours
    has_applications: bool
    unreadable: list[DecodeError] = field(default_factory=list)
    """Why documents of a Workflow kind do not parse."""

    def __post_init__(self) -> None:
        unseen = Controller(Site(()), versions=self.assumed_versions)
        for spec in self.objects:
            spec.controllers = self._controllers_of(spec) or [unseen]

    @cached_property
    def specs(self) -> list[Spec]:
        """The objects, and each controller's `workflowDefaults`."""
        written = ((one, one.setting(DEFAULTS)) for one in self.controllers)
        defaults = (Spec(node, DEFAULTS, one.site, one.application, controllers=[one]) for one, node in written if node)
        return [*self.objects, *defaults]

    @cached_property
    def expression_faults(self) -> list[Fault]:
        return faults_in(expression for spec in self.specs for expression in expressions_in(spec))

    @cached_property
    def durations(self) -> list[Use]:
        in_specs = (use for spec in self.specs for use in uses_in_spec(spec))
        return [*in_specs, *(use for controller in self.controllers for use in uses_in_config(controller))]

    @cached_property
    def libraries(self) -> set[Spec]:
        """The templates that are called with `templateRef`, and that nothing in sight runs as a whole."""
        steps = ((step, spec) for spec in self.objects for template in spec.templates for step in template.steps)
        called = {one for step, spec in steps for one in self.referred_to(step.get("templateRef"), spec)}
        wholes = (self.referred_to(spec.node.get("workflowTemplateRef"), spec) for spec in self.objects)
        bound = (self.referred_to(spec.node.get("submit", "workflowTemplateRef"), spec) for spec in self.objects)
        return called.difference(*wholes, *bound)

    def referred_to(self, reference: Node | None, caller: Spec) -> list[Spec]:
        """What a `templateRef` or `workflowTemplateRef` may mean."""
        if reference is None:
            return []
        kind = "ClusterWorkflowTemplate" if reference.is_true("clusterScope") else "WorkflowTemplate"
        return nearest(caller.site, self._by_name.get((kind, reference.string_at("name")), []))

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Spec]]:
        index: dict[tuple[str, str], list[Spec]] = {}
        for spec in self.objects:
            index.setdefault((spec.kind, spec.name), []).append(spec)
        return index

    def _controllers_of(self, spec: Spec) -> list[Controller]:
        watching = list(self.watching(spec))
        if spec.instance_id or spec.is_submitted:
            watching = [one for one in watching if may_match(one, spec)] or watching
        return nearest(spec.site, watching)

    def watching(self, spec: Spec) -> Iterator[Controller]:
        """The controllers that are not bound to another namespace or cluster."""
        namespace = "" if spec.kind == "ClusterWorkflowTemplate" else spec.site.namespace
        for one in self.controllers:
            is_bound = namespace and (one.only_namespace or text_of(one.setting("namespace"))) not in ("", namespace)
            if not is_bound and not are_different_clusters(one.site.cluster, spec.site.cluster):
                yield one


def may_match(controller: Controller, spec: Spec) -> bool:
    """Whether the instance IDs agree, or one of them is not known."""
    if controller.config is None or has_placeholder(spec.instance_id):
        return True
    if controller.instance_id_unknown or has_placeholder(controller.instance_id):
        return bool(spec.instance_id)
    return controller.instance_id == spec.instance_id
