"""Builds nodes from parser events, with go-yaml's rules for keys, merges, aliases and limits."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ruamel.yaml import events

from preflight.documents.dialect import Dialect
from preflight.documents.errors import LEFT_OUT, DecodeError
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, Sequence, node_from
from preflight.documents.scalars import TAG_PREFIX, json_key, may_be_typed, resolve_plain, resolve_tagged
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile

MAX_DEPTH = 10_000
_MOST_MERGED_KEYS = 2_000_000
REFUSED_KEY = "\udc00"
"""Names a key that has no JSON form. No text that go-yaml accepts can hold it."""
# Twice as fast as `Entry(key, value)`.
_new_entry = partial(tuple.__new__, Entry)
Place = Callable[[int], int]
"""From an offset in the text that is parsed to one in the file."""


class SyntaxProblem(Exception):
    """A scanner or parser error of go-yaml that the C parser does not raise."""

    def __init__(self, problem: str, offset: int, *, has_line: bool = True) -> None:
        self.problem, self.offset, self.has_line = problem, offset, has_line


def is_merge_key(key: Node) -> bool:
    if not isinstance(key, Scalar) or key.text != "<<":
        return False
    return key.tag in ("!", TAG_PREFIX + "merge") or not (key.tag or key.style)


def allow_recursion(depth: int) -> None:
    """Go accepts nesting that is far past Python's default limit."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 4 * depth + 1000))


class Builder:
    """Builds one document. Go parses all of it before it decodes any, so decoding errors wait in `error`."""

    def __init__(self, file: SourceFile, dialect: Dialect, place: Place) -> None:
        self.file, self.dialect, self.place = file, dialect, place
        self.error: DecodeError | None = None
        self.may_not_fit_json = False
        self.position = 0
        self.last_styled: Scalar | None = None
        self._anchors: dict[str, Node] = {}
        self._sizes: dict[int, int] = {}
        self._decoded = 1
        self._aliased = 0
        self._merged_keys = 0
        self._levels = {"flow": 0, "block": 0, "implied": 0}
        self._error_at = 0

    def build(self, next_event: Any) -> Node:
        open_nodes: list[tuple[Mapping | Sequence, list[Node], str, int]] = []
        children: list[Node] = []
        file, place, is_rewritten = self.file, self.place, self.dialect.has_stand_ins
        while True:
            event = next_event()
            kind = type(event)
            node: Node
            if kind is events.ScalarEvent:
                text, style = event.value, event.style or ""
                self.position = end = event.end_mark.index
                node = Scalar(file, place(event.start_mark.index), place(end), text, text, style)
                self._decoded += 1
                if style:
                    self.last_styled = node
                if is_rewritten or event.anchor or event.ctag is not None or (not style and may_be_typed(text)):
                    self._resolve(node, event)
            elif kind is events.AliasEvent:
                node = self._alias(event)
            elif kind is events.MappingStartEvent or kind is events.SequenceStartEvent:
                collection, level = self._open(event, len(open_nodes))
                open_nodes.append((collection, children, level, self._decoded - 1))
                children = []
                continue
            else:
                node, outer, level, decoded_before = open_nodes.pop()
                self._close(node, children, level, event)
                if self._anchors:
                    self._sizes[id(node)] = self._decoded - decoded_before
                children = outer
            if not open_nodes:
                if not self.error:
                    self._check_aliasing(node)
                return node
            children.append(node)

    def _resolve(self, node: Scalar, event: Any) -> None:
        if self.dialect.has_stand_ins:
            node.value = node.text = self.dialect.restore(node.text, node.style)
        if event.ctag is not None:
            node.tag = str(event.ctag)
            try:
                node.value = resolve_tagged(node.tag, node.text)
            except ValueError as error:
                self._fail(str(error), node)
        elif not node.style:
            node.value = resolve_plain(node.text)
        if type(node.value) is float and not math.isfinite(node.value):
            self.may_not_fit_json = True
        if event.anchor:
            self._anchors[event.anchor] = node
            self._sizes[id(node)] = 1

    def _alias(self, event: Any) -> Node:
        start, self.position = event.start_mark.index, event.end_mark.index
        if event.anchor not in self._anchors:
            raise SyntaxProblem(f"unknown anchor '{event.anchor}' referenced", start, has_line=False)
        node = self._anchors[event.anchor]
        here = Mapping(self.file, self.place(start), self.place(self.position), {})
        if node.end < 0:
            self._fail(f"anchor '{event.anchor}' value contains itself", here)
        if self.error:
            return here
        self._check_aliasing(here)
        self._decoded += 1 + self._sizes[id(node)]
        self._aliased += self._sizes[id(node)]
        self._check_aliasing(here)
        # Reached through an alias, `<<` is an ordinary string.
        return node_from("<<", here) if is_merge_key(node) else node

    def _open(self, event: Any, depth: int) -> tuple[Mapping | Sequence, str]:
        start, self.position = event.start_mark.index, event.end_mark.index
        flow, opener = bool(event.flow_style), self.dialect.text[self.position - 1 : self.position]
        node: Mapping | Sequence
        if type(event) is events.MappingStartEvent:
            node = Mapping(self.file, self.place(start), -1, {}, flow)
            level = ("flow" if opener == "{" else "implied") if flow else "block"
        else:
            node = Sequence(self.file, self.place(start), -1, [], flow)
            level = "flow" if flow else "implied" if opener == "-" and start < self.position else "block"
        self._levels[level] += 1
        if depth > 100:
            if level != "implied" and self._levels[level] > MAX_DEPTH:
                raise SyntaxProblem(f"exceeded max depth of {MAX_DEPTH}", start)
            allow_recursion(depth)
            self.may_not_fit_json = True
        if event.anchor:
            self._anchors[event.anchor] = node
        self._decoded += 1
        return node, level

    def _close(self, node: Node, children: list[Node], level: str, event: Any) -> None:
        self._levels[level] -= 1
        if level == "flow":
            self.position = event.end_mark.index
        node.end = self.place(self.position)
        if isinstance(node, Sequence):
            node.items = children
        elif isinstance(node, Mapping):
            node.written = list(map(_new_entry, zip(children[::2], children[1::2], strict=True)))
            for entry in node.written:
                key = entry.key
                if type(key) is Scalar and type(key.value) is str and key.text != "<<":
                    node.entries[key.value] = entry
                else:
                    self._add_unusual_key(node, entry)

    def _add_unusual_key(self, mapping: Mapping, entry: Entry) -> None:
        key = entry.key
        if not isinstance(key, Scalar):
            go_type = "map[interface {}]interface {}" if isinstance(key, Mapping) else "[]interface {}"
            self._fail(f"invalid map key: {go_type}{{{LEFT_OUT}}}", key)
        elif is_merge_key(key):
            self._merge(mapping, entry)
        else:
            name = json_key(key.value)
            self.may_not_fit_json |= name is None
            mapping.entries[REFUSED_KEY if name is None else name] = entry

    def _merge(self, mapping: Mapping, entry: Entry) -> None:
        # A list that starts before the key was reached through an alias, which go-yaml does not merge.
        is_list = isinstance(entry.value, Sequence) and entry.value.start > entry.key.start
        self._decoded -= 1 + is_list
        for merged in reversed(entry.value.items_at() if is_list else [entry.value]):
            if not isinstance(merged, Mapping):
                self._fail("map merge requires map or sequence of maps as the value", entry.key)
            elif not self.error:
                mapping.entries.update(merged.entries)
                self._merged_keys += len(merged.entries)
        if self._merged_keys > _MOST_MERGED_KEYS:
            raise PreflightError(f"`<<` copies more than the limit of {_MOST_MERGED_KEYS:,} keys")

    def _check_aliasing(self, at: Node) -> None:
        if self._aliased > 100 and self._decoded > 1000:
            progress = min(max((self._decoded - 400_000) / 3_600_000, 0), 1)
            if self._aliased / self._decoded > 0.99 - 0.89 * progress:
                self._fail("document contains excessive aliasing", at)

    def _fail(self, problem: str, at: Node) -> None:
        # Keys are judged when their map closes, which is later than Go judges them.
        if not self.error or at.start < self._error_at:
            self.error, self._error_at = DecodeError(f"yaml: {problem}", at.location()), at.start
