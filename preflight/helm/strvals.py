"""The syntax and the types of Helm's `--set` and `--set-string`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from preflight.documents.nodes import Entry, KeyPath, Mapping, Node, ScalarValue, Sequence, is_null, node_from

MAX_INDEX = 65536
MAX_DEPTH = 30

_WORDS: dict[str, ScalarValue] = {"true": True, "false": False, "null": None, "0": 0}
_INTEGER = re.compile(r"(?:[-+]0*|(?!0))[0-9]{1,19}")
_Collection = TypeVar("_Collection", Mapping, Sequence)


class SetError(ValueError):
    """Helm refuses the argument."""


class Assignment(NamedTuple):
    path: KeyPath
    value: ScalarValue | list[ScalarValue]
    cut_short: bool = False
    """The argument ends at the `=`. Helm then stops before it adds a new item to a list."""


def typed(text: str) -> ScalarValue:
    """What `--set` makes of a word. It knows no floats, and a leading zero keeps a number a string."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        number = int(text.lstrip("+-").lstrip("0") or "0") * (-1 if text.startswith("-") else 1)
        return number if -(2**63) <= number < 2**63 else text
    return text


def parse_set(argument: str, as_string: bool = False) -> list[Assignment]:
    """The assignments in one argument, such as `a.b[0]=1,c={x,y}`."""
    return list(_Scanner(argument, as_string).assignments())


class Assigner:
    """Applies assignments to `values`. A map or list is copied when it is first changed, and only then."""

    def __init__(self, values: Mapping) -> None:
        self._values = values
        self._copies: set[Node] = set()

    def result(self) -> Mapping:
        """The values so far, which later assignments leave alone."""
        while self._copies:
            if isinstance(node := self._copies.pop(), Mapping):
                node.written = list(node.entries.values())
        return self._values

    def assign(self, assignment: Assignment, key_at: Node, value_at: Node) -> None:
        """New keys are placed at `key_at`, and the new value at `value_at`. A SetError leaves all as it was."""

        def into_map(node: Node | None, path: KeyPath) -> Mapping:
            name, rest = str(path[0]), path[1:]
            old = node.get(name) if node else None
            if rest and old and not isinstance(old, Sequence if isinstance(rest[0], int) else Mapping):
                raise SetError(f"unable to parse key: {name} already holds another type of value")
            new = put(old, rest)
            # Only an empty key, as in `a.=x`, leaves the map below empty.
            is_hollow = isinstance(new, Mapping) and not new.entries
            if is_hollow and not assignment.cut_short:
                raise SetError(f'key map "{name}" has no value')
            changed = self._editable_map(node)
            if name and not is_hollow:
                changed.entries[name] = Entry(node_from(name, key_at), new)
            return _placed(changed, key_at)

        def into_list(node: Node | None, index: int, rest: KeyPath) -> Sequence:
            old = node.get(index) if node else None
            if rest and isinstance(rest[0], int) and not is_null(old) and not isinstance(old, Sequence):
                raise SetError(f"unable to parse key: item {index} is not a list")
            is_set = old or not (assignment.cut_short and any(isinstance(step, str) for step in rest))
            new = put(old, rest) if is_set else None
            changed = self._editable_list(node)
            if new:
                changed.items += [node_from(None, key_at)] * (index + 1 - len(changed.items))
                changed.items[index] = new
            return _placed(changed, key_at)

        def put(node: Node | None, path: KeyPath) -> Node:
            if not path:
                return node_from(assignment.value, value_at)
            return into_list(node, path[0], path[1:]) if isinstance(path[0], int) else into_map(node, path)

        self._values = into_map(self._values, assignment.path)

    def _editable_map(self, node: Node | None) -> Mapping:
        if not (isinstance(node, Mapping) and node in self._copies):
            node = Mapping(self._values.file, 0, 0, dict(node.entries_at()) if node else {})
            self._copies.add(node)
        return node

    def _editable_list(self, node: Node | None) -> Sequence:
        if not (isinstance(node, Sequence) and node in self._copies):
            node = Sequence(self._values.file, 0, 0, list(node.items_at()) if node else [])
            self._copies.add(node)
        return node


def _placed(node: _Collection, at: Node) -> _Collection:
    node.file, node.start, node.end = at.file, at.start, at.end
    return node


class _Scanner:
    def __init__(self, text: str, as_string: bool) -> None:
        self.text, self.as_string, self.position = text, as_string, 0

    def assignments(self) -> Iterator[Assignment]:
        while path := self._path():
            if self.position == len(self.text):
                yield Assignment(path, "", cut_short=True)
            elif self._takes("{"):
                yield Assignment(path, self._list())
            else:
                yield Assignment(path, self._typed(self._until(",")[0]))

    def _path(self) -> KeyPath:
        """The key up to its `=`; empty at the end of the argument."""
        path: list[str | int] = []
        stop = "."
        while stop != "=":
            if len(path) > 2 * MAX_DEPTH or sum(isinstance(step, str) for step in path) > MAX_DEPTH:
                raise SetError(f"value name nested level is greater than maximum supported nested level of {MAX_DEPTH}")
            if stop == "[":
                path.append(self._index())
                word, stop = self._until("[.=")
                if word:
                    raise SetError(f"unexpected data at end of array index: {word!r}")
            else:
                word, stop = self._until("=[,.")
                if stop == "," or (word and not stop):
                    raise SetError(f'key "{word}" has no value' + (" (cannot end with ,)" if stop else ""))
                path.append(word)
            if not stop:
                return ()
        return tuple(path)

    def _index(self) -> int:
        word, stop = self._until("]")
        if not stop or not re.fullmatch(r"[-+]?[0-9]{1,18}", word):
            raise SetError(f"error parsing index: {word!r} is not a number")
        if not 0 <= int(word) <= MAX_INDEX:
            raise SetError(f"index {word} is not between 0 and {MAX_INDEX}")
        return int(word)

    def _list(self) -> list[ScalarValue]:
        items, stop = [], ","
        while stop == ",":
            word, stop = self._until(",}")
            if not stop:
                raise SetError("list must terminate with '}'")
            items.append(self._typed(word))
        self._takes(",")
        return items

    def _typed(self, word: str) -> ScalarValue:
        return word if self.as_string else typed(word)

    def _takes(self, character: str) -> bool:
        found = self.text.startswith(character, self.position)
        self.position += found
        return found

    def _until(self, stops: str) -> tuple[str, str]:
        """The text before the next unescaped stop, and that stop, which is "" at the end."""
        word: list[str] = []
        while self.position < len(self.text):
            character = self.text[self.position]
            self.position += 1
            if character in stops:
                return "".join(word), character
            if character == "\\":
                character = self.text[self.position : self.position + 1]
                self.position += len(character)
            word.append(character)
        return "".join(word), ""
