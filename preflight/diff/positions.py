"""The changed line on which a field itself is written, where there is one."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.compare.objects import Change
from preflight.diff import evidence
from preflight.diff.pairs import Pair
from preflight.diff.suspects import ChangedFiles, Piece, Suspect
from preflight.diff.symptoms import Symptom, words_of
from preflight.documents.nodes import Node, Scalar
from preflight.model.files import Location
from preflight.snapshot.applications import SourceType

_IDENTITY = (("metadata", "name"), ("metadata", "namespace"), ("kind",), ("apiVersion",))


def in_output(files: ChangedFiles, pair: Pair, suspects: list[Suspect], symptom: Symptom) -> Piece | None:
    """Only a plain manifest has exact positions. Those from Helm and Kustomize are guesses, and need more to count."""
    is_new = symptom.is_on_new_side
    rendered, resources = (pair.after, pair.new) if is_new else (pair.before, pair.old)
    if not rendered or not (resource := resources.get(symptom.key)):
        return None
    source = rendered.sources[resource.source]
    if not source.is_local or (source.helm and not symptom.is_whole_object):
        return None
    piece = in_node(files, rendered.node_of(resource), symptom)
    if source.type is SourceType.DIRECTORY or not piece or not isinstance(piece.origin, Location):
        return piece
    if source.helm:
        template = files.file(files.path_of(piece.origin.file) or "")
        return None if template.old and template.new else piece
    if symptom.is_whole_object:
        return piece
    words = symptom.words()[is_new]
    is_scalar = not isinstance(symptom.change.after if is_new else symptom.change.before, dict | list)
    holds_value = not is_scalar or (words and words <= words_of([piece.text]))
    # A patch may set what its base sets too.
    return piece if holds_value and len(evidence.alike(suspects, symptom)) <= 1 else None


def in_node(files: ChangedFiles, root: Node, symptom: Symptom) -> Piece | None:
    is_new = symptom.is_on_new_side
    places = _places(root, symptom) if symptom.change.change is not Change.MOVED else ()
    return next((Piece(is_new, at.text, at) for at in places if files.touches(at, is_new=is_new)), None)


def naming(files: ChangedFiles, parameters: Node, name: str, *, is_new: bool) -> Piece | None:
    """The changed line of a generator's element or file that gives an Application its name."""
    scalars = (node for _, node in parameters.walk() if isinstance(node, Scalar) and node.text and node.text in name)
    places = (node.location() for node in scalars)
    return next((Piece(is_new, at.text, at) for at in places if files.touches(at, is_new=is_new)), None)


def _places(root: Node, symptom: Symptom) -> Iterator[Location]:
    path = symptom.change.new_at if symptom.is_on_new_side else symptom.change.old_at
    if (node := root.get(*path)) is None:
        return
    if symptom.is_whole_object:
        yield from (it.location() for it in (root, *(root.get(*part) for part in _IDENTITY)) if it)
    elif symptom.lines and isinstance(node, Scalar) and node.style == "|" and not node.file.origin:
        yield node.file.at(node.line + 1 + symptom.lines[symptom.is_on_new_side].start)
    elif isinstance(node, Scalar):
        last = node.line if node.file.origin else node.file.line_of(max(node.start, node.end - 1))
        yield from map(node.file.at, range(node.line, last + 1))
    else:
        # To a diff of lines, an inserted item may seem to begin a few lines later than it does.
        yield (root.key_at(*path) or node).location()
        yield from (inner.location() for _, inner in node.walk())
