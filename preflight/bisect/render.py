"""Bisects values through the render of an Application."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from itertools import count

from preflight.argocd.application import Application
from preflight.argocd.failures import Stage
from preflight.bisect.oracle import Judge, Oracle, Outcome
from preflight.bisect.outline import Outline
from preflight.bisect.predicates import Rejection, same_way
from preflight.bisect.reducer import Reducer
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, Sequence, node_from
from preflight.model.files import Location, SourceFile
from preflight.model.progress import SILENT
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedApplication, RenderedSource, SourceType
from preflight.snapshot.snapshot import Prober
from preflight.system.processes import CORES, Threads

# A check bisects unasked, so it must not spend long on one Application.
_MOST_RENDERS = 120


class _TooCostly(Exception):
    pass


def file_judge(rendered: RenderedApplication, prober: Prober) -> Judge:
    """Judges other content for one of the files that the Application reads."""
    return _judge(rendered, lambda file: prober.render(rendered, edits={file.path: file.data}))


def culprit_values(rendered: RenderedApplication, prober: Prober) -> list[Location]:
    """The lines of the user's values without which the Application would not fail as it does, if there are any."""
    source = next((source for source in rendered.sources if source.failure), None)
    with Threads(CORES) as pool, contextlib.suppress(_TooCostly):
        for file, judge in _values_of(rendered, source, prober) if source else ():
            oracle = Oracle(file, _limited(judge), SILENT, pool)
            try:
                reducer = Reducer(Outline(file), oracle)
                if not isinstance(reducer.failure, Outcome) and (lines := reducer.reduce().lines):
                    return [file.at(line) for line in lines]
            finally:
                oracle.finish()
    return []


def _judge(original: RenderedApplication, render: Callable[[SourceFile], RenderedApplication]) -> Judge:
    helm_fails_too = original.failure is not None and original.failure.stage is Stage.TOOL
    built = (source.failure for source in original.sources if source.type is SourceType.KUSTOMIZE)
    kustomize_cause = original.failure.cause if original.failure and original.failure in built else None

    def judge(file: SourceFile) -> Hashable:
        rendered = render(file)
        if rendered.failure is None:
            return Outcome.PASSES if rendered.status is Status.OK else Outcome.UNDECIDED
        if kustomize_cause and rendered.failure.cause is not kustomize_cause:
            # Kustomize needs a kind, a name and each patch's object, so taking lines away makes faults of its own.
            return Outcome.UNDECIDED
        error = same_way(rendered.failure.error)
        if rendered.failure.stage is not Stage.TOOL:
            return Rejection(None, error)
        return Rejection(error, error) if helm_fails_too else Outcome.UNDECIDED

    return judge


def _limited(judge: Judge) -> Judge:
    renders = count()

    def limited(file: SourceFile) -> Hashable:
        if next(renders) > _MOST_RENDERS:
            raise _TooCostly
        return judge(file)

    return limited


def _values_of(
    rendered: RenderedApplication, source: RenderedSource, prober: Prober
) -> Iterator[tuple[SourceFile, Judge]]:
    """In order of precedence, the strongest first."""
    if source.helm is None:
        return
    if inline := _inline_text(source.written):
        yield (
            inline,
            _judge(
                rendered,
                lambda file: prober.render(rendered, _with_inline(rendered.application, source.written, file.text)),
            ),
        )
    files = [entry.file for entry in reversed(source.helm.value_files) if entry.file and entry.passed]
    if source.is_local and source.helm.chart.is_file("values.yaml"):
        files.append(source.helm.chart.read("values.yaml"))
    yield from ((file, file_judge(rendered, prober)) for file in files)


def _inline_text(source: Node) -> SourceFile | None:
    as_object, as_text = source.get("helm", "valuesObject"), source.get("helm", "values")
    if not isinstance(as_object, Mapping):
        return embedded_file(as_text) if isinstance(as_text, Scalar) and as_text.text else None
    file, first = as_object.file, as_object.line
    text = " " * (as_object.start - file.line_span(first)[0]) + file.text[as_object.start : as_object.end]
    return SourceFile(file.path, text.encode(errors="surrogateescape"), origin=lambda line: file.at(first + line - 1))


def _with_inline(application: Application, source: Node, text: str) -> Application:
    helm = source.get("helm") or source
    entries = {name: entry for name, entry in helm.entries_at().items() if name != "valuesObject"}
    entries["values"] = Entry(node_from("values", helm), node_from(text, helm))
    node = _swapped(application.node, helm, Mapping(helm.file, helm.start, helm.end, entries))
    return replace(application, node=node) if isinstance(node, Mapping) else application


def _swapped(node: Node, old: Node, new: Node) -> Node:
    if node is old:
        return new
    if isinstance(node, Sequence):
        return Sequence(node.file, node.start, node.end, [_swapped(item, old, new) for item in node.items])
    if isinstance(node, Mapping):
        entries = {name: Entry(key, _swapped(value, old, new)) for name, (key, value) in node.entries.items()}
        return Mapping(node.file, node.start, node.end, entries)
    return node
