"""The library's matchers. They work on UTF-8 and count lengths in characters, and mix the two up as it does."""

from __future__ import annotations

from itertools import accumulate, pairwise

from preflight.argocd.globs.gobwas.syntax import Characters
from preflight.model.errors import PreflightError

UNKNOWN = -1
Found = tuple[int, list[int]] | None
"""Where a match starts, and the lengths that it can have."""
Known = dict[tuple["Matcher", bytes], bool]
"""The answers so far, without which some patterns would take exponential time."""


class GlobCrash(PreflightError):
    """The library panics, and the repo-server fails the Application with this message."""


class Matcher:
    length = UNKNOWN

    def matches(self, text: bytes, known: Known) -> bool:
        raise NotImplementedError

    def find(self, text: bytes, known: Known) -> Found:
        return None


class Text(Matcher):
    def __init__(self, text: bytes) -> None:
        self.text, self.length = text, len(_characters(text))

    def matches(self, text: bytes, known: Known) -> bool:
        return text == self.text

    def find(self, text: bytes, known: Known) -> Found:
        return (text.find(self.text), [len(self.text)]) if self.text in text else None


class One(Matcher):
    length = 1

    def __init__(self, characters: Characters) -> None:
        self.characters = characters
        self.excluded = characters.members if characters.negated and not characters.is_range else None

    def matches(self, text: bytes, known: Known) -> bool:
        members, is_range, negated = self.characters
        found = _characters(text) or "\ufffd"
        return len(found) == 1 and (members[0] <= found <= members[1] if is_range else found in members) != negated

    def find(self, text: bytes, known: Known) -> Found:
        spans = pairwise(_edges(text))
        return next(((start, [end - start]) for start, end in spans if self.matches(text[start:end], known)), None)


class Ends(Matcher):
    """`*`, `a*`, `*b`, `a*b` or `*c*`."""

    def __init__(self, prefix: bytes = b"", inside: bytes = b"", suffix: bytes = b"") -> None:
        self.prefix, self.inside, self.suffix = prefix, inside, suffix

    def matches(self, text: bytes, known: Known) -> bool:
        return text.startswith(self.prefix) and self.inside in text and text.endswith(self.suffix)

    def find(self, text: bytes, known: Known) -> Found:
        start, wanted = text.find(self.prefix), self.suffix or self.inside or self.prefix
        if start < 0 or wanted not in (rest := text[start:]):
            return None
        first_end = rest.find(wanted) + len(wanted)
        if not self.suffix:
            return start, [first_end + edge for edge in _edges(rest[first_end:])]
        if not self.prefix:
            return 0, [first_end]
        return start, list(accumulate(len(piece) + len(wanted) for piece in rest.rsplit(wanted)[:-1]))


class Counted(Matcher):
    """A run of `?` and `*`, or of one negated list."""

    def __init__(self, count: int, or_more: bool, excluded: bytes) -> None:
        self.count, self.or_more, self.excluded = count, or_more, excluded

    def matches(self, text: bytes, known: Known) -> bool:
        length = len(_characters(text))
        fits = length >= self.count if self.or_more else length == self.count
        return fits and not (self.excluded and self.excluded in text)

    def find(self, text: bytes, known: Known) -> Found:
        edges = _edges(text.partition(self.excluded)[0] if self.excluded else text)
        lengths = edges[self.count : None if self.or_more else self.count + 1]
        return (0, lengths) if lengths else None


class Row(Matcher):
    def __init__(self, parts: list[Matcher]) -> None:
        self.parts, self.length = parts, sum(part.length for part in parts)

    def matches(self, text: bytes, known: Known) -> bool:
        return len(_characters(text)) == self.length and self._starts(text, known)

    def find(self, text: bytes, known: Known) -> Found:
        starts = (start for start in _edges(text)[:-1] if len(text) - start >= self.length)
        return next(((start, [self.length]) for start in starts if self._starts(text[start:], known)), None)

    def _starts(self, text: bytes, known: Known) -> bool:
        for part in self.parts:
            starts = _edges(text)[:-1]
            if len(starts) < part.length:
                return False
            if not starts:
                raise GlobCrash("runtime error: slice bounds out of range")
            # Of the part's last character only one byte is taken, and a part of length 0 is given all the rest.
            end = starts[part.length - 1] + 1
            if not part.matches(text[:end], known):
                return False
            text = text[end:]
        return True


class AnyOf(Matcher):
    def __init__(self, options: list[Matcher]) -> None:
        self.options = options
        lengths = [option.length for option in options]
        # Options of unknown length do not count until one of known length has been seen.
        counted = set(lengths[next((at for at, length in enumerate(lengths) if length != UNKNOWN), 0) :])
        self.length = counted.pop() if len(counted) == 1 else UNKNOWN

    def matches(self, text: bytes, known: Known) -> bool:
        return any(option.matches(text, known) for option in self.options)

    def find(self, text: bytes, known: Known) -> Found:
        finds = [found for option in self.options if (found := option.find(text, known))]
        if not finds:
            return None
        first = min(start for start, _ in finds)
        return first, sorted({length for start, lengths in finds if start == first for length in lengths})


class Around(Matcher):
    def __init__(self, left: Matcher | None, middle: Matcher, right: Matcher | None) -> None:
        self.left, self.middle, self.right = left or Text(b""), middle, right or Text(b"")
        lengths = [self.left.length, middle.length, self.right.length]
        self.length = UNKNOWN if UNKNOWN in lengths else sum(lengths)

    def matches(self, text: bytes, known: Known) -> bool:
        if (self, text) not in known:
            known[self, text] = self.length <= len(text) and self._search(text, known)
        return known[self, text]

    def _search(self, text: bytes, known: Known) -> bool:
        at, limit = max(self.left.length, 0), len(text) - max(self.right.length, 0)
        while at < limit and (found := self.middle.find(text[at:limit], known)):
            at += found[0]
            rests = (text[at + length :] for length in reversed(found[1]))
            if self.left.matches(text[:at], known) and any(self.right.matches(rest, known) for rest in rests):
                return True
            at += _edges(text[at : at + 4] or b" ")[1]
        return False


def _characters(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def _edges(text: bytes) -> list[int]:
    """Where each character starts, and where the last ends."""
    if text.isascii():
        return list(range(len(text) + 1))
    return [0, *accumulate(len(character.encode(errors="surrogateescape")) for character in _characters(text))]
