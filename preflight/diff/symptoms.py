"""One change of the output, small enough to have one cause."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from preflight.argocd.controller.bodies import Body
from preflight.compare.lines import Hunk, hunks
from preflight.compare.objects import ABSENT, Change, FieldChange, canonical, leaves, value_at
from preflight.diff.edits import edits
from preflight.diff.secrets import decoded
from preflight.model.keys import ObjectKey

_WORD = re.compile(r"[^\W_]+(?:\.\d+)*")


class Symptom(NamedTuple):
    key: ObjectKey
    change: FieldChange
    """With an empty path, the object as a whole is added or removed."""
    lines: Hunk | None = None
    """The part of a text of several lines."""

    @property
    def is_whole_object(self) -> bool:
        return not self.change.path

    @property
    def is_on_new_side(self) -> bool:
        """Whether it has something to point at after the change."""
        return bool(self.lines.new) if self.lines else self.change.after is not ABSENT

    def texts(self, *, is_new: bool) -> list[str]:
        """Its lines or its scalars, on one side."""
        value = self.change.after if is_new else self.change.before
        if self.lines:
            span = self.lines.new if is_new else self.lines.old
            return list(value.split("\n")[span.start : span.stop])
        texts = [it if isinstance(it, str) else canonical(it) for _, it in leaves(value)]
        is_encoded = self.key[:2] == ("", "Secret") and self.change.path[:1] == ("data",)
        return [decoded(text) for text in texts] if is_encoded else texts

    def words(self) -> tuple[set[str], set[str]]:
        """Those that go, and those that come."""
        return differing(self.texts(is_new=False), self.texts(is_new=True))

    def persists_in(self, body: Body | None, base: Body | None) -> bool | None:
        """Whether a trial's object has this change. None if it has neither the change nor what was there before."""
        path, change, before, after, old_at, new_at = self.change
        if self.is_whole_object:
            return (body is None) == (change is Change.REMOVED)
        is_shifted = (
            any(isinstance(step, int) for step in path[:-1]) and old_at[: len(path) - 1] != new_at[: len(path) - 1]
        )
        if body is None or is_shifted or change is Change.MOVED:
            return None
        if isinstance(path[-1], int) and change is not Change.CHANGED:
            item = canonical(after if change is Change.ADDED else before)
            now, then = (_count(value_at(it, path[:-1]), item) for it in (body, base))
            return now > then if change is Change.ADDED else now < then
        value = value_at(body, path)
        if self.lines and isinstance(value, str):
            return self._lines_persist(before.split("\n"), value.split("\n"))
        return {canonical(before): False, canonical(after): True}.get(canonical(value))

    def _lines_persist(self, old: list[str], lines: list[str]) -> bool | None:
        assert self.lines
        own = self.lines.old
        near = [it for it in hunks(old, lines) if it.old.start <= own.stop and own.start <= it.old.stop]
        added, removed = {lines[at] for it in near for at in it.new}, {at for it in near for at in it.old}
        present = [line in added for line in self.texts(is_new=True)] + [at in removed for at in own]
        if all(present):
            return True
        return None if any(present) else False


def symptoms(key: ObjectKey, change: FieldChange) -> Iterator[Symptom]:
    before, after = change.before, change.after
    if isinstance(before, str) and isinstance(after, str) and ("\n" in before or "\n" in after):
        yield from (Symptom(key, change, edit) for edit in edits(before.split("\n"), after.split("\n")))
    else:
        yield Symptom(key, change)


def whole_object(key: ObjectKey, old: Any, new: Any) -> Symptom:
    """One of the two is None."""
    change = Change.ADDED if old is None else Change.REMOVED
    return Symptom(key, FieldChange((), change, old or ABSENT, new or ABSENT, (), ()))


def words_of(texts: Iterable[str]) -> set[str]:
    """A version such as 1.2.3 is one word."""
    return {word for text in texts for word in _WORD.findall(text)}


def differing(old: Iterable[str], new: Iterable[str]) -> tuple[set[str], set[str]]:
    before, after = words_of(old), words_of(new)
    return before - after, after - before


def _count(items: Any, item: str) -> int:
    return [*map(canonical, items)].count(item) if isinstance(items, list) else 0
