"""Which tasks of a DAG wait for which."""

from __future__ import annotations

import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from preflight.documents.nodes import Node
from preflight.workflows.controllers import text_of

RESULTS = ("Succeeded", "Failed", "Errored", "Skipped", "Omitted", "Daemoned", "AnySucceeded", "AllFailed")
_OPERAND = re.compile(r"([a-zA-Z0-9][-a-zA-Z0-9]*+)(?:\.([A-Z][a-zA-Z]+))?")


class Need(NamedTuple):
    task: str
    result: str
    written: Node


def needs(task: Node) -> Iterator[Need]:
    depends = task.get("depends")
    if depends and text_of(depends):
        yield from (Need(name, result, depends) for name, result in _OPERAND.findall(text_of(depends)))
    else:
        yield from (Need(text_of(item), "", item) for item in task.items_at("dependencies"))


class Dag:
    def __init__(self, template: Node) -> None:
        self.tasks = {text_of(task.get("name")): task for task in template.items_at("dag", "tasks")}
        self._before = {name: [need.task for need in needs(task)] for name, task in self.tasks.items()}

    def cycle(self) -> list[str]:
        """Each task of it waits for the next, and the last is the first again."""
        try:
            TopologicalSorter(self._before).prepare()
        except CycleError as error:
            return list(reversed(error.args[1]))
        return []

    def waits_for(self, task: str, other: str) -> bool:
        seen, pending = set[str](), list(self._before.get(task, ()))
        while pending and other not in seen:
            if (name := pending.pop()) not in seen:
                seen.add(name)
                pending += self._before.get(name, ())
        return other in seen
