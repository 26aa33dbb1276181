"""Which lines of a YAML file lean on which, so that a part of the file keeps the shape that it had in the whole."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from preflight.documents.nodes import Node, Scalar
from preflight.documents.stream import readable_documents
from preflight.model.files import SourceFile

_LEAD = re.compile(r"[ \t]*(?:-(?:[ \t]+|$))*")
_ANCHOR_OR_ALIAS = re.compile(r"(?<![^\s\[{,])([&*])([\w-]+)")
_KEY = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'#\[{][^#]*?)[ \t]*:(?=\s|$)""")
_OPENS_SOMETHING = re.compile(r"\s*((?:[&!]\S*\s*)*(?:[|>][-+\d]*|[\[{])?)\s*(?:#.*)?")
_CLOSERS = re.compile(r"[\]}][\]}, ]*")
_ANCHOR = re.compile(r"\s*&[\w-]+")


class Outline:
    """Lines count from 1. It goes by indentation, so it serves for files that do not parse as well."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        starts = [*file.line_starts[: file.line_count], len(file.text)]
        self.lines = {number: file.text[starts[number - 1] : starts[number]] for number in range(1, len(starts))}
        self._needs: defaultdict[int, set[int]] = defaultdict(set)
        self._needed_by: defaultdict[int, set[int]] = defaultdict(set)
        self._inside_strings: set[int] = set()
        for document in readable_documents(file):
            self._link_multiline_values(document)
        self._link_by_indentation()

    def with_context(self, lines: Iterable[int]) -> frozenset[int]:
        """`lines`, and the parents, anchors and closing brackets that they need."""
        return _reachable(lines, self._needs)

    def with_dependants(self, line: int) -> frozenset[int]:
        return _reachable([line], self._needed_by)

    def holds_others(self, line: int, among: Collection[int]) -> bool:
        return any(other in among for other in self._needed_by.get(line, ()))

    def is_only_a_key(self, line: int) -> bool:
        key = _KEY.match(self._content(line))
        return key is not None and _OPENS_SOMETHING.fullmatch(self._content(line), key.end()) is not None

    def blanked(self, line: int, *, keep_as_comment: bool = False) -> str:
        """The line with its shape kept and its words replaced."""
        text, content = self.lines[line], self._content(line)
        body = text.rstrip("\r\n")
        lead, ending = body[: len(body) - len(content)], text[len(body) :]
        key = _KEY.match(content)
        if line in self._inside_strings:
            shape = "x" + content[-1:] * (content.endswith(("'", '"')) and line in self._needed_by)
        elif content.startswith("#"):
            shape = "#"
        elif closers := _CLOSERS.match(content):
            shape = closers[0]
        else:
            shape = (f"x{line}: " if key else "") + _blank_value(content[key.end() :] if key else content)
        return f"{lead}{shape.rstrip()}{f' # {content}' if keep_as_comment else ''}{ending}"

    def _content(self, line: int) -> str:
        return _LEAD.sub("", self.lines[line].rstrip("\r\n"), count=1)

    def _link(self, line: int, needed: int) -> None:
        if line != needed:
            self._needs[line].add(needed)
            self._needed_by[needed].add(line)

    def _link_multiline_values(self, document: Node) -> None:
        seen, pending = set(), [document]
        while pending:
            node = pending.pop()
            if id(node) in seen:
                continue
            seen.add(id(node))
            pending += [child for _, child in node.children()]
            is_bracketed = node.style in ("'", '"') if isinstance(node, Scalar) else getattr(node, "flow", False)
            if not is_bracketed and not (isinstance(node, Scalar) and node.style):
                continue
            first, last = node.line, self.file.line_of(node.end - 1)
            if isinstance(node, Scalar):
                self._inside_strings.update(range(first + 1, last + 1))
            for line in range(first + 1, last + 1):
                self._link(line, first)
            if is_bracketed:
                self._link(first, last)

    def _link_by_indentation(self) -> None:
        parents: list[tuple[float, int]] = []
        anchors: dict[str, int] = {}
        for line, text in self.lines.items():
            content = text.lstrip(" ")
            if line in self._inside_strings or content.lstrip()[:1] in ("", "#"):
                continue
            # A list may be indented no further than its key.
            depth = len(text) - len(content) + (0.5 if content[:2].rstrip() == "-" else 0)
            while parents and parents[-1][0] >= depth:
                parents.pop()
            if parents:
                self._link(line, parents[-1][1])
            parents.append((depth, line))
            for sign, name in _ANCHOR_OR_ALIAS.findall(content):
                if sign == "&":
                    anchors[name] = line
                elif name in anchors:
                    self._link(line, anchors[name])


def _blank_value(value: str) -> str:
    if opener := _OPENS_SOMETHING.fullmatch(value):
        return opener[1]
    anchor = _ANCHOR.match(value)
    return f"{anchor[0].strip()} x" if anchor else "x"


def _reachable(lines: Iterable[int], links: dict[int, set[int]]) -> frozenset[int]:
    found = set(lines)
    frontier = found
    while frontier:
        frontier = set().union(*(links[line] for line in frontier if line in links)) - found
        found |= frontier
    return frozenset(found)
