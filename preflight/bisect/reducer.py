"""Delta debugging over the lines of a YAML file."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from preflight.bisect.oracle import Oracle, Outcome
from preflight.bisect.outline import Outline

_FEW_LINES = 300
_STRETCHES = 8


class Cause(NamedTuple):
    failure: Hashable
    lines: tuple[int, ...]
    context: tuple[int, ...]
    reproducer: str


class Reducer:
    """Reduces a file in which the lines `changed` no longer say what they did."""

    def __init__(self, outline: Outline, oracle: Oracle, changed: Collection[int] = ()) -> None:
        self.outline, self.oracle = outline, oracle
        self._lines = dict(outline.lines)
        for line in changed:
            self._lines[line] = outline.blanked(line) if outline.holds_others(line, outline.lines) else ""
        self._changed = changed
        self.failure = oracle.ask(self._text(self._lines))

    def reduce(self, preferred: Sequence[int] = ()) -> Cause:
        """A 1-minimal failing part of the file. It takes `preferred` lines where it can, and then the earliest."""
        order = [line for line in dict.fromkeys([*preferred, *self._lines]) if self._lines[line]]
        order = self._thinned(order[: len(preferred)], order[len(preferred) :])
        kept = self._drop_spare_lines(self._gather(order, len(preferred)))
        own = kept.difference(self._changed)
        lines = {line for line in own if self._matters(line, kept)}
        lines = lines or {line for line in own if not self.outline.holds_others(line, kept)} or set(own)
        return Cause(self.failure, tuple(sorted(lines)), tuple(sorted(kept - lines)), self._text(kept))

    def _thinned(self, preferred: list[int], others: list[int]) -> list[int]:
        """Drop whole stretches, the last first. Candidates then shrink fast, and the cost stays linear in the file."""
        while len(others) > _FEW_LINES:
            before, size = len(others), -(-len(others) // _STRETCHES)
            for start in reversed(range(0, before, size)):
                rest = others[:start] + others[start + size :]
                if self._fails(self._text(self.outline.with_context([*preferred, *rest]))):
                    others = rest
            if len(others) > before - 2 * size:
                break
        return preferred + others

    def _gather(self, order: list[int], preferred: int) -> frozenset[int]:
        """Bisect for the shortest prefix that fails: its last line is needed. Repeat on the lines before that one."""
        needed: list[int] = []

        def prefix(length: int) -> str:
            return self._text(self.outline.with_context([*needed, *order[:length]]))

        high = len(order)
        while high and self.oracle.ask(prefix(0)) != self.failure:
            low = 0
            # The lines of one cause are often neighbours, and the preferred ones often suffice.
            guesses = [preferred, high - 1] if needed else []
            while high - low > 1:
                middle = next((guess for guess in guesses if low < guess < high), (low + high) // 2)
                either_way = map(prefix, [(low + middle) // 2, (middle + high) // 2])
                if self.oracle.ask(prefix(middle), either_way) == self.failure:
                    high, guesses = middle, []
                else:
                    low = middle
            high -= 1
            needed.append(order[high])
        return self.outline.with_context(needed)

    def _drop_spare_lines(self, kept: frozenset[int]) -> frozenset[int]:
        before = None
        while kept != before:
            before = kept
            for line in sorted(before):
                if line in kept and self._fails(self._text(rest := kept - self.outline.with_dependants(line))):
                    kept = rest
        return kept

    def _matters(self, line: int, kept: frozenset[int]) -> bool:
        """Whether the failure needs what the line says, and not merely a line of its shape or a path to its child."""
        if self.oracle.ask(self._text(kept, {line: self.outline.blanked(line)})) in (self.failure, Outcome.UNDECIDED):
            return False
        if self.outline.is_only_a_key(line) and self.outline.holds_others(line, kept):
            return self._fails(self._text(kept, {line: self.outline.blanked(line, keep_as_comment=True)}))
        return True

    def _fails(self, text: str) -> bool:
        return self.oracle.ask(text) == self.failure

    def _text(self, lines: Iterable[int], instead: dict[int, str] | None = None) -> str:
        texts = self._lines | instead if instead else self._lines
        return "".join(map(texts.__getitem__, sorted(lines)))
