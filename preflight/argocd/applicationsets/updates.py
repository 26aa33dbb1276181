"""Whether an ApplicationSet passes a change on to an Application that it has made before."""

from __future__ import annotations

from preflight.argocd.application import Application
from preflight.argocd.controller.differences import ignore_rule
from preflight.argocd.controller.pruning import policy_of
from preflight.documents.nodes import KeyPath, Scalar


def is_never_updated(old: Application, new: Application, controller_policy: str, allows_override: bool) -> bool:
    """Whether its sources differ, and only in ways that the controller leaves alone."""
    maker = new.generated_by
    if not (maker and old.generated_by):
        return False
    before, after = _source_fields(old), _source_fields(new)
    changed = [path for path in before | after if before.get(path) != after.get(path)]
    if not changed or policy_of(maker, controller_policy, allows_override) in ("create-only", "create-delete"):
        return bool(changed)
    rules = [ignore_rule(item) for item in maker.items_at("spec", "ignoreApplicationDifferences")]
    own, body = [rule for rule in rules if rule.name in ("", new.name)], new.node.plain()
    return all(any(rule.covers(body, path) for rule in own) for path in changed)


def _source_fields(application: Application) -> dict[KeyPath, object]:
    fields = ((path, node) for path, node in application.node.walk() if isinstance(node, Scalar))
    return {path: node.value for path, node in fields if path[:2] in (("spec", "source"), ("spec", "sources"))}
