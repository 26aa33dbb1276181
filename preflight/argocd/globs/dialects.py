"""The glob dialects in Argo CD. Matching tracks sets of positions, so no pattern can make it slow."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from preflight.argocd.globs.gobwas.plan import matcher_for

Step = Callable[[str, set[int]], set[int]]
"""Given the positions in a text that the pattern has reached so far, the positions after one more of its parts."""
_DEEPEST_BRACES = 50


class _BadPattern(Exception):
    pass


def gobwas_match(pattern: str, text: str) -> bool:
    """`directory.include` and `exclude`. No separator is set, so `*` and `?` match a slash too."""
    matcher = matcher_for(pattern)
    return matcher is not None and matcher.matches(text.encode(errors="surrogateescape"), {})


def doublestar_match(pattern: str, path: str) -> bool:
    """Globs in `valueFiles`. Only `**` as a whole segment crosses a slash."""
    return _matches(_compile(_Doublestar, pattern), path)


def path_match(pattern: str, path: str) -> bool:
    """Go's `path.Match`: no braces, and `**` is `*`."""
    return _matches(_compile(_GoPath, pattern), path)


def url_match(pattern: str, url: str) -> bool:
    """A project's `sourceRepos`. `*` stops at a slash, and `**` crosses it wherever it stands."""
    return _matches(_compile(_Url, pattern), url)


def is_valid_gobwas(pattern: str) -> bool:
    return matcher_for(pattern) is not None


def is_valid_doublestar(pattern: str) -> bool:
    return _compile(_Doublestar, pattern) is not None


def _matches(step: Step | None, text: str) -> bool:
    return step is not None and len(text) in step(text, {0})


@lru_cache(maxsize=512)
def _compile(dialect: type[_GoPath], pattern: str) -> Step | None:
    try:
        return dialect(pattern).sequence(0)
    except _BadPattern:
        return None


def _one(accepts: Callable[[str], bool]) -> Step:
    return lambda text, positions: {at + 1 for at in positions if at < len(text) and accepts(text[at])}


def _anything(text: str, positions: set[int]) -> set[int]:
    return set(range(min(positions), len(text) + 1))


def _within_segment(text: str, positions: set[int]) -> set[int]:
    reached = set(positions)
    for at in range(min(positions), len(text)):
        if at in reached and text[at] != "/":
            reached.add(at + 1)
    return reached


def _whole_segments(text: str, positions: set[int]) -> set[int]:
    return positions | {at + 1 for at in range(min(positions), len(text)) if text[at] == "/"}


def _all_below(text: str, positions: set[int]) -> set[int]:
    return {len(text)} if any(text[at : at + 1] in ("", "/") for at in positions) else set()


class _GoPath:
    has_braces = False
    negations: tuple[str, ...] = ("^",)

    def __init__(self, pattern: str) -> None:
        self.pattern, self.at = pattern, 0

    def peek(self) -> str:
        return self.pattern[self.at : self.at + 1]

    def take(self) -> str:
        if not (character := self.peek()):
            raise _BadPattern
        self.at += 1
        return character

    def skip(self, *options: str) -> bool:
        found = self.peek() in options
        self.at += found
        return found

    def sequence(self, depth: int) -> Step:
        steps = []
        while self.peek() and not (depth and self.peek() in ",}"):
            steps.append(self.part(depth))

        def each(text: str, positions: set[int]) -> set[int]:
            for step in steps:
                if not (positions := step(text, positions)):
                    break
            return positions

        return each

    def part(self, depth: int) -> Step:
        if self.has_braces and self.skip("{"):
            return self.alternatives(depth + 1)
        if self.skip("["):
            negated, ranges = self.skip(*self.negations), list(self.ranges())
            return _one(lambda character: any(low <= character <= high for low, high in ranges) != negated)
        return self.wildcard() or _one(self.literal().__eq__)

    def wildcard(self) -> Step | None:
        return _within_segment if self.skip("*") else _one("/".__ne__) if self.skip("?") else None

    def literal(self) -> str:
        self.skip("\\")
        return self.take()

    def ranges(self) -> Iterator[tuple[str, str]]:
        while True:
            low = self.class_member()
            yield low, self.class_member() if self.skip("-") else low
            if self.skip("]"):
                return

    def class_member(self) -> str:
        if self.peek() in "-]":
            raise _BadPattern
        return self.literal()

    def alternatives(self, depth: int) -> Step:
        if depth > _DEEPEST_BRACES:
            raise _BadPattern
        options = [self.sequence(depth)]
        while self.skip(","):
            options.append(self.sequence(depth))
        self.take()
        return lambda text, positions: {at for option in options for at in option(text, positions)}


class _Url(_GoPath):
    negations = ("!",)

    def wildcard(self) -> Step | None:
        if self.pattern.startswith("**", self.at):
            self.at += 2
            return _anything
        return super().wildcard()


class _Doublestar(_GoPath):
    has_braces = True
    negations = ("^", "!")

    def wildcard(self) -> Step | None:
        if self.pattern[self.at :] == "/**":
            self.at += 3
            return _all_below
        if (self.at == 0 or self.pattern[self.at - 1] in "/{,") and self.pattern[self.at : self.at + 3] in (
            "**/",
            "**",
        ):
            self.at += 2
            return _whole_segments if self.skip("/") else _anything
        return super().wildcard()

    def ranges(self) -> Iterator[tuple[str, str]]:
        if self.peek() == "]":
            raise _BadPattern
        while not self.skip("]"):
            low = self.literal()
            is_range = self.pattern[self.at : self.at + 2] != "-]" and self.skip("-")
            yield low, self.literal() if is_range else low
