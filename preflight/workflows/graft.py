"""Gives rendered content the places at which the user wrote it."""

from __future__ import annotations

from preflight.documents.nodes import Entry, Mapping, Node, Scalar, Sequence

_DEEPEST = 100


def graft(rendered: Node, written: Node | None, depth: int = 0, *, through_helm: bool = False) -> Node:
    """The content of `rendered`, in which all that `written` has too is placed in `written`'s file.

    With `through_helm`, a string that holds Helm's escapes is kept as it was written.
    """
    if written is None or depth > _DEEPEST:
        return rendered
    if isinstance(rendered, Mapping) and isinstance(written, Mapping):
        entries = dict(rendered.entries)
        for name in entries.keys() & written.entries.keys():
            key, value = written.entries[name]
            entries[name] = Entry(key, graft(entries[name].value, value, depth + 1, through_helm=through_helm))
        return Mapping(written.file, written.start, written.end, entries, written.flow)
    if isinstance(rendered, Sequence) and isinstance(written, Sequence):
        named = {item.string_at("name"): item for item in written.items if item.string_at("name")}
        twins = (_twin(item, written.get(index), named) for index, item in enumerate(rendered.items))
        items = [
            graft(item, twin, depth + 1, through_helm=through_helm)
            for item, twin in zip(rendered.items, twins, strict=True)
        ]
        return Sequence(written.file, written.start, written.end, items, written.flow)
    if isinstance(rendered, Scalar) and isinstance(written, Scalar):
        return written if rendered.value == written.value or (through_helm and "{{" in written.text) else rendered
    return rendered


def likeness(rendered: Node, written: Node) -> int:
    """How many values the two have in the same place."""
    scalars = ((path, node) for path, node in written.walk() if isinstance(node, Scalar))
    return sum(isinstance(twin := rendered.get(*path), Scalar) and twin.value == node.value for path, node in scalars)


def _twin(item: Node, at_same_index: Node | None, named: dict[str, Node]) -> Node | None:
    name = item.string_at("name")
    return at_same_index if at_same_index and at_same_index.string_at("name") == name else named.get(name)
