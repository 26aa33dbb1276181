"""The list generator."""

from __future__ import annotations

from preflight.argocd.application import UNKNOWN
from preflight.argocd.applicationsets.errors import GenerationError
from preflight.argocd.applicationsets.parameters import Parameters, Values
from preflight.argocd.applicationsets.scope import Scope
from preflight.documents.embedded import embedded_file
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence, is_null
from preflight.documents.parse import UNMARSHALING, go_type_mismatch, parse_yaml


def generate_from_list(generator: Node, scope: Scope) -> list[Parameters]:
    sets = []
    for element in generator.items_at("elements"):
        if not isinstance(element, Mapping):
            raise GenerationError(f"error unmarshling list element {go_type_mismatch(element)}", element)
        values = element.plain() if scope.templating.is_go else _strings(element)
        sets.append(Parameters(values, element, inputs=(element,)))
    text = generator.get("elementsYaml")
    if not isinstance(text, Scalar):
        return sets
    if UNKNOWN in text.string_at():
        return [*sets, Parameters({}, text, "its `elementsYaml` depends on a parameter that is not known")]
    try:
        elements = maps_in(parse_yaml(embedded_file(text)).root)
    except DecodeError as error:
        raise GenerationError(f"error unmarshling decoded ElementsYaml {error}", error.location) from None
    return sets + [Parameters(element.plain() or {}, element, inputs=(element,)) for element in elements]


def maps_in(root: Node | None) -> list[Node]:
    """What Go decodes into a slice of maps. Raises `DecodeError`."""
    if root is None or is_null(root):
        return []
    if not isinstance(root, Sequence):
        found = "object" if isinstance(root, Mapping) else str(go_type_mismatch(root)).split()[3]
        message = f"{UNMARSHALING}: json: cannot unmarshal {found} into Go value of type []map[string]interface {{}}"
        raise DecodeError(message, root.location())
    for item in root.items:
        if not isinstance(item, Mapping) and not is_null(item):
            raise go_type_mismatch(item).within(UNMARSHALING)
    return root.items


def _strings(element: Mapping) -> Values:
    """Without `goTemplate`, an element holds strings, and more of them under `values`."""
    entries = dict(element.entries)
    if nested := entries.pop("values", None):
        if not isinstance(nested.value, Mapping):
            raise GenerationError("error parsing values map", nested.key)
        entries |= {f"values.{name}": entry for name, entry in nested.value.entries.items()}
    for key, value in entries.values():
        if not isinstance(value.plain(), str):
            raise GenerationError("error parsing value as string", key)
    return {name: entry.value.plain() for name, entry in entries.items()}
