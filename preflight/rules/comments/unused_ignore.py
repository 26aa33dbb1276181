"""An ignore comment that hides nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.model.words import closest
from preflight.rules.registry import all_rules

ID = "unused-ignore"


class Ignore(NamedTuple):
    """One rule of one comment, and the lines that it covers. `rule` is empty if the comment names none."""

    location: Location
    rule: str
    lines: range


def check(unused: Iterable[Ignore]) -> Iterator[Finding]:
    for ignore in unused:
        if ignore.rule in all_rules() and all_rules()[ignore.rule].group in ("sync", "change"):
            continue  # whether these report anything depends on the stage, the server and --since
        message, fix = _diagnose(ignore.rule)
        yield Finding(Severity.WARNING, ignore.location, message, fix=fix, subject=f"ignore[{ignore.rule}]")


def _diagnose(rule: str) -> tuple[str, str]:
    if not rule:
        return "This ignore comment names no rule, so it hides nothing", "write it as  # preflight: ignore[RULE]"
    if rule in all_rules():
        return f"This comment ignores {rule}, which reports nothing here", f"remove {rule} from the comment"
    rule = rule[:80]
    similar = closest(rule, all_rules())
    fix = f"write {similar}" if similar else "take the rule's id from `preflight explain`"
    return f"This comment ignores {rule}, which is not a rule", fix
