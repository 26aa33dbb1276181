"""A template that gives another Application each time that it is evaluated."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd.applicationsets.actions import actions
from preflight.argocd.applicationsets.errors import locate
from preflight.helm.unstable_functions import CLOCK, RANDOM
from preflight.model.findings import Finding, Severity
from preflight.snapshot.expansions import Expansion


def check(expansion: Expansion) -> Iterator[Finding]:
    if not expansion.node.is_true("spec", "goTemplate"):
        return
    for node in {filled.node.start: filled.node for filled in expansion.observations.filled}.values():
        for action in actions(node.string_at()):
            for name in (word.text for word in action.terms if word.kind == "name"):
                if RANDOM.fullmatch(name) or CLOCK.fullmatch(name):
                    yield Finding(
                        Severity.NOTE if CLOCK.fullmatch(name) else Severity.WARNING,
                        locate(node, action.start),
                        f"`{name}` is evaluated at each reconciliation, so the Application keeps changing",
                        fix="derive the value from a parameter, with sha256sum for instance",
                        subject=f"{expansion.name} {name}",
                    )
