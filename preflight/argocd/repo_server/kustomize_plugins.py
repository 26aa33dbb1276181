"""Reads the settings of Kustomize's built-in plugins, and refuses any that Kustomize might read in another way."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Node, Scalar, is_null
from preflight.documents.stream import parse_piece, readable_documents, split_documents
from preflight.model.errors import Unchecked
from preflight.model.files import SourceFile

# These read only the files that `plugin_references` names, and a chart with its values.
_UNDERSTOOD = {
    *(f"{name}Generator" for name in ("ConfigMap", "HelmChartInflation", "IAMPolicy", "Secret")),
    *(f"{name}Transformer" for name in ("Annotations", "Hash", "ImageTag", "Label", "Namespace", "ReplicaCount")),
    *(f"{name}Transformer" for name in ("Patch", "PatchJson6902", "PatchStrategicMerge", "Replacement", "ValueAdd")),
    *(f"{name}Transformer" for name in ("Prefix", "PrefixSuffix", "Suffix")),
}


def plugin_settings(file: SourceFile) -> Iterator[Node]:
    if file.encoding != "utf-8":
        raise _unreadable(file, "they are not UTF-8")
    try:
        # With the line end, no last line is lost.
        roots = [parse_piece(file, piece).root for piece in split_documents(file, file.text + "\n")]
    except DecodeError:
        raise _unreadable(file, "they are not valid YAML") from None
    for root in (root for root in roots if root and not is_null(root)):
        if not all(_has_one_reading(node) for _, node in root.walk()):
            raise _unreadable(file, "they have a repeated key, a `<<` or a tag")
        yield from _plugins(root, file)


def external_plugins(file: SourceFile) -> list[Node]:
    """The settings in the file, if none is that of a built-in plugin."""
    documents = readable_documents(file)
    are_external = ("/" in item.string_at("apiVersion") and item.string_at("kind") for item in documents)
    return documents if all(are_external) and not any(item.get("items") for item in documents) else []


def _plugins(node: Node, file: SourceFile) -> Iterator[Node]:
    kind = node.string_at("kind")
    if kind == "List" and node.items_at("items"):
        for item in node.items_at("items"):
            yield from _plugins(item, file)
    elif node.string_at("apiVersion") != "builtin" or kind not in _UNDERSTOOD:
        raise Unchecked(f"{file.path} uses the Kustomize plugin {kind or 'of no kind'}, and plugins are never run")
    elif node.get("items"):
        raise _unreadable(file, "they have `items` and are no List")
    else:
        yield node


def _has_one_reading(node: Node) -> bool:
    """Of repeated keys, Kustomize takes the first in one place and the last in another."""
    if isinstance(node, Mapping):
        keys = [entry.key for entry in node.written]
        are_plain = all(isinstance(key, Scalar) and key.text != "<<" and not key.tag for key in keys)
        return are_plain and len(keys) == len(node.entries)
    return not (isinstance(node, Scalar) and node.tag and not node.tag.endswith((":str", "!!str")))


def _unreadable(file: SourceFile, cause: str) -> Unchecked:
    return Unchecked(f"{file.path}: these settings of a Kustomize plugin are not followed, since {cause}")
