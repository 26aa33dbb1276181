"""Gives inputs to preflight and to a real tool, and counts where they part."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from tests.differential.chance import Chance
from tests.differential.files import File
from tests.differential.outcomes import ERROR_TEXT, Outcome, difference

# Go walks a map from a random place, so the rarer of two results can be as rare as one in eight.
_REPEATS = (4, 12, 64)
_BATCH = 1000


class Judge(Protocol):
    name: str

    def ours(self, item: File) -> Outcome: ...

    def real(self, items: Sequence[File]) -> list[Outcome]: ...


class Disagreement(NamedTuple):
    number: int
    item: File
    kind: str


@dataclass
class Tally:
    judge: Judge
    accepted: int = 0
    rejected: int = 0
    varying: list[Disagreement] = field(default_factory=list)
    """The real tool gives several results for these, and preflight's is one of them."""
    wrong: list[Disagreement] = field(default_factory=list)
    reworded: list[Disagreement] = field(default_factory=list)
    """Both reject these, with different messages."""

    def add(self, items: dict[int, File]) -> None:
        for (number, item), real in zip(items.items(), self.judge.real(list(items.values())), strict=True):
            self.accepted += bool(real.ok)
            self.rejected += not real.ok
            ours = self.judge.ours(item)
            if kind := difference(ours, real):
                self._list_for(kind, item, ours).append(Disagreement(number, item, kind))

    def _list_for(self, kind: str, item: File, ours: Outcome) -> list[Disagreement]:
        if kind == ERROR_TEXT:
            return self.reworded
        return self.varying if sometimes_agrees(self.judge, item, ours) else self.wrong

    @property
    def is_balanced(self) -> bool:
        """A run in which nearly all inputs pass, or nearly all fail, would show little."""
        return 4 * min(self.accepted, self.rejected) >= self.accepted + self.rejected

    def __str__(self) -> str:
        total = self.accepted + self.rejected
        return (
            f"{self.judge.name}: {total} inputs, {self.accepted / total:.1%} accepted, {self.rejected / total:.1%} "
            f"rejected; {len(self.wrong)} wrong, {len(self.varying)} exempt, {len(self.reworded)} with another message"
        )


def compare(judge: Judge, generate: Callable[[Chance], File], seed: str, count: int, first: int = 0) -> Tally:
    tally = Tally(judge)
    numbers = range(first, first + count)
    for start in range(0, count, _BATCH):
        tally.add({number: generate(Chance(seed, number)) for number in numbers[start : start + _BATCH]})
    return tally


def sometimes_agrees(judge: Judge, item: File, ours: Outcome) -> bool:
    batches = (judge.real([item] * count) for count in _REPEATS)
    return any(difference(ours, real) in (None, ERROR_TEXT) for batch in batches for real in batch)
