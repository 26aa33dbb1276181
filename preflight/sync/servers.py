"""Gets answers from the cache, or else from an API server, which is started only for what the cache lacks."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Sequence
from functools import cache as remembered
from typing import TYPE_CHECKING, Any, NamedTuple

from preflight.kubernetes.questions import Answer, Cause, Effect, Fault, Question
from preflight.model.errors import Gap, PreflightError, Unchecked
from preflight.programs.choice import Programs
from preflight.programs.needs import Program
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.environment import Environment
from preflight.system import cache, processes
from preflight.system.own_code import own_code_digest

if TYPE_CHECKING:
    from preflight.kubernetes.judge import Judge
    from preflight.sync.inquiries import Inquiry

_KIND = "sync-answers"


class Answers(NamedTuple):
    """For one Application."""

    server: str
    """The version of kube-apiserver."""
    to: dict[Question, Answer]


class Servers(contextlib.ExitStack):
    """Use it in a `with` block, at whose end no server is left. One version runs at a time."""

    def __init__(self, programs: Programs) -> None:
        super().__init__()
        self.programs = programs
        self._running = self.enter_context(contextlib.ExitStack())
        self._background = self.enter_context(processes.Threads(1))
        self._digest = remembered(cache.key)
        self._current: Program | None = None
        self._started: Judge | Unchecked | None = None

    def expect(self, rendered: RenderedApplication) -> None:
        """Starts the server in the background if this output is new, while Helm works on the next Applications."""
        if self._current is None and rendered.resources:
            self._background.submit(self._start_for, rendered)

    def answers(self, inquiries: Sequence[Inquiry]) -> list[Answers | Gap]:
        self._background.submit(bool).result()
        by_program: dict[Program, list[int]] = {self._current: []} if self._current else {}
        outcomes: dict[int, Answers | Gap] = {}
        for index, inquiry in enumerate(inquiries):
            try:
                by_program.setdefault(self._program(inquiry.plan.rendered.environment), []).append(index)
            except Unchecked as error:
                outcomes[index] = error.gap
        for program, indexes in by_program.items():
            outcomes |= zip(indexes, self._from(program, [inquiries[index] for index in indexes]), strict=True)
        return [outcomes[index] for index in range(len(inquiries))]

    def _program(self, environment: Environment) -> Program:
        return self.programs.api_server(environment.kube_version if environment.is_kube_version_stated else None)

    def _start_for(self, rendered: RenderedApplication) -> None:
        with contextlib.suppress(PreflightError):  # it is raised again when the server is needed
            if self._current is None:
                program = self._program(rendered.environment)
                if cache.read_blob(_KIND, _entry(program, rendered)) is None:
                    self._judge(program)

    def _judge(self, program: Program) -> Judge:
        """A server that does not start is tried once."""
        from preflight.kubernetes.judge import Judge
        from preflight.kubernetes.server import running

        if self._started is None or program != self._current:
            self._running.close()
            self._current, self._started = program, None
            try:
                self._started = Judge(self._running.enter_context(running(program.path, self.programs.etcd().path)))
            except Unchecked as error:
                self._started = error
        if isinstance(self._started, Unchecked):
            raise self._started
        return self._started

    def _from(self, program: Program, inquiries: list[Inquiry]) -> Iterable[Answers | Gap]:
        """An entry of the cache holds every answer so far about one output of an Application."""
        names = [_entry(program, inquiry.plan.rendered) for inquiry in inquiries]
        entries = {name: _read(name) for name in dict.fromkeys(names)}
        known = {key: answer for entry in entries.values() for key, answer in (entry or {}).items()}
        wanted = [[question for one in inquiry.asked for question in one.questions] for inquiry in inquiries]
        keys = {question: self._key(question) for questions in wanted for question in questions}
        gap = None
        try:
            if missing := [question for question, key in keys.items() if key not in known]:
                for question, answer in self._judge(program).answers(missing):
                    known[keys[question]] = answer
        except Unchecked as error:
            gap = error.gap
        for name, questions in zip(names, wanted, strict=True):
            if gap and any(keys[question] not in known for question in questions):
                yield gap
                continue
            entry = (entries[name] or {}) | {keys[question]: known[keys[question]] for question in questions}
            if entry != entries[name]:
                entries[name] = entry
                with contextlib.suppress(PreflightError):  # the answers stand even if they cannot be kept
                    cache.write_blob(_KIND, name, json.dumps(entry).encode())
            yield Answers(program.version, {question: known[keys[question]] for question in questions})

    def _key(self, question: Question) -> str:
        """A CRD or a set of policies is large, and many questions share it."""
        policies = question.policies
        shared = (*policies.objects, *policies.definitions, *map(repr, policies.parameters)) if policies else ()
        own = repr((question.manifest, question.live, question.namespace_labels))
        return cache.key(own, self._digest(question.definition), self._digest(*shared))


def _entry(program: Program, rendered: RenderedApplication) -> str:
    return cache.key(own_code_digest(), program.version, *(resource.json for resource in rendered.resources))


def _read(name: str) -> dict[str, Answer] | None:
    data = cache.read_blob(_KIND, name)
    if data is None:
        return None
    return {key: Answer(tuple(map(_fault, faults)), *facts) for key, (faults, *facts) in json.loads(data).items()}


def _fault(row: list[Any]) -> Fault:
    effect, cause, paths, *words = row
    return Fault(Effect(effect), Cause(cause), tuple(map(tuple, paths)), *words)
