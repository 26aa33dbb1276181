"""Makes a disagreement small, with the reducer behind `preflight bisect`."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.outline import Outline
from preflight.bisect.reducer import Reducer
from preflight.model.files import SourceFile
from tests.differential.compare import Disagreement, Judge
from tests.differential.files import File
from tests.differential.outcomes import difference


def shrink(judge: Judge, found: Disagreement) -> File:
    def verdict(content: bytes) -> Hashable:
        item = found.item._replace(content=content)
        ours = judge.ours(item)
        if ours.ok is None:
            return Outcome.UNDECIDED
        kind = difference(ours, judge.real([item])[0])
        return (kind, ours.ok) if kind else Outcome.PASSES

    content = _reduce(SourceFile(*found.item), lambda file: verdict(file.data)).data
    return found.item._replace(content=content)


def _reduce(file: SourceFile, verdict: Callable[[SourceFile], Hashable]) -> SourceFile:
    reducer = Reducer(Outline(file), Oracle(file, verdict))
    return file if isinstance(reducer.failure, Outcome) else file.with_text(reducer.reduce().reproducer)
