"""An object of a Workflow kind that cannot be read, or that has nothing to run."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.documents.nodes import Mapping, Node, dotted, is_null
from preflight.model.findings import Finding, Severity
from preflight.rules.workflows.wording import short
from preflight.workflows.controllers import text_of
from preflight.workflows.inventory import Inventory
from preflight.workflows.shapes import visit
from preflight.workflows.specs import Spec, has_placeholder

_SHAPES = {"CronWorkflow": "CronWorkflowSpec", "WorkflowEventBinding": "WorkflowEventBindingSpec"}


def check(inventory: Inventory) -> Iterator[Finding]:
    for error in inventory.unreadable:
        has_tag = "{{" in error.location.text
        yield Finding(
            Severity.ERROR,
            error.location,
            "This Workflow is not valid YAML, so nothing else in it was checked",
            tool="Kubernetes",
            tool_error=str(error),
            fix="put quotes around a value that starts with {{" if has_tag else None,
            subject="yaml",
        )
    durations = {use.value for use in inventory.durations}
    for spec in inventory.objects:
        for at, problem in list(_wrong_shapes(spec, durations)) or _missing_parts(spec):
            message = f"{short(spec.title)} is malformed: {problem}"
            yield Finding(Severity.ERROR, at.location(), message, application=spec.application, subject=message)


def _wrong_shapes(spec: Spec, durations: set[Node]) -> Iterator[tuple[Node, str]]:
    for key, shape in (("metadata", "k8s.ObjectMeta"), ("spec", _SHAPES.get(spec.kind, "WorkflowSpec"))):
        for current in visit(node, shape) if (node := spec.root.get(key)) else ():
            if current.expected and current.node not in durations and not _is_filled_in(current.node):
                path = (key, *current.path)
                yield spec.root.key_at(*path) or current.node, f"{short(dotted(path))} must be {current.expected}"


def _is_filled_in(node: Node) -> bool:
    """By a tool that runs before Argo sees it. Argo's own tags only ever stand in strings."""
    return has_placeholder(text_of(node).replace("{{", ""))


def _missing_parts(spec: Spec) -> Iterator[tuple[Node, str]]:
    if spec.is_fragment:
        return
    if is_null(spec.root.get(*spec.path)):
        yield spec.root.key_at("kind") or spec.root, f"it has no {dotted(spec.path)}"
        return
    defaults = [one.setting("workflowDefaults", "spec", "templates") for one in spec.controllers]
    if spec.node.get("workflowTemplateRef") or any(defaults) or not isinstance(spec.node, Mapping):
        return
    if spec.is_submitted and not spec.templates:
        yield spec.root.key_at(*spec.path) or spec.root, "it has neither templates nor a workflowTemplateRef"
        return
    for template in spec.node.items_at("templates"):
        if not text_of(template.get("name")):
            yield template, "a template has no name"
    if not any(map(has_placeholder, spec.named_templates)):
        steps = (step for template in spec.templates for step in template.steps if not step.get("templateRef"))
        # A template that is only used through templateRef works whatever its entrypoint says.
        entrypoint = spec.node.get("entrypoint") if spec.is_submitted else None
        for call in filter(None, (entrypoint, *(step.get("template") for step in steps))):
            if (name := call.string_at()) and name not in spec.named_templates and not has_placeholder(name):
                yield call, f"it has no template named {short(name)}"
