"""The parts of an ApplicationSet that the API server stores unread, and the controller decodes with Go's JSON."""

from __future__ import annotations

from preflight.argocd.api.fields import fields, json_type, member_type
from preflight.argocd.api.schema import SchemaProblem, field_advice, type_of
from preflight.argocd.applicationsets.errors import GenerationError
from preflight.argocd.applicationsets.scope import Scope
from preflight.documents.nodes import Entry, KeyPath, Mapping, Node, Sequence, dotted, is_null

_GO_NAMES = {"integer": "number", "boolean": "bool"}
_NESTED = {"matrix": "nestedMatrix", "merge": "nestedMerge"}


def decoded(node: Node, type_name: str, scope: Scope, path: KeyPath) -> Node:
    """Go matches field names in any case, passes over unknown ones, and requires none."""
    expected, found = json_type(type_name), type_of(node)
    if expected == "any" or is_null(node):
        return node
    if found not in expected.split(","):
        raise GenerationError(
            f"{dotted(path)} must be of type {expected}: json: cannot unmarshal {_GO_NAMES.get(found, found)}", node
        )
    member, known = member_type(type_name), fields(type_name, scope.release)
    if isinstance(node, Sequence) and member:
        items = [decoded(item, member, scope, (*path, index)) for index, item in enumerate(node.items)]
        return Sequence(node.file, node.start, node.end, items, node.flow)
    if not isinstance(node, Mapping) or not (member or known):
        return node
    spellings = {name.lower(): name for name in known}
    entries = {}
    for written, (key, value) in node.entries.items():
        name = written if member else spellings.get(written.lower())
        if written == "$patch":
            entries[written] = Entry(key, value)
        elif name is None:
            error, advice = (
                f'unknown field "{dotted((*path, written))}"',
                field_advice(written, type_name, scope.release),
            )
            scope.observations.unknown_fields[*path, written] = SchemaProblem(
                False, error, key, (*path, written), advice
            )
        else:
            inner = _NESTED[name] if type_name == "nestedGenerator" and name in _NESTED else member or known[name].type
            entries[name] = Entry(key, decoded(value, inner, scope, (*path, name)))
    return Mapping(node.file, node.start, node.end, entries, node.flow)
