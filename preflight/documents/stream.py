"""How Kubernetes cuts a file into documents: line by line, before any YAML parser sees it."""

from __future__ import annotations

import contextlib
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from preflight.documents.errors import LEFT_OUT, DecodeError
from preflight.documents.nodes import Node, Sequence, is_null
from preflight.documents.parse import UNMARSHALING, Parsed, parse_placed, parse_text
from preflight.model.files import SourceFile

T = TypeVar("T")

_BUFFER_BYTES = 4096
# Go's unicode.IsSpace. Python's str.strip() also takes U+001C to U+001F.
_GO_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_SEPARATOR = re.compile(r"\n---([^\n]*)(?=\n)")


class Piece(NamedTuple):
    start: int
    text: str


def split_documents(file: SourceFile, text: str, base: int = 0) -> Iterator[Piece]:
    """The pieces of `text`, which starts at offset `base`, as apimachinery's YAMLReader gives them."""
    text = _with_final_newline(text)
    start = 0
    # The added line end lets the pattern start with a literal, which makes the search many times faster.
    for separator in _SEPARATOR.finditer("\n" + text):
        line_start, rest = separator.start(), separator[1].strip(_GO_SPACE)
        if rest and not rest.startswith("#"):
            place = file.span(base + line_start, base + separator.end())
            raise DecodeError(f"invalid Yaml document separator: {LEFT_OUT}", place)
        if line_start > start:
            yield Piece(base + start, text[start:line_start])
            start = separator.end()
    if start < len(text):
        yield Piece(base + start, text[start:])


def parse_piece(file: SourceFile, piece: Piece) -> Parsed:
    """The line reader takes the carriage return off each line that had a line feed."""
    if "\r\n" not in piece.text:
        return parse_text(file, piece.text, piece.start)
    ends = re.compile("\r\n").finditer(piece.text, 0, len(file.text) - piece.start)
    removed = [end.start() - count for count, end in enumerate(ends)]
    text = piece.text.replace("\r\n", "\n", len(removed))
    return parse_placed(file, text, lambda offset: piece.start + offset + bisect_left(removed, offset))


def decode_stream(file: SourceFile, text: str, convert: Callable[[Node], T], *, falls_back: bool) -> Iterator[T]:
    """What YAMLOrJSONDecoder yields. `falls_back` is its newer way of trying YAML once JSON has failed."""
    head = text[:_BUFFER_BYTES].encode(errors="surrogateescape")[:_BUFFER_BYTES].decode(errors="replace")
    if not head.lstrip(_GO_SPACE).startswith("{"):
        yield from (value for document in _yaml_documents(file, text, 0, convert) for value in document)
        return
    from preflight.documents.go_json import JsonReader, with_offset

    reader, count, consumed = JsonReader(file, text), 0, 0
    try:
        while reader.peek():
            node = reader.read()
            if not is_null(node):
                yield convert(node)
            count, consumed = count + 1, reader.position
    except DecodeError as error:
        if falls_back and count > 1:
            raise
        start = _after_blank_rest_of_line(text, consumed) if falls_back else None
        if start is None:
            raise with_offset(error) from None
        documents = _yaml_documents(file, text[start:], start, convert)
        try:
            yield from next(documents, [])
        except DecodeError:
            raise with_offset(error) from None
        yield from (value for document in documents for value in document)


def readable_documents(file: SourceFile) -> list[Node]:
    """The documents that parse, for finding things in files that no tool was asked to read."""
    documents: list[Node] = []
    with contextlib.suppress(DecodeError):
        if file.text.lstrip().startswith("{"):
            return list(decode_stream(file, file.text, lambda node: node, falls_back=True))
        for piece in split_documents(file, file.text):
            with contextlib.suppress(DecodeError):
                root = parse_piece(file, piece).root
                documents += [root] if root and not is_null(root) else []
    return documents


def unwrapped(document: Node) -> list[Node]:
    """The objects in a document. To kubectl, whatever has a list of `items` is a List."""
    items = document.get("items")
    return items.items if isinstance(items, Sequence) else [document]


def objects_in(file: SourceFile) -> list[Node]:
    return [item for document in readable_documents(file) for item in unwrapped(document)]


def _yaml_documents(file: SourceFile, text: str, base: int, convert: Callable[[Node], T]) -> Iterator[list[T]]:
    """One list for each piece: empty for a piece that holds nothing."""
    for piece in split_documents(file, text, base):
        root = parse_piece(file, piece).root
        try:
            values = [] if root is None or is_null(root) else [convert(root)]
        except DecodeError as error:
            raise error.within(UNMARSHALING) from None
        yield values


def _with_final_newline(text: str) -> str:
    if not text or text.endswith("\n"):
        return text
    start = text.rfind("\n") + 1
    # An unfinished last line that exactly fills the line reader's buffer arrives together with EOF, and is lost.
    line, taken = text[start:].encode(errors="surrogateescape"), 0
    while len(line) - taken >= _BUFFER_BYTES:
        taken += _BUFFER_BYTES - line.startswith(b"\r", taken + _BUFFER_BYTES - 1)
    return text[:start] if taken == len(line) and not line.startswith(b"---") else text + "\n"


def _after_blank_rest_of_line(text: str, position: int) -> int | None:
    """Where YAML takes over from JSON. The decoder looks four bytes ahead, and gives up if it cannot."""
    while len(text[position : position + 4].encode(errors="surrogateescape")) >= 4 and text[position] != "\ufffd":
        if text[position] not in _GO_SPACE:
            return position
        position += 1
        if text[position - 1] == "\n":
            return position
    return None
