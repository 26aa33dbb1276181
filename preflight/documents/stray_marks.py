"""What a byte order mark does to go-yaml when it is not the file's first.

At the start of each line, go-yaml looks for a mark to skip, but it looks at the start of its buffer. While that is a
mark, as it is in a file that was given two, each line loses its first character.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from preflight.documents.characters import BREAKS, LINE_BREAK, MARK, TOKEN_LOOKAHEAD, chunk_ends

_BLANK = f" \t{BREAKS}"
_CONTEXT = 1024
_BLOCK_HEADER = re.compile(r"[ \t][|>][-+0-9]{0,2}[ \t]*(?:#|$)")
_COMMENT = re.compile(r"(?:^|[ \t])#")
_STRUCTURE = re.compile(r"[-:?]\s|^\s*[\[{%]")
_STRING = r"""(?:"(?:\\.|[^"\\])*+"?|'(?:''|[^'])*+'?)"""
_QUOTED = r"""(?:^|[\[{,]|(?<=["']):|[-?:][ \t])[ \t]*+(?>(?:[&!]\S*+[ \t]++)*)""" + _STRING
_IN_LINE = f"[^{BREAKS}]"
# A line's content, which quotes can carry over more lines, and its comment.
_LINE = re.compile(rf"((?:{_QUOTED}|(?!(?<!\S)#){_IN_LINE}|(?!))*+)(#{_IN_LINE}*+)?(?:{LINE_BREAK.pattern})", re.DOTALL)
# A plain or block scalar takes the white space that follows it, and the search for a mark comes only after that.
_ENDS_IN_NO_SCALAR = re.compile(r"""(?:^|[:"'\[\]{},]|(?:^|\s)(?:-|---|\.\.\.|\?|[&*!]\S*))\s*$""")


def lost_characters(text: str, encoding: str, first: int) -> Iterator[int]:
    """The offsets of the characters that go-yaml skips. It starts at `first`, which is after the file's own mark."""
    if text.startswith(MARK, first):
        yield first
    for earlier_end, end in pairwise([first, *chunk_ends(text, encoding), len(text)]):
        if MARK in text[max(earlier_end - 3, first) : earlier_end + 1]:
            start = first if earlier_end == first else _refill_before(text, earlier_end)
            if text.startswith(MARK, start):
                yield from _line_starts(text, start, min(_refill_before(text, end) + 1, len(text)))


def _line_starts(text: str, start: int, end: int) -> Iterator[int]:
    in_scalar, has_structure, position = False, start > 1, start + 1
    while line := _LINE.match(text[position:end]):
        if line[1].strip(_BLANK):
            in_scalar = not (line[2] or _ENDS_IN_NO_SCALAR.search(line[1]))
            has_structure = has_structure or not in_scalar or bool(_STRUCTURE.search(line[1]))
            if not has_structure:
                return  # A plain scalar at the top takes all the lines that follow.
        elif line[2]:
            in_scalar = False
        position += line.end()
        if _BLOCK_HEADER.search(line[1]):
            position, in_scalar = _after_block_scalar(text, position, end, _indent(line[1])), True
        if position < end and not (in_scalar and text[position] in _BLANK):
            yield position
            position += 1


def _after_block_scalar(text: str, position: int, end: int, parent_indent: int) -> int:
    """Its lines hold no comment and no quotes, whatever they look like."""
    indent = 0
    while line_end := LINE_BREAK.search(text, position, end):
        if (line := text[position : line_end.start()]).strip(" "):
            indent = indent or max(_indent(line), parent_indent + 1)
            if _indent(line) < indent:
                break
        position = line_end.end()
    return position


def _refill_before(text: str, chunk_end: int) -> int:
    """Where the scanner first wants more characters than the chunk has left. The buffer then starts there."""
    return next(at for at in range(max(chunk_end - 3, 0), chunk_end + 1) if _lookahead(text, at) > chunk_end - at)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _lookahead(text: str, at: int) -> int:
    """How many characters the scanner wants to see at `at`, judged from the text around it."""
    here, before = text[at : at + 1], text[at - 1 : at] if at else " "
    if here in ("\r", "\n"):
        return 2
    *earlier, line = LINE_BREAK.split(text[max(at - _CONTEXT, 0) : at + 1])
    parent = next((other for other in reversed(earlier) if other.strip() and _indent(other) < _indent(line)), "")
    if _COMMENT.search(line) or _BLOCK_HEADER.search(parent):
        return 1
    if here in _BLANK:
        return 1 if before in _BLANK + ":," else 2
    starts_token = before in _BLANK + "[{,\"'" or here in "[]{}," or (here == ":" and text[at + 1 : at + 2] in _BLANK)
    return TOKEN_LOOKAHEAD if starts_token else 2
