"""How Helm 3 and Helm 4 read one values file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from preflight.documents.characters import ODD_BYTE
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Entry, Mapping, Node, is_null
from preflight.documents.parse import UNMARSHALING, Parsed, go_type_mismatch, parse_text
from preflight.documents.stream import parse_piece, split_documents
from preflight.model.files import SourceFile


class Reading(NamedTuple):
    values: Mapping | None
    """None if Helm rejects the file."""
    error: DecodeError | None = None
    documents: tuple[Mapping, ...] = ()
    """The documents that Helm read, as they were written."""
    unread: tuple[tuple[int, int], ...] = ()
    """The spans of the text that Helm never parsed. They may hold nothing but comments."""


def read_values(file: SourceFile, helm_major: int, chart_default: bool = False) -> Reading:
    """`chart_default` is for a chart's own values.yaml, from which the chart loader first strips a UTF-8 BOM."""
    bom = "\ufeff" if file.bom and not (chart_default and file.encoding == "utf-8") else ""
    try:
        if helm_major < 4:
            return _reading(file, [(_as_values(_parse_whole(file, file.data, bom)), len(file.text))])
        parts = list(_every_document(file, bom))
        return _reading(file, [*parts, (Parsed(None, parts[-1][1] if parts else 0), len(file.text))])
    except DecodeError as error:
        return Reading(None, error.detached())


def merge_maps(*layers: Mapping) -> Mapping:
    """Helm's merge of each values file over the one before: maps are merged, all else is replaced."""
    if len(layers) == 1:
        return layers[0]
    entries: dict[str, Entry] = {}
    maps: dict[str, list[Mapping]] = {}
    for layer in layers:
        entries.update(layer.entries)
        for name, (_, value) in layer.entries.items():
            if isinstance(value, Mapping):
                maps.setdefault(name, []).append(value)
            else:
                maps.pop(name, None)
    for name, below in maps.items():
        entries[name] = Entry(entries[name].key, merge_maps(*below))
    return Mapping(layers[-1].file, layers[-1].start, layers[-1].end, entries, layers[-1].flow)


def _every_document(file: SourceFile, bom: str) -> Iterator[tuple[Parsed, int]]:
    # The splitter works on bytes. In UTF-16 it finds no separator, but it does end the text with a one-byte line end.
    is_utf8 = file.encoding == "utf-8"
    text = bom + file.text if is_utf8 else file.data.decode(errors="surrogateescape")
    step = "error reading yaml document"
    try:
        for piece in split_documents(file, text, -len(bom)):
            step = "cannot unmarshal yaml document"
            if is_utf8:
                yield _as_values(parse_piece(file, piece)), piece.start + len(piece.text)
            else:
                data = piece.text.replace("\r\n", "\n", text.count("\r\n")).encode(errors="surrogateescape")
                yield _as_values(_parse_whole(file, data, bom)), len(file.text)
            step = "error reading yaml document"
    except DecodeError as error:
        raise error.within(step) from None


def _parse_whole(file: SourceFile, data: bytes, bom: str) -> Parsed:
    if file.encoding == "utf-8":
        return parse_text(file, bom + file.text, -len(bom))
    if not data.startswith(file.bom):
        return parse_text(file, data.decode(errors="surrogateescape"), 0)
    # Unlike `file.text`, this keeps the half characters that go-yaml refuses.
    odd = len(data) % 2
    return parse_text(
        file, data[: len(data) - odd].decode(file.encoding, "surrogatepass") + ODD_BYTE * odd, -1, file.encoding
    )


def _as_values(parsed: Parsed) -> Parsed:
    root: Node | None = parsed.root
    if root is not None and not is_null(root) and not isinstance(root, Mapping):
        raise go_type_mismatch(root).within(UNMARSHALING)
    return parsed


def _reading(file: SourceFile, parts: list[tuple[Parsed, int]]) -> Reading:
    """`parts` pairs each parse with the end of the text that it was given."""
    documents = tuple(parsed.root for parsed, _ in parts if isinstance(parsed.root, Mapping))
    unread = tuple((parsed.end, end) for parsed, end in parts if parsed.end < min(end, len(file.text)))
    return Reading(merge_maps(*documents) if documents else Mapping(file, 0, 0, {}), None, documents, unread)
