"""A Workflow whose names, schedule or graph the controller's validation refuses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.workflow_validation import Refusal, instead_of, rated_templates, whole_specs
from preflight.analysis.workflow_wording import short
from preflight.documents.nodes import Mapping, Node, Scalar, is_null
from preflight.model.findings import Finding, Severity
from preflight.workflows.controllers import go_get, text_of
from preflight.workflows.dags import RESULTS, Dag, needs
from preflight.workflows.inventory import Inventory
from preflight.workflows.schedules import schedule_problem
from preflight.workflows.specs import Spec, Template, has_placeholder
from preflight.workflows.versions import Version

_TYPES = ("container", "containerSet", "steps", "script", "resource", "dag", "suspend", "data", "http", "plugin")
_NAME = re.compile(r"[a-zA-Z0-9][-a-zA-Z0-9]*")
_PARAMETER_NAME = re.compile(r"[-\w]+", re.ASCII)
_LONGEST_CRON_NAME = 52
_LISTS_SINCE, _ONLY_LISTS_SINCE = Version(3, 6, 0), Version(4, 0, 0)
_POLICIES = ("Allow", "Forbid", "Replace")
_RETRY_POLICIES = ("Always", "OnError", "OnFailure", "OnTransientError")


def check(inventory: Inventory) -> Iterator[Finding]:
    for spec in whole_specs(inventory):
        severity = Severity.ERROR if spec.is_submitted else Severity.WARNING
        refusals = [*_of_spec(spec, inventory), *(_of_cron(spec) if spec.kind == "CronWorkflow" else ())]
        yield from (refusal.finding(spec, severity) for refusal in refusals)
    for spec, template, severity in rated_templates(inventory):
        refusals = [*_of_template(template), *_of_dag(template), *_of_references(spec, template, inventory)]
        yield from (refusal.finding(spec, severity) for refusal in refusals)


def _of_spec(spec: Spec, inventory: Inventory) -> Iterator[Refusal]:
    yield from _names(spec.node.items_at("templates"), "template")
    yield from _names(spec.node.items_at("arguments", "parameters"), "parameter", _PARAMETER_NAME)
    reference = spec.node.get("workflowTemplateRef")
    if reference and spec.templates and (key := spec.node.key_at("templates")):
        yield Refusal(key, "it has both templates and a workflowTemplateRef", "call the other's with templateRef")
    bases = inventory.referred_to(reference, spec)
    defaults = (one.setting("workflowDefaults", "spec") for one in spec.controllers)
    has_start = any(go_get(node, "entrypoint") for node in (spec.node, *(base.node for base in bases), *defaults))
    # `argo submit` can name one.
    is_applied = spec.kind == "CronWorkflow" or (spec.kind == "Workflow" and spec.application)
    names = [name for home in (spec, *bases) for name in home.named_templates]
    if is_applied and names and not has_start and not any(base.is_fragment for base in bases):
        at = spec.root.key_at(*spec.path) or spec.root
        yield Refusal(at, "it has no entrypoint", f"name the template to start with, as in  entrypoint: {names[0]}")


def _of_cron(spec: Spec) -> Iterator[Refusal]:
    root, versions = spec.root, spec.versions
    single, listed = root.get("spec", "schedule"), root.items_at("spec", "schedules")
    if (
        len(spec.name) > _LONGEST_CRON_NAME
        and not has_placeholder(spec.name)
        and (name := root.get("metadata", "name"))
    ):
        yield Refusal(name, f"its name has {len(spec.name)} characters", f"shorten it to {_LONGEST_CRON_NAME}")
    if listed and (key := root.key_at("spec", "schedules")):
        if text_of(single) and versions.first >= _LISTS_SINCE and versions.last < _ONLY_LISTS_SINCE:
            yield Refusal(key, "it has both schedule and schedules", "move schedule into the list")
        elif not text_of(single) and versions.last < _LISTS_SINCE:
            yield Refusal(key, f"{versions} does not know schedules", "write one  schedule  in its place")
    for node in filter(None, (single, *listed)):
        text = node.string_at()
        if text and not has_placeholder(text) and (problem := schedule_problem(text)):
            yield Refusal(node, f'"{short(text)}" is no schedule, since {problem[0]}', problem[1])
    yield from _one_of(root.get("spec", "concurrencyPolicy"), _POLICIES, "concurrencyPolicy")


def _of_template(template: Template) -> Iterator[Refusal]:
    node, name = template.node, short(template.name)
    types = [key for key in _TYPES if not is_null(go_get(node, key))]
    if isinstance(node, Mapping) and template.name and not types:
        fix = "give it a container, a script, steps or a dag; an empty suspend is written  suspend: {}"
        yield Refusal(node, f"the template {name} does nothing", fix)
    elif len(types) > 1:
        at = node.key_at(types[1]) or node
        yield Refusal(at, f"the template {name} has both {types[0]} and {types[1]}", "make two templates of it")
    for side in ("inputs", "outputs"):
        yield from _names(node.items_at(side, "parameters"), "parameter", _PARAMETER_NAME)
        yield from _names(node.items_at(side, "artifacts"), "artifact", _PARAMETER_NAME)
    yield from _names(template.steps, "task" if "dag" in types else "step")
    yield from _one_of(node.get("retryStrategy", "retryPolicy"), _RETRY_POLICIES, "retryPolicy")
    for step in template.steps:
        loops = [key for key in ("withItems", "withParam", "withSequence") if (one := step.get(key)) and one.plain()]
        if len(loops) > 1:
            yield Refusal(step.key_at(loops[1]) or step, f"a step has both {loops[0]} and {loops[1]}", "keep one")


def _of_dag(template: Template) -> Iterator[Refusal]:
    dag = Dag(template.node)
    if any(map(has_placeholder, dag.tasks)):
        return
    uses_depends = any(task.string_at("depends") for task in dag.tasks.values())
    for name, task in dag.tasks.items():
        if uses_depends and task.items_at("dependencies") and (key := task.key_at("dependencies")):
            joined = " && ".join(map(text_of, task.items_at("dependencies")))
            yield Refusal(key, "one DAG has both depends and dependencies", f'write  depends: "{short(joined)}"')
        if uses_depends and not is_null(task.get("continueOn")) and (key := task.key_at("continueOn")):
            fix = f'remove it, and give the tasks that follow  depends: "{name}.Succeeded || {name}.Failed"'
            yield Refusal(key, "a DAG with depends cannot have continueOn", fix)
        for need in (one for one in needs(task) if one.task and not has_placeholder(text_of(one.written))):
            if need.task not in dag.tasks:
                fix = instead_of(need.task, dag.tasks, "name a task of this DAG")
                yield Refusal(need.written, f"{short(name)} waits for {short(need.task)}, which is no task", fix)
            elif need.result and need.result not in RESULTS:
                fix = instead_of(need.result, RESULTS, f"write one of {', '.join(RESULTS)}")
                yield Refusal(need.written, f"a task has no result {short(need.result)}", fix)
    if cycle := dag.cycle():
        at = next(need.written for need in needs(dag.tasks[cycle[0]]) if need.task == cycle[1])
        yield Refusal(at, f"its tasks wait for each other: {short(', '.join(cycle))}", "remove one of these links")


def _of_references(spec: Spec, template: Template, inventory: Inventory) -> Iterator[Refusal]:
    for step in template.steps:
        reference, wanted = step.get("templateRef"), step.get("templateRef", "template")
        libraries = inventory.referred_to(reference, spec)
        names = {name for library in libraries for name in library.named_templates}
        is_known = libraries and not any(one.is_fragment for one in libraries) and not any(map(has_placeholder, names))
        if is_known and wanted and (name := wanted.string_at()) and name not in names and not has_placeholder(name):
            fix = instead_of(name, sorted(names), f"name one of {short(', '.join(sorted(names)))}")
            yield Refusal(wanted, f"{short(libraries[0].title)} has no template {short(name)}", fix)


def _names(items: list[Node], what: str, form: re.Pattern[str] = _NAME) -> Iterator[Refusal]:
    seen = set()
    for node in filter(None, (item.get("name") for item in items)):
        if not (name := node.string_at()) or has_placeholder(name):
            continue
        if name in seen:
            yield Refusal(node, f"two {what}s are named {short(name)}", "rename one")
        elif not form.fullmatch(name):
            allowed = "letters, digits and -" if form is _NAME else "letters, digits, - and _"
            yield Refusal(node, f"{short(name)} is no name for a {what}", f"use only {allowed}, also where it is used")
        seen.add(name)


def _one_of(node: Node | None, allowed: tuple[str, ...], key: str) -> Iterator[Refusal]:
    text = node.string_at() if isinstance(node, Scalar) else ""
    if node and text and text not in allowed and not has_placeholder(text):
        same = [word for word in allowed if word.lower() == text.lower()]
        yield Refusal(node, f"{short(text)} is no {key}", f"write {' or '.join(same or allowed)}")
