"""Places in a chart's values.schema.json, for when Helm cannot use the schema itself."""

from __future__ import annotations

from preflight.argocd.controller.differences import pointer_tokens
from preflight.documents.errors import DecodeError
from preflight.documents.go_json import JsonReader
from preflight.documents.nodes import Node
from preflight.model.files import Location, SourceFile


def read_schema(file: SourceFile) -> Node | Location:
    """The schema, or else the place at which it stops being JSON."""
    reader = JsonReader(file, file.text)
    try:
        root = reader.read()
    except DecodeError:
        return _stop(reader)
    return _stop(reader) if reader.peek() else root


def at_pointer(node: Node, pointer: str) -> Location:
    for step in pointer_tokens(pointer):
        node = next((child for name, child in node.children() if str(name) == step), node)
    return node.location()


def at_reference(root: Node, target: str) -> Location:
    references = (node for path, node in root.walk() if path[-1:] == ("$ref",) and node.string_at() == target)
    return next(references, root).location()


def _stop(reader: JsonReader) -> Location:
    """A comma too many is noticed only at the bracket after it."""
    before = reader.text[: reader.position].rstrip()
    is_spare = before.endswith(",") and reader.peek() in ("}", "]")
    start = len(before) - 1 if is_spare else reader.position
    return reader.file.span(start, start + 1)
