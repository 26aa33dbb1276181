"""How Helm 3 and Helm 4 read one values file."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Entry, Mapping, Node, is_null
from preflight.documents.parse import UNMARSHALING, Parsed, go_type_mismatch, parse_text
from preflight.documents.stream import Piece, split_documents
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
            return _reading(file, [(_parse(file, bom + file.text, -len(bom)), len(file.text))])
        return _read_every_document(file, bom)
    except DecodeError as error:
        return Reading(None, error)


def merge_maps(base: Mapping, override: Mapping) -> Mapping:
    """Helm's merge of one values file over another: maps are merged, all else is replaced."""
    entries = dict(base.entries)
    for name, entry in override.entries.items():
        earlier = base.get(name)
        if isinstance(earlier, Mapping) and isinstance(entry.value, Mapping):
            entries[name] = Entry(entry.key, merge_maps(earlier, entry.value))
        else:
            entries[name] = entry
    return Mapping(override.file, override.start, override.end, entries, override.flow)


def _read_every_document(file: SourceFile, bom: str) -> Reading:
    if file.encoding == "utf-8":
        pieces = split_documents(file, bom + file.text, -len(bom))
    else:
        # The splitter works on bytes. It finds no separator in UTF-16, and ends the text with a one-byte line end.
        pieces = iter([Piece(-1, bom + file.text + ("" if file.data.endswith(b"\n") else "\udc0a"))])
    parts: list[tuple[Parsed, int]] = []
    while True:
        try:
            start, text = next(pieces)
        except StopIteration:
            break
        except DecodeError as error:
            raise error.within("error reading yaml document") from None
        try:
            parts.append((_parse(file, text, start), start + len(text)))
        except DecodeError as error:
            raise error.within("cannot unmarshal yaml document") from None
    last_end = parts[-1][1] if parts else 0
    return _reading(file, [*parts, (Parsed(None, last_end), len(file.text))])


def _parse(file: SourceFile, text: str, base: int) -> Parsed:
    parsed = parse_text(file, text, base, file.encoding)
    root: Node | None = parsed.root
    if root is not None and not is_null(root) and not isinstance(root, Mapping):
        raise go_type_mismatch(root).within(UNMARSHALING)
    return parsed


def _reading(file: SourceFile, parts: list[tuple[Parsed, int]]) -> Reading:
    """`parts` pairs each parse with the end of the text that it was given."""
    documents = tuple(parsed.root for parsed, _ in parts if isinstance(parsed.root, Mapping))
    unread = tuple((parsed.end, end) for parsed, end in parts if parsed.end < min(end, len(file.text)))
    return Reading(reduce(merge_maps, documents) if documents else Mapping(file, 0, 0, {}), None, documents, unread)
