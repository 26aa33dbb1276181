"""A mount whose volume the running workflow does not have."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.workflow_wording import short
from preflight.documents.nodes import Node
from preflight.model.findings import Finding, Severity
from preflight.workflows.calls import Run, run_of
from preflight.workflows.controllers import text_of
from preflight.workflows.inventory import Inventory
from preflight.workflows.specs import Spec, Template, has_placeholder, names_in

_ARGOS_OWN = {"var-run-argo", "tmp-dir-argo", "input-artifacts"}


def check(inventory: Inventory) -> Iterator[Finding]:
    called: set[Node] = set()
    # A template with an entrypoint may be submitted as it is, but whatever refers to it may also bring volumes.
    for caller in sorted(inventory.objects, key=lambda spec: not spec.is_submitted):
        if caller.is_fragment or not (caller.is_submitted or caller.node.get("entrypoint")):
            continue
        run = run_of(caller, inventory)
        if caller.node.get("workflowTemplateRef") and len(run.specs) == 1:
            continue
        settings = _settings(run)
        shared = {name for node in settings for name in _volumes(node)}
        for home, template in run.templates:
            if caller.is_submitted or template.node not in called:
                called.update([template.node] * caller.is_submitted)
                known = shared | names_in(template.node.items_at("volumes"))
                if not any(spec.is_fragment for spec in (home, *run.specs)) and not any(map(has_placeholder, known)):
                    missing = (name for name in _mounted(template, settings) if text_of(name) not in known)
                    yield from (_finding(caller, home, template, name) for name in missing)


def _settings(run: Run) -> list[Node]:
    defaults = (one.setting("workflowDefaults", "spec") for one in run.specs[0].controllers)
    return [*(spec.node for spec in run.specs), *filter(None, defaults)]


def _volumes(spec: Node) -> set[str]:
    claims = {claim.string_at("metadata", "name") for claim in spec.items_at("volumeClaimTemplates")}
    return claims | names_in(spec.items_at("volumes")) | names_in(spec.items_at("templateDefaults", "volumes"))


def _mounted(template: Template, settings: list[Node]) -> Iterator[Node]:
    if not template.pod_type:
        return
    holders = [template.node.get(template.pod_type), *template.side_containers]
    # Argo does not look up a set member's mounts. Kubernetes does, after any patch.
    is_patched = any(node.get("podSpecPatch") for node in (template.node, *settings))
    members = [] if is_patched else template.node.items_at("containerSet", "containers")
    for holder in filter(None, (*holders, *members)):
        for name in filter(None, (mount.get("name") for mount in holder.items_at("volumeMounts"))):
            if not has_placeholder(text_of(name)) and not (holder in members and text_of(name) in _ARGOS_OWN):
                yield name


def _finding(caller: Spec, home: Spec, template: Template, mount: Node) -> Finding:
    name = text_of(mount)
    left_behind = home is not caller and name in _volumes(home.node)
    sees_defaults = all(one.config and one.is_whole for one in caller.controllers)
    notes = [f"templateRef does not bring along the volumes of {short(home.title)}"] * left_behind
    notes += ["the controller's workflowDefaults are out of sight, and could supply it"] * (not sees_defaults)
    severity = Severity.ERROR if sees_defaults or left_behind else Severity.WARNING
    runs = (caller.root.key_at("metadata") or caller.root).location(f"{short(caller.title)} runs this template")
    return Finding(
        severity if caller.is_submitted else Severity.NOTE,
        mount.location("no such volume"),
        f"Template {short(template.name)} mounts {short(name)}, a volume that {short(caller.title)} does not have",
        related=() if home is caller else (runs,),
        app=caller.application,
        fix=f"add it to the template's own volumes, or to those of {short(caller.title)}",
        notes=tuple(notes),
        subject=f"{caller.title} {home.title}/{template.name} {name}",
    )
