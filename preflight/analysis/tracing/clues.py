"""Keys and values that the user wrote and that look like a rendered field, each with a change to test it by."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from preflight.analysis.tracing.field import Field, altered
from preflight.documents.embedded import embedded_file
from preflight.documents.nodes import KeyPath, Node, Scalar
from preflight.helm.spelling import letters
from preflight.model.files import Location

_MOST_LEAVES = 8
_MOST_LINES = 4
_SHORTEST_INSIDE_A_WORD = 4


class Written(NamedTuple):
    root: Node
    """The document."""
    path: KeyPath
    node: Node

    @property
    def key(self) -> Node:
        return (self.root.key_at(*self.path) if self.path else None) or self.node


class Clue(NamedTuple):
    written: Written
    replacement: str
    """In JSON, the value or the key that a trial puts in its place."""
    is_whole: bool = False
    """Whether it accounts for all of the field."""
    is_key: bool = False
    line: int = 0
    """Which line of a string it is on."""

    def location(self, label: str = "") -> Location:
        node = self.written.node
        if self.line and isinstance(node, Scalar):
            return (embedded_file(node) if self.written.path else node.file).at(self.line, label)
        is_one_line = isinstance(node, Scalar) and node.style not in ("|", ">") and node.text
        return (node if is_one_line and not self.is_key else self.written.key).location(label)


def written_in(root: Node) -> Iterator[Written]:
    return (Written(root, path, node) for path, node in root.walk() if path or isinstance(node, Scalar))


def clues_to(field: Field, among: Iterable[Written]) -> list[Clue]:
    if field.is_key:
        return [clue for written in among for clue in _to_key(str(field.path[-1]), written)]
    value = field.value
    if isinstance(value, dict | list):
        texts = [*islice((text for text in _leaves(value) if text), _MOST_LEAVES + 1)]
        texts = texts if len(texts) <= _MOST_LEAVES else []
        return [clue for written in among for clue in _to_collection(field, value, texts, written)]
    texts = [_text(value), *_decoded(value)]
    return [clue for written in among for text in texts for clue in _to_text(text, field.path, written)]


def changed(written: Written, is_whole: bool = False) -> Clue:
    """The clue that tests a value as a whole."""
    return Clue(written, json.dumps(_other(written.node.plain())), is_whole)


def likeness(one: KeyPath, other: KeyPath) -> int:
    """For how many keys the two paths end alike. `podLabels` ends like `labels`."""
    first, second = ([step.lower() for step in reversed(path) if isinstance(step, str)] for path in (one, other))
    pairs = [*zip(first, second, strict=False)]
    return next((at for at, (a, b) in enumerate(pairs) if not (a.endswith(b) or b.endswith(a))), len(pairs))


def with_changes(value: Any, clues: Iterable[Clue]) -> Any:
    """Changes a plain document in place, from the deepest clue up, so that each path still holds."""
    holder = [value]
    for clue in sorted(clues, key=lambda clue: (-len(clue.written.path), clue.is_key)):
        *above, last = 0, *clue.written.path
        parent: Any = holder
        for step in above:
            parent = parent[step]
        new = json.loads(clue.replacement)
        if clue.is_key:
            parent[new] = parent.pop(last, None)
        elif clue.line:
            lines = parent[last].split("\n")
            lines[clue.line - 1] = new
            parent[last] = "\n".join(lines)
        else:
            parent[last] = new
    return holder[0]


def _to_key(key: str, written: Written) -> Iterator[Clue]:
    node = written.node
    if written.path[-1:] == (key,):
        yield Clue(written, json.dumps(altered(key)), is_whole=True, is_key=True)
    elif isinstance(node, Scalar) and node.value == key:
        yield changed(written, is_whole=True)
    else:
        yield from _inside(key, written, "")


def _to_collection(field: Field, value: Any, texts: list[str], written: Written) -> Iterator[Clue]:
    if isinstance(written.node, Scalar):
        found = (clue for text in texts for clue in _to_text(text, (), written))
        yield from (clue._replace(is_whole=False) for clue in islice(found, 1))
    elif likeness(written.path, field.path) and written.node.plain() == value:
        yield changed(written, is_whole=True)


def _to_text(text: str, path: KeyPath, written: Written) -> Iterator[Clue]:
    node = written.node
    if written.path[-1:] == (text,):
        yield Clue(written, json.dumps(altered(text)), is_whole=True, is_key=True)
    if not isinstance(node, Scalar):
        return
    own = _text(node.value)
    if own.strip() == text.strip():
        if text or likeness(written.path, path):
            yield changed(written, is_whole=True)
    elif own and not isinstance(node.value, bool) and _is_part(own, text):
        yield changed(written)
    elif text:
        yield from _inside(text, written, next((step for step in reversed(path) if isinstance(step, str)), ""))


def _inside(text: str, written: Written, key: str) -> Iterator[Clue]:
    """The lines of a longer string that hold the text: a block for `tpl`, a patch, `KEY=value`."""
    whole = written.node.string_at()
    if text not in whole:
        return
    lines, pattern = whole.split("\n"), _as_word(text)
    found = [(number, match) for number, line in enumerate(lines, 1) for match in [*pattern.finditer(line)][-1:]]
    for number, match in sorted(found, key=lambda pair: key not in pair[1].string)[:_MOST_LINES]:
        other = {"true": "false", "false": "true"}.get(text) or altered(text)
        line = match.string[: match.start()] + other + match.string[match.end() :]
        yield Clue(written, json.dumps(line), is_whole=True, line=number)


def _is_part(part: str, text: str) -> bool:
    """Templates change the case and the punctuation of what they put in names and labels."""
    if len(bare := letters(part)) >= _SHORTEST_INSIDE_A_WORD:
        return len(part) <= 2 * len(text) and bare in letters(text)
    return part in text and _as_word(part).search(text) is not None


def _as_word(text: str) -> re.Pattern[str]:
    if len(text) > 2 * _SHORTEST_INSIDE_A_WORD:
        return re.compile(re.escape(text))
    first, last = ("[0-9]" if end.isdigit() else "[A-Za-z]" if end.isalpha() else "(?!)" for end in (text[0], text[-1]))
    return re.compile(f"(?<!{first}){re.escape(text)}(?!{last})")


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _decoded(value: object) -> list[str]:
    try:
        return [base64.b64decode(value, validate=True).decode()] if value and isinstance(value, str) else []
    except ValueError:
        return []


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield _text(value)


def _other(value: Any) -> Any:
    if isinstance(value, dict):
        return {**value, "preflight": next(iter(value.values()), "x")}
    if isinstance(value, list):
        return [*value, value[-1] if value else "x"]
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 1
    text = value or ""
    # The inside of an action must stay as it is.
    return f"{text}x" if text.rstrip("\"' \n").endswith("}}") else altered(text)
