"""How the repo-server turns a file of a directory source, or a tool's output, into objects."""

from __future__ import annotations

import math
from typing import NamedTuple

from preflight.argocd.releases import Feature, Release
from preflight.documents.errors import LEFT_OUT, DecodeError
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence, is_null
from preflight.documents.parse import UNMARSHALING, go_type_mismatch
from preflight.documents.scalars import go_quoted
from preflight.documents.stream import decode_stream
from preflight.model.files import SourceFile

MARKERS = ("apiVersion:", "kind:", "metadata:")
"""A file that does not decode is ignored, unless its raw text holds all of these."""
SKIP_MARKER = "+argocd:skip-file-rendering"
_UNMARSHAL = "failed to unmarshal manifest"


class FileDecoding(NamedTuple):
    objects: list[Mapping]
    error: str | None = None
    """What fails the Application."""
    cause: DecodeError | None = None
    """Why decoding stopped. With no `error`, Argo CD ignores the file without a word."""
    by_markers: bool = False
    """The file fails only because it holds all of `MARKERS`."""
    skipped: bool = False


def is_manifest_name(name: str) -> bool:
    return name.endswith((".yaml", ".yml", ".json", ".jsonnet"))


def decode_file(file: SourceFile, name: str, release: Release) -> FileDecoding:
    """Decode a YAML or JSON file. `name` is its base name."""
    file, text = _as_argocd_reads(file)
    if release.has(Feature.SKIP_MARKER) and SKIP_MARKER in text:
        return FileDecoding([], skipped=True)
    if name.endswith(".json"):
        return _decode_json_file(file, text, name, release)
    objects: list[Mapping] = []
    try:
        for item in decode_stream(file, text, as_object, falls_back=release.has(Feature.JSON_FALLS_BACK_TO_YAML)):
            objects.append(item)
    except DecodeError as raised:
        cause = raised.detached()
        if objects:
            return FileDecoding([], _failure(name, f"{_UNMARSHAL}: {cause}"), cause)
        if not all(marker in text for marker in MARKERS):
            return FileDecoding([], cause=cause)
        detail = f"{_UNMARSHAL}: {cause}" if release.has(Feature.REPORTS_DECODING_ERROR) else "<nil>"
        return FileDecoding([], _failure(name, detail), cause, by_markers=True)
    return FileDecoding(objects)


def decode_output(file: SourceFile, release: Release) -> list[Mapping]:
    """Decode what Helm or Kustomize printed. Here every document must be an object, and syntax is checked first."""
    falls_back = release.has(Feature.JSON_FALLS_BACK_TO_YAML)
    try:
        documents = list(decode_stream(file, file.text, lambda node: node, falls_back=falls_back))
    except DecodeError as error:
        raise error.within(_UNMARSHAL) from None
    try:
        return [as_object(document) for document in documents]
    except DecodeError as error:
        raise error.within(UNMARSHALING).within(_UNMARSHAL) from None


def as_object(node: Node) -> Mapping:
    """What apimachinery's Unstructured accepts: a map with a string `kind`."""
    if not isinstance(node, Mapping) and not is_null(node):
        raise go_type_mismatch(node)
    if isinstance(node, Mapping) and node.flow:
        _refuse_huge_numbers(node)
    # An apiVersion that does not parse makes the whole group, version and kind read as empty.
    if not isinstance(node, Mapping) or not node.string_at("kind") or node.string_at("apiVersion").count("/") > 1:
        raise DecodeError(f"Object 'Kind' is missing in '{LEFT_OUT}'", node, missing_kind=True)
    return node


def _refuse_huge_numbers(document: Node) -> None:
    """Go converts each number as it meets it, so one that a repeated key replaces counts too."""
    pending = [document]
    while pending:
        node = pending.pop()
        if isinstance(node, Mapping):
            pending += [entry.value for entry in reversed(node.written)]
        elif isinstance(node, Sequence):
            pending += reversed(node.items)
        # YAML's `.inf` gets this far only if it was replaced, and then Go never sees it.
        elif isinstance(node, Scalar) and node.value in (math.inf, -math.inf) and node.text[-1:].isdigit():
            raise DecodeError(
                f"json: cannot unmarshal number {LEFT_OUT} into Go value of type float64", node.location()
            )


def _as_argocd_reads(file: SourceFile) -> tuple[SourceFile, str]:
    """Without a BOM, bytes that are not UTF-8 are replaced. After a UTF-8 BOM they are passed on."""
    text = file.text if file.bom or file.text.isascii() else file.data.decode(errors="replace")
    # One replacement can stand for several bytes, and then the offsets are no longer those of the file.
    return file if len(text) == len(file.text) else SourceFile(file.path, text.encode(), origin=file.origin), text


def _decode_json_file(file: SourceFile, text: str, name: str, release: Release) -> FileDecoding:
    from preflight.documents.go_json import JsonReader

    reader, node = JsonReader(file, text), None
    try:
        if not reader.peek():
            raise DecodeError("EOF", file.at(1))
        node = reader.read()
        decoding = FileDecoding([as_object(node)])
    except DecodeError as raised:
        from preflight.argocd.repo_server.oci_manifest import fits_oci_manifest

        cause = raised.detached()
        if node is None or not (release.has(Feature.JSON_MAY_BE_OCI_MANIFEST) and fits_oci_manifest(node)):
            return FileDecoding([], _failure(name, str(cause)), cause)
        # Unstructured looks for a kind only after it has taken the content. Any other error leaves it empty.
        kept = node if isinstance(node, Mapping) and cause.missing_kind else Mapping(file, 0, 0, {})
        decoding = FileDecoding([kept], cause=cause)
    if reader.peek() not in ("", "]", "}"):
        error = f"Found multiple objects in {go_quoted(name)}. Only single objects are allowed in JSON files."
        return FileDecoding([], error, DecodeError(error, file.span(reader.position, reader.position + 1)))
    return decoding


def _failure(name: str, detail: str) -> str:
    return f"Failed to unmarshal {go_quoted(name)}: {detail}"
