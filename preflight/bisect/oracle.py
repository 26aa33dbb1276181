"""Asks a predicate about candidate files, once each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from typing import TYPE_CHECKING

from preflight.model.files import SourceFile
from preflight.model.progress import SILENT, Progress

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_TASK = "bisecting"
_Key = tuple[int, int]


class Outcome(Enum):
    PASSES = "passes"
    UNDECIDED = "undecided"


Judge = Callable[[SourceFile], Hashable]
"""Gives an `Outcome`, or any other value as the name of a failure. A different failure is never progress."""


class Oracle:
    """With a `pool`, candidates that may be asked about next are judged meanwhile. That never changes an answer."""

    def __init__(
        self, file: SourceFile, judge: Judge, progress: Progress = SILENT, pool: Executor | None = None
    ) -> None:
        self.file, self._judge, self._progress, self._pool = file, judge, progress, pool
        self._answers: dict[_Key, Hashable] = {}
        self._started: dict[_Key, Future[Hashable]] = {}

    @property
    def evaluations(self) -> int:
        return len(self._answers)

    def ask(self, text: str, likely_next: Iterable[str] = ()) -> Hashable:
        key = _digest(text)
        if key not in self._answers:
            if self._pool:
                self._start(self._pool, [text, *likely_next])
                self._answers[key] = self._started.pop(key).result()
            else:
                self._answers[key] = self._judge(self.file.with_text(text))
            self._progress.update(_TASK, self.evaluations, None)
        return self._answers[key]

    def finish(self) -> None:
        self._progress.update(_TASK, self.evaluations, self.evaluations)

    def _start(self, pool: Executor, texts: list[str]) -> None:
        self._started = {key: future for key, future in self._started.items() if not future.cancel()}
        for text in texts:
            key = _digest(text)
            if key not in self._answers and key not in self._started:
                self._started[key] = pool.submit(self._judge, self.file.with_text(text))


def _digest(text: str) -> _Key:
    """Keeping the candidates themselves would take the file's size for each."""
    return len(text), hash(text)
