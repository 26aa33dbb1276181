"""An object of a Workflow kind that cannot be read, or that has nothing to run."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePosixPath

from preflight.analysis.workflow_wording import short
from preflight.documents.nodes import Mapping, Node, dotted, is_null
from preflight.model.findings import Finding, Severity
from preflight.workflows.controllers import text_of
from preflight.workflows.inventory import Inventory
from preflight.workflows.kustomizations import Kustomizations
from preflight.workflows.shapes import Visit, visit
from preflight.workflows.specs import Spec, has_placeholder
from preflight.workflows.written import ARGO_TAG_START

_SHAPES = {"CronWorkflow": "CronWorkflowSpec", "WorkflowEventBinding": "WorkflowEventBindingSpec"}
_MAY_CHANGE = "it is an error unless a patch or a Sensor's parameter replaces this value"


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
    kustomizations = Kustomizations(inventory.neighbours, ())
    for spec in inventory.objects:
        parts = [part for part in _parts(spec) if part.node not in durations and not _is_filled_in(part.node)]
        undecodable = [*_wrong_shapes(spec, parts), *_wrong_types(spec, parts, kustomizations)]
        yield from undecodable or (_malformed(spec, at, problem) for at, problem in _missing_parts(spec))
        yield from () if undecodable or spec.is_fragment else _misplaced_timeouts(spec)


def _malformed(spec: Spec, at: Node, problem: str) -> Finding:
    message = f"{short(spec.title)} is malformed: {problem}"
    return Finding(Severity.ERROR, at.location(), message, app=spec.application, subject=message)


def _parts(spec: Spec) -> Iterator[Visit]:
    for key, shape in (("metadata", "k8s.ObjectMeta"), ("spec", _SHAPES.get(spec.kind, "WorkflowSpec"))):
        for part in visit(node, shape) if (node := spec.root.get(key)) else ():
            yield part._replace(path=(key, *part.path))


def _wrong_shapes(spec: Spec, parts: list[Visit]) -> Iterator[Finding]:
    for part in parts:
        if part.expected:
            at = spec.root.key_at(*part.path) or part.node
            yield _malformed(spec, at, f"{short(dotted(part.path))} must be {part.expected}")


def _wrong_types(spec: Spec, parts: list[Visit], kustomizations: Kustomizations) -> Iterator[Finding]:
    for part in parts:
        if not (wrong := part.wrong_type) or _has_foreign_tag(text_of(part.node)):
            continue
        if spec.application is None and _kustomize_quotes(part) and _is_resource(spec, kustomizations):
            continue
        at = spec.root.key_at(*part.path) or part.node
        finding = _malformed(spec, at, f"{short(dotted(part.path))} {wrong.problem}")._replace(fix=wrong.fix)
        if "{{" in text_of(part.node):
            finding = finding._replace(fix="write the value out: the object is decoded before any tag is filled in")
        yield finding._replace(severity=Severity.WARNING, notes=(_MAY_CHANGE,)) if spec.is_fragment else finding


def _kustomize_quotes(part: Visit) -> bool:
    """It reads YAML 1.2, in which these words are strings, and it makes a string of each annotation."""
    is_word = text_of(part.node).lower() in ("y", "n", "yes", "no", "on", "off")
    return part.shape == "string" and (is_word or part.path[:2] == ("metadata", "annotations"))


def _is_resource(spec: Spec, kustomizations: Kustomizations) -> bool:
    path = PurePosixPath(spec.root.file.path)
    return any(str(path) in kustomizations.inputs(str(folder)) for folder in path.parents)


def _has_foreign_tag(text: str) -> bool:
    return any(not ARGO_TAG_START.match(tag.lstrip()) for tag in text.split("{{")[1:])


def _is_filled_in(node: Node) -> bool:
    """By a tool that runs before Argo sees it. Argo's own tags only ever stand in strings."""
    return has_placeholder(text_of(node).replace("{{", ""))


def _misplaced_timeouts(spec: Spec) -> Iterator[Finding]:
    """The controller validates all of a Workflow, but through `templateRef` only the templates that are called."""
    entrypoint = spec.node.string_at("entrypoint")
    called = {entrypoint, *(step.string_at("template") for one in spec.templates for step in one.steps)}
    for template in spec.templates:
        kind = next((key for key in ("steps", "dag", "suspend") if not is_null(template.node.get(key))), None)
        timeout = template.node.string_at("timeout")
        if kind and timeout and not has_placeholder(timeout) and not template.pod_type:
            at = template.node.key_at("timeout") or template.node
            finding = _malformed(spec, at, f"the {kind} template {short(template.name)} cannot have a timeout")
            yield finding._replace(
                severity=Severity.ERROR if spec.is_submitted or template.name in called else Severity.WARNING,
                fix="move it to the templates that run Pods, or set activeDeadlineSeconds in the spec",
            )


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
