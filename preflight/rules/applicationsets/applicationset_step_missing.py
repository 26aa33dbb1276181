"""An Application that no step of a RollingSync selects."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd.application import UNKNOWN
from preflight.documents.nodes import Node
from preflight.model.findings import Finding, Severity
from preflight.model.words import listed
from preflight.snapshot.expansions import Expansion

_OPERATORS = ("In", "NotIn")


def check(expansion: Expansion) -> Iterator[Finding]:
    strategy = expansion.node.get("spec", "strategy") or expansion.node
    steps = [step.items_at("matchExpressions") for step in strategy.items_at("rollingSync", "steps")]
    if strategy.string_at("type") != "RollingSync" or not steps:
        return
    left = [one for one in expansion.applications if not any(_selects(step, one.node) for step in steps)]
    if not left:
        return
    slip = next((found for step in steps for expression in step for found in _slips(expression)), None)
    # Leaving an Application out is also the way to have it synced by hand.
    is_meant = not slip and not any(one.node.get("spec", "syncPolicy", "automated") for one in left)
    at, fix = slip or (strategy.key_at("rollingSync", "steps") or strategy, "add a step for its labels")
    yield Finding(
        Severity.NOTE if is_meant else Severity.WARNING,
        at.location(),
        f"No step selects {listed([one.name for one in left])}, and a RollingSync syncs only what a step selects",
        fix=fix,
        subject=expansion.name,
    )


def _selects(expressions: list[Node], application: Node) -> bool:
    return all(_may_hold(expression, application) for expression in expressions)


def _may_hold(expression: Node, application: Node) -> bool:
    operator, label = (
        expression.string_at("operator"),
        application.get("metadata", "labels", expression.string_at("key")),
    )
    if label is None:
        return operator != "In"
    is_listed = label.string_at() in (value.string_at() for value in expression.items_at("values"))
    return UNKNOWN in label.string_at() or (operator in _OPERATORS and is_listed == (operator == "In"))


def _slips(expression: Node) -> Iterator[tuple[Node, str]]:
    if expression.string_at("operator") not in _OPERATORS:
        yield expression.get("operator") or expression, "write In or NotIn, the only operators of a step"
    for value in expression.items_at("values"):
        if any(mark in value.string_at() for mark in "*?{"):
            yield value, "list each value in full, or use NotIn: a step takes no glob and no template"
