"""Answers questions on one server, so that no answer depends on what else is asked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.kubernetes.bodies import load, text
from preflight.kubernetes.client import Body, Client, Endpoint, is_path_segment
from preflight.kubernetes.questions import Answer, Policies, Question
from preflight.kubernetes.stand_ins import answer_around_placeholders
from preflight.kubernetes.surroundings import Surroundings, served_versions
from preflight.kubernetes.trial import Trial
from preflight.system import processes

_MOST_THREADS = 4


class Judge:
    def __init__(self, client: Client) -> None:
        self._client, self._surroundings = client, Surroundings(client)

    def answers(self, questions: Iterable[Question]) -> Iterator[tuple[Question, Answer]]:
        by_policies: dict[Policies | None, list[Question]] = {None: []}
        for question in dict.fromkeys(questions):
            by_policies.setdefault(question.policies, []).append(question)
        with processes.Threads(min(processes.CORES + 1, _MOST_THREADS)) as threads:
            for policies, group in by_policies.items():
                for batch in _with_one_view_of_namespaces(group) if policies else [group]:
                    placed = (one for one in batch if policies and is_path_segment(one.manifest.namespace))
                    self._surroundings.admit_by(policies, {q.manifest.namespace: q.namespace_labels for q in placed})
                    yield from self._in_order(batch, threads)

    def _in_order(self, batch: list[Question], threads: processes.Threads) -> Iterator[tuple[Question, Answer]]:
        """Dry runs go side by side. A question with a live object has the server to itself."""
        by_definition: dict[tuple[str, str], list[Question]] = {("", ""): []}  # CRDs, before any is installed
        for question in batch:
            if '"CustomResourceDefinition"' in question.manifest.json:
                self._surroundings.undefine(load(question.manifest.json))
            api_version = text(load(question.manifest.json), "apiVersion") if question.definition else ""
            by_definition.setdefault((question.definition, api_version), []).append(question)
        for (definition, api_version), group in by_definition.items():
            crd = load(definition) if definition else {}
            is_served = api_version.rpartition("/")[2] in served_versions(crd)
            endpoint = self._surroundings.define(definition, api_version) if is_served else None

            def answer(question: Question, crd: Body = crd, endpoint: Endpoint | None = endpoint) -> Answer:
                def ask(question: Question) -> Answer:
                    return Trial(self._client, self._surroundings, question, crd).answer(endpoint)

                return (
                    answer_around_placeholders(question, ask) if question.manifest.has_placeholders else ask(question)
                )

            new = [question for question in group if not question.live]
            yield from zip(new, threads.map(answer, new), strict=True)
            yield from ((question, answer(question)) for question in group if question.live)


def _with_one_view_of_namespaces(questions: list[Question]) -> list[list[Question]]:
    """Clusters with the same policies share a batch, unless they label a namespace differently."""
    batches: list[tuple[dict[str, object], list[Question]]] = []
    for question in questions:
        name, labels = question.manifest.namespace, question.namespace_labels
        fitting = next((batch for batch in batches if batch[0].setdefault(name, labels) == labels), None)
        if fitting:
            fitting[1].append(question)
        else:
            batches.append(({name: labels}, [question]))
    return [batch for _, batch in batches]
