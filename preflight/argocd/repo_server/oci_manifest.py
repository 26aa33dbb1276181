"""Whether Go can decode some JSON into an OCI image manifest, which excuses a JSON file that has no kind."""

from __future__ import annotations

from typing import Any

from preflight.documents.nodes import Mapping, Node, Scalar, Sequence, is_null
from preflight.documents.scalars import INT64_MAX, TAG_PREFIX, resolve_tagged

# A dict is a struct, by lower-case field name; "*" makes it a map. A list holds its one element type.
_PLATFORM = {"architecture": str, "os": str, "os.version": str, "os.features": [str], "variant": str}
_COMMON = {"mediatype": str, "artifacttype": str, "annotations": {"*": str}}
_DESCRIPTOR = {**_COMMON, "digest": str, "size": int, "urls": [str], "data": bytes, "platform": _PLATFORM}
_MANIFEST = {**_COMMON, "schemaversion": int, "config": _DESCRIPTOR, "layers": [_DESCRIPTOR], "subject": _DESCRIPTOR}


def fits_oci_manifest(node: Node) -> bool:
    return _fits(node, _MANIFEST)


def _fits(node: Node, shape: Any) -> bool:
    if shape is None or is_null(node):
        return True
    if isinstance(shape, dict):
        return isinstance(node, Mapping) and all(
            _fits(value, shape.get("*") or shape.get(key.string_at().casefold())) for key, value in node.written
        )
    if isinstance(shape, list):
        return isinstance(node, Sequence) and all(_fits(item, shape[0]) for item in node.items)
    if shape is bytes:
        return _fits_bytes(node)
    if shape is int:
        return isinstance(node, Scalar) and type(node.value) is int and -INT64_MAX - 1 <= node.value <= INT64_MAX
    return isinstance(node, Scalar) and isinstance(node.value, str)


def _fits_bytes(node: Node) -> bool:
    if isinstance(node, Sequence):
        return all(is_null(item) or (_fits(item, int) and 0 <= item.plain() <= 255) for item in node.items)
    try:
        resolve_tagged(TAG_PREFIX + "binary", node.string_at())
    except ValueError:
        return False
    return _fits(node, str)
