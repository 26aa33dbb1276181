"""Which templates a run of a workflow reaches."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from preflight.documents.nodes import Node
from preflight.workflows.inventory import Inventory
from preflight.workflows.specs import Spec, Template, inline_templates


@dataclass
class Run:
    specs: list[Spec]
    """The caller, and what its `workflowTemplateRef` may mean. Their spec-level fields apply to every Pod."""
    templates: list[tuple[Spec, Template]] = field(default_factory=list)
    is_whole: bool = True
    """Whether every reference led to something in sight."""


def run_of(caller: Spec, inventory: Inventory, *, validated: bool = False) -> Run:
    """With `validated`, also the spec's templates that nothing calls, since the controller checks them all."""
    reference = caller.node.get("workflowTemplateRef")
    bases = inventory.referred_to(reference, caller)
    run = Run([caller, *bases], is_whole=bool(bases or not reference))
    pending = [found for home in bases or [caller] for found in _starts(caller, home, inventory, run)]
    pending += [(home, one) for home in bases or [caller] for one in home.named_templates.values() if validated]
    seen: set[Node] = set()
    while pending:
        home, template = pending.pop()
        if template.node not in seen:
            seen.add(template.node)
            run.templates.append((home, template))
            pending += [(home, inline) for inline in inline_templates(template)]
            for step in template.steps:
                pending += _named(home, step.string_at("onExit"), run)
                pending += [found for call in (step, *_hooks(step)) for found in _called(call, home, inventory, run)]
    return run


def _starts(caller: Spec, home: Spec, inventory: Inventory, run: Run) -> Iterator[tuple[Spec, Template]]:
    for key in ("entrypoint", "onExit"):
        yield from _named(home, caller.node.string_at(key) or home.node.string_at(key), run)
    for hook in (*_hooks(caller.node), *_hooks(home.node)):
        yield from _called(hook, home, inventory, run)


def callees(step: Node, home: Spec, inventory: Inventory) -> list[tuple[Spec, Template]]:
    """The templates that a step or a task may mean."""
    return _called(step, home, inventory, Run([]))


def _hooks(node: Node) -> list[Node]:
    return [entry.value for entry in node.entries_at("hooks").values()]


def _called(call: Node, home: Spec, inventory: Inventory, run: Run) -> list[tuple[Spec, Template]]:
    reference = call.get("templateRef")
    if reference is None:
        return _named(home, call.string_at("template"), run)
    libraries = inventory.referred_to(reference, home)
    run.is_whole &= bool(libraries)
    return [found for library in libraries for found in _named(library, reference.string_at("template"), run)]


def _named(home: Spec, name: str, run: Run) -> list[tuple[Spec, Template]]:
    if name and name in home.named_templates:
        return [(home, home.named_templates[name])]
    run.is_whole &= not name
    return []
