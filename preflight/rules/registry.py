"""Finds the rules, runs them, and reads their pages."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from preflight.model.findings import Finding

_FOLDER = Path(__file__).parent
_ON_ONE_APPLICATION = ("application", "directory", "helm", "kustomize", "objects")


class Rule(NamedTuple):
    """`rules/GROUP/some_name.md` is the page of the rule `some-name`, and `some_name.py` beside it its check."""

    page_path: Path

    @property
    def id(self) -> str:
        return self.page_path.stem.replace("_", "-")

    @property
    def group(self) -> str:
        return self.page_path.parent.name

    @property
    def subject(self) -> str:
        """What its `check` is given."""
        return "application" if self.group in _ON_ONE_APPLICATION else self.group

    @property
    def page(self) -> str:
        return self.page_path.read_text(encoding="utf-8")

    @property
    def summary(self) -> str:
        """The paragraph under the page's title."""
        return " ".join(self.page.split("\n\n")[1].split())


@cache
def all_rules() -> dict[str, Rule]:
    return {rule.id: rule for rule in map(Rule, sorted(_FOLDER.glob("*/*.md"), key=lambda page: page.name))}


def run_rules(kind: str, subject: object, off: Collection[str] = ()) -> Iterator[Finding]:
    """Runs the rules whose `subject` is `kind`, but for those that are `off`."""
    for rule_id, check in _checks(kind):
        if rule_id not in off:
            yield from (finding._replace(rule=rule_id) for finding in check(subject))


@cache
def _checks(kind: str) -> list[tuple[str, Callable[[Any], Iterable[Finding]]]]:
    # Imported a kind at a time: a check of one values file must not pay for the others.
    rules = [rule for rule in all_rules().values() if rule.subject == kind]
    return [(rule.id, import_module(f"preflight.rules.{rule.group}.{rule.page_path.stem}").check) for rule in rules]
