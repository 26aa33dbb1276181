from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Chance(random.Random):
    """The choices for one input. They depend only on the seed and its number, so any input can be made again."""

    def __init__(self, seed: str, number: int) -> None:
        super().__init__(f"{seed}/{number}")
        self.oddness = self.choice((0.0, 0.02, 0.05, 0.12, 0.25))

    def maybe(self, probability: float) -> bool:
        return self.random() < probability

    def odd(self) -> bool:
        return self.maybe(self.oddness)

    def mostly(self, usual: Sequence[T], unusual: Sequence[T]) -> T:
        return self.choice(unusual if self.odd() else usual)

    def several(self, make: Callable[[], T], least: int, most: int) -> list[T]:
        return [make() for _ in range(self.randint(least, most))]
