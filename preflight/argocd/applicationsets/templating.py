"""Puts parameters into strings, in either of the controller's two syntaxes.

Go templates are evaluated in batches. A string whose result is not there yet is queued and raises `Pending`; `each`
carries on past that, so that one pass queues all that it can, and `settle` runs the batch and starts the pass again.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from preflight.argocd.application import UNKNOWN
from preflight.argocd.applicationsets.errors import GenerationError, locate
from preflight.argocd.applicationsets.lines import filled_scalar
from preflight.argocd.applicationsets.parameters import Parameters
from preflight.argocd.applicationsets.partial import substituted, without_unknown
from preflight.documents.nodes import Entry, KeyPath, Mapping, Node, Scalar, Sequence, is_null

Item = TypeVar("Item")
Result = TypeVar("Result")

PLACEHOLDER = re.compile(r"\{\{(.*?)(?:(\}\})|\Z)", re.DOTALL)
PARAMETER_NAME = re.compile(r"(?!end$|else$)\w[\w./\[\]-]*")


class Job(NamedTuple):
    text: str
    parameters: Parameters | None
    """None to parse the text and no more."""


class JobFailed(Exception):
    """The first job of a batch that fails. `offset` is where in its text the action at fault starts."""

    def __init__(self, job: Job, message: str, offset: int, *, parsing: bool) -> None:
        super().__init__(message)
        self.job, self.offset, self.parsing = job, offset, parsing


class Pending(Exception):
    pass


Evaluate = Callable[[list[Job]], list[str]]


def each(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    results, pending = [], False
    for item in items:
        try:
            results.append(function(item))
        except Pending:
            pending = True
    if pending:
        raise Pending
    return results


class Templating:
    def __init__(self, evaluate: Evaluate | None) -> None:
        """`evaluate` runs Go templates; None chooses the plain `{{name}}` syntax."""
        self._evaluate = evaluate
        self._queue: dict[tuple[str, str], Job] = {}
        self._results: dict[tuple[str, str], str | JobFailed] = {}
        self._unparsable: dict[str, JobFailed] = {}
        self._undecidable: set[str] = set()

    @property
    def is_go(self) -> bool:
        return self._evaluate is not None

    def settle(self, work: Callable[[], Result]) -> Result:
        while True:
            try:
                return work()
            except Pending:
                self._run_queue()

    def text(self, node: Node, parameters: Parameters) -> str:
        """The string `node` with the parameters put in."""
        text = node.string_at()
        if "{{" not in text:
            return text
        if not self.is_go:
            return _plain(node, parameters)
        if (result := substituted(text, parameters)) is not None:
            return result
        if not parameters.missing:
            return self._result(node, Job(text, parameters))
        known = without_unknown(text, parameters)
        if known in self._undecidable:
            return UNKNOWN
        jobs = [Job(text, None), Job(known, parameters)]
        return each(lambda job: self._result(node, job), jobs)[1]

    def texts(self, nodes: list[Node], parameters: Parameters) -> dict[Node, str]:
        return dict(zip(nodes, each(lambda node: self.text(node, parameters), nodes), strict=True))

    def _result(self, node: Node, job: Job) -> str:
        if "{{" not in job.text:
            return job.text
        result = self._unparsable.get(job.text) or self._results.get(_key(job))
        if result is None:
            self._queue[_key(job)] = job
            raise Pending
        if isinstance(result, JobFailed):
            verb = "parse" if result.parsing else "execute go"
            origin = job.parameters.origin if job.parameters and not result.parsing else None
            raise GenerationError(f"failed to {verb} template: {result}", locate(node, result.offset), origin)
        return result

    def _run_queue(self) -> None:
        assert self._evaluate
        queue, self._queue = self._queue, {}
        try:
            self._results.update(zip(queue, self._evaluate(list(queue.values())), strict=True))
        except JobFailed as failure:
            text, parameters = failure.job
            if parameters and parameters.missing and (failure.parsing or parameters.possible is None):
                self._undecidable.add(text)  # The parameters that are missing might have prevented it.
            elif failure.parsing:
                self._unparsable[text] = failure
            else:
                self._results[_key(failure.job)] = failure


def templated_strings(root: Node) -> dict[Node, KeyPath]:
    """The keys and values below `root` that hold braces."""
    return {
        node: path
        for path, value in root.walk()
        for node in (value, *(entry.key for entry in value.entries_at().values()))
        if "{{" in node.string_at()
    }


def filled(node: Node, texts: dict[Node, str]) -> Node:
    """A copy with `texts` in place of their nodes, at the same positions. The controller's copy leaves nulls out."""
    if isinstance(node, Sequence):
        return Sequence(node.file, node.start, node.end, [filled(item, texts) for item in node.items], node.flow)
    if isinstance(node, Mapping):
        entries = {
            texts.get(key, name): Entry(filled(key, texts), filled(value, texts))
            for name, (key, value) in node.entries.items()
            if not is_null(value)
        }
        return Mapping(node.file, node.start, node.end, entries, node.flow)
    if isinstance(node, Scalar) and node in texts:
        return filled_scalar(node, texts[node])
    return node


def _key(job: Job) -> tuple[str, str]:
    return job.text, job.parameters.key if job.parameters else ""


def _plain(node: Node, parameters: Parameters) -> str:
    def replacement(match: re.Match[str]) -> str:
        if not match[2]:
            raise GenerationError('invalid template: Cannot find end tag="}}"', locate(node, match.start()))
        name = match[1].strip()
        value = parameters.values.get(name)
        if value is None and parameters.may_have(name) and PARAMETER_NAME.fullmatch(name):
            return UNKNOWN
        return value if isinstance(value, str) else match[0]

    text = node.string_at()
    closes_on_a_line = any("}}" in line.partition("{{")[2] for line in text.split("\n"))
    return PLACEHOLDER.sub(replacement, text) if closes_on_a_line else text
