"""A field of a rendered object, and what becomes of it in another render."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from preflight.documents.nodes import KeyPath
from preflight.documents.stream import readable_documents
from preflight.model.files import SourceFile

Body = dict[str, Any]
ABSENT: Any = object()


class Effect(Enum):
    SAME = auto()
    CHANGED = auto()
    GONE = auto()
    UNKNOWN = auto()  # the trial does not render, or the field differs from one render to the next


class Field(NamedTuple):
    bodies: Sequence[Body]
    """All the objects of the source."""
    position: int
    path: KeyPath
    """It may go on inside a string that holds YAML."""
    is_key: bool = False
    """The question is why the key is there, and not why it has this value."""

    @property
    def body(self) -> Body:
        return self.bodies[self.position]

    @property
    def value(self) -> Any:
        return value_at(self.body, self.path)

    def settled(self) -> Field:
        """A missing field is its parent's lack, and an item of a list is known by its name or its first field."""
        path, is_key = self.path, self.is_key
        while value_at(self.body, path) is ABSENT:
            path, is_key = path[:-1], True
        while is_key and path and isinstance(path[-1], int):
            item = value_at(self.body, path)
            if isinstance(item, dict) and item:
                path = (*path, "name" if "name" in item else next(iter(item)))
            is_key = False
        return self._replace(path=path, is_key=is_key and bool(path))

    def effect(self, others: Sequence[Body]) -> Effect:
        """What a trial render did to the field. A key has changed if another has taken its place."""
        before, after = self.body, self.counterpart(others)
        for step in self.path[:-1] if self.is_key else self.path:
            before, after = _opened(before), _opened(after)
            before, after = before[step], _beside(before, after, step)
        if after is ABSENT:
            return Effect.GONE
        if not self.is_key:
            return Effect.SAME if before == after else Effect.CHANGED
        old, new = _opened(before), _opened(after)
        if isinstance(new, dict) and new.keys() - old.keys():
            return Effect.CHANGED if altered(str(self.path[-1])) in new else Effect.SAME
        return Effect.SAME if isinstance(new, dict) and self.path[-1] in new else Effect.GONE

    def counterpart(self, others: Sequence[Body]) -> Any:
        """The object in another render, where it may have another name."""
        old, new = [*map(_identity, self.bodies)], [*map(_identity, others)]
        own = old[self.position]
        if own in new:
            namesakes = [body for body, identity in zip(others, new, strict=True) if identity == own]
            return namesakes[min(old[: self.position].count(own), len(namesakes) - 1)]
        for is_alike in (lambda one: one[0] == own[0], lambda one: True):
            lost = [at for at, one in enumerate(old) if one not in new and is_alike(one)]
            gained = [at for at, one in enumerate(new) if one not in old and is_alike(one)]
            if len(lost) == len(gained):
                return others[gained[lost.index(self.position)]]
        return ABSENT


def value_at(value: Any, path: KeyPath) -> Any:
    for step in path:
        value = _opened(value)
        is_there = step in value if isinstance(value, dict) else isinstance(value, list) and step in range(len(value))
        if not is_there:
            return ABSENT
        value = value[step]
    return value


def altered(text: str) -> str:
    """Text of the same form, which a template is likely to accept and to sort in the same place."""
    for at in reversed(range(len(text))):
        if text[at].isascii() and text[at].isalnum():
            return text[:at] + chr(ord(text[at]) + (-1 if text[at] in "9zZ" else 1)) + text[at + 1 :]
    return f"{text}x"


def _identity(body: Body) -> tuple[str, ...]:
    return tuple(str(value_at(body, path)) for path in (("kind",), ("metadata", "name"), ("metadata", "namespace")))


def _opened(value: Any) -> Any:
    documents = readable_documents(SourceFile("", value.encode(errors="replace"))) if isinstance(value, str) else ()
    return documents[0].plain() if documents else value


def _beside(before: Any, after: Any, step: str | int) -> Any:
    """Where a list has grown or shrunk, an index means another item."""
    if isinstance(before, list) and isinstance(after, list) and len(before) != len(after):
        item = before[int(step)]
        name = value_at(item, ("name",))
        namesakes = (other for other in after if name is not ABSENT and value_at(other, ("name",)) == name)
        return item if item in after else next(namesakes, ABSENT)
    return value_at(after, (step,))
