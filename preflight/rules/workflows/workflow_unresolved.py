"""A parameter that a Workflow needs and does not get, or a tag that names nothing."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from preflight.analysis.workflow_validation import Refusal, instead_of, rated_templates, whole_specs
from preflight.analysis.workflow_wording import short
from preflight.documents.nodes import Scalar, is_null
from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.workflows.calls import callees, run_of
from preflight.workflows.controllers import go_get, text_of
from preflight.workflows.dags import Dag
from preflight.workflows.inventory import Inventory
from preflight.workflows.placing import locate
from preflight.workflows.specs import Spec, Template, has_placeholder, names_in

_TAG = re.compile(r"\{\{ *((?:inputs|workflow|steps|tasks)(?:\.[\w-]+)+) *\}\}")


def check(inventory: Inventory) -> Iterator[Finding]:
    for spec, template, severity in rated_templates(inventory):
        refusals = [*_unknown_names(spec, template, inventory), *_missing_inputs(spec, template, inventory)]
        yield from (refusal.finding(spec, severity) for refusal in refusals)
    for spec in whole_specs(inventory):
        # `argo submit` can add parameters to a Workflow that no Application applies.
        if spec.kind == "CronWorkflow" or (spec.kind == "Workflow" and spec.application):
            yield from _missing_arguments(spec, inventory)


def _tags(template: Template) -> Iterator[tuple[list[str], Location]]:
    """The tags that the controller looks up. An inline template has its own scope."""
    steps = template.steps
    own = [value for key, value in template.node.children() if key == "outputs" or not (steps or key == "inputs")]
    parts = [*own, *(value for step in steps for key, value in step.children() if key != "inline")]
    for node in (node for part in parts for _, node in part.walk()):
        if isinstance(node, Scalar) and "{{" in node.text:
            yield from ((tag[1].split("."), locate(node, *tag.span())) for tag in _TAG.finditer(node.text))


def _unknown_names(spec: Spec, template: Template, inventory: Inventory) -> Iterator[Refusal]:
    steps, dag = {text_of(step.get("name")): step for step in template.steps}, Dag(template.node)
    for path, at in _tags(template):
        tag = "{{" + short(".".join(path)) + "}}"
        if path[:2] == ["inputs", "parameters"] and len(path) == 3:
            declared = names_in(template.node.items_at("inputs", "parameters"))
            if _lacks(declared, path[2]):
                fix = instead_of(path[2], declared, f"declare {path[2]} under the template's inputs.parameters")
                yield Refusal(at, f"{tag} is no input of the template {short(template.name)}", fix)
        elif path[0] in ("steps", "tasks") and len(path) > 2 and not path[1].startswith("name"):
            word = "tasks" if dag.tasks else "steps"
            if path[0] != word or _lacks(steps, path[1]):
                fix = instead_of(path[1], steps, "hand the value in as an input, from the template that has that step")
                fix = f"write {word} for {path[0]}" if path[1] in steps else fix
                yield Refusal(at, f"{tag} names none of the {word} of the template {short(template.name)}", fix)
            elif path[2:4] == ["outputs", "parameters"] and len(path) == 5 and path[1] in steps:
                called = callees(steps[path[1]], spec, inventory)
                given = {name for _, one in called for name in names_in(one.node.items_at("outputs", "parameters"))}
                if called and not any(home.is_fragment for home, _ in called) and _lacks(given, path[4]):
                    fix = instead_of(path[4], given, f"declare {path[4]} under that template's outputs.parameters")
                    yield Refusal(at, f"{tag} is no output of the template {short(called[0][1].name)}", fix)
    yield from _unawaited(dag)


def _unawaited(dag: Dag) -> Iterator[Refusal]:
    for name, task in dag.tasks.items():
        values = [one.get("value") for one in task.items_at("arguments", "parameters")]
        for value in filter(None, (*values, *(one.get("from") for one in task.items_at("arguments", "artifacts")))):
            other = value.string_at().split(".")[1] if value.string_at().startswith("{{tasks.") else ""
            if other and other in dag.tasks and not dag.waits_for(name, other):
                key = "depends" if any(one.get("depends") for one in dag.tasks.values()) else "dependencies"
                problem = f"{short(name)} uses {short(other)} and does not wait for it"
                yield Refusal(value, problem, f"add {other} to its {key}")


def _missing_inputs(spec: Spec, template: Template, inventory: Inventory) -> Iterator[Refusal]:
    for step in template.steps:
        called, given = callees(step, spec, inventory), names_in(step.items_at("arguments", "parameters"))
        wanted = [_required(one) for home, one in called if not home.is_fragment]
        for name in wanted[0] if wanted and len(wanted) == len(called) else ():
            if _lacks(given, name) and all(name in other for other in wanted):
                problem = f"{short(text_of(step.get('name')))} does not give {short(name)} to its template"
                yield Refusal(step, problem, f"add {name} to its arguments.parameters, or give that input a default")


def _required(template: Template) -> list[str]:
    inputs = template.node.items_at("inputs", "parameters")
    bare = (one for one in inputs if all(is_null(go_get(one, key)) for key in ("value", "default", "valueFrom")))
    return [name for one in bare if (name := one.string_at("name"))]


def _missing_arguments(spec: Spec, inventory: Inventory) -> Iterator[Finding]:
    run = run_of(spec, inventory, validated=True)
    if (spec.node.get("workflowTemplateRef") and len(run.specs) == 1) or any(one.is_fragment for one in run.specs):
        return
    defaults = filter(None, (one.setting("workflowDefaults", "spec") for one in spec.controllers))
    holders = [*(one.node for one in run.specs), *defaults]
    given = {name for node in holders for name in names_in(node.items_at("arguments", "parameters"))}
    # A CronWorkflow is validated before the controller's defaults are added.
    is_sure = spec.kind == "CronWorkflow" or all(one.config and one.is_whole for one in spec.controllers)
    severity, told = Severity.ERROR if is_sure else Severity.WARNING, set[str]()
    start = spec.root.key_at(*spec.path) or spec.root
    for home, template in run.templates:
        entrypoint = spec.node.string_at("entrypoint") or home.node.string_at("entrypoint")
        wanted = [(name, start.location()) for name in _required(template) if template.name == entrypoint]
        wanted *= home in run.specs
        tags = _tags(template)
        wanted += [(path[2], at) for path, at in tags if path[:2] == ["workflow", "parameters"] and len(path) == 3]
        for name, at in wanted:
            if name != "json" and name not in told and _lacks(given, name) and not home.is_fragment:
                told.add(name)
                fix = instead_of(name, given, f"give {name} in the arguments.parameters of {short(spec.title)}")
                finding = Refusal(at, f"it has no parameter {short(name)}", fix).finding(spec, severity)
                if home not in run.specs:
                    note = f"templateRef does not bring along the arguments of {short(home.title)}"
                    finding = finding._replace(related=(start.location("runs this template"),), notes=(note,))
                yield finding


def _lacks(names: Collection[str], name: str) -> bool:
    return name not in names and not has_placeholder(name) and not any(map(has_placeholder, names))
