"""Makes an ApplicationSet's Applications from its template and its generators' parameters."""

from __future__ import annotations

from typing import NamedTuple

from preflight.argocd.application import UNKNOWN
from preflight.argocd.applicationsets.decoding import decoded
from preflight.argocd.applicationsets.generators import generate, kinds_in
from preflight.argocd.applicationsets.observations import Duplicate
from preflight.argocd.applicationsets.parameters import Parameters
from preflight.argocd.applicationsets.patch import patched, replaced
from preflight.argocd.applicationsets.scope import Scope
from preflight.argocd.applicationsets.templating import each, filled, templated_strings
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, node_from
from preflight.model import limits
from preflight.model.errors import GapReason, Unchecked

_FINALIZER = "resources-finalizer.argocd.argoproj.io"


class Generated(NamedTuple):
    node: Mapping
    parameters: Parameters


def generate_applications(scope: Scope) -> list[Generated]:
    """Raises `GenerationError`, or `Pending` until all Go templates are evaluated."""
    spec = scope.application_set.entries["spec"].value
    entries = [
        decoded(entry, "generator", scope, ("spec", "generators", index))
        for index, entry in enumerate(spec.items_at("generators"))
    ]
    pairs = [(entry, kind) for entry in entries for kind in kinds_in(entry)]
    groups = each(lambda pair: _from_generator(*pair, scope), pairs)
    return _without_duplicates([generated for group in groups for generated in group], scope)


def _from_generator(entry: Node, kind: str, scope: Scope) -> list[Generated]:
    sets = generate(entry, kind, scope)
    scope.observations.parameters += sets
    if len(scope.observations.parameters) > limits.APPLICATIONS:
        raise Unchecked(f"it generates more than the limit of {limits.APPLICATIONS:,} Applications", GapReason.LIMIT)
    if not sets:
        scope.observations.empty_generators.append(entry.key_at(kind) or entry)
    template = scope.application_set.get("spec", "template")
    assert template
    template = _with_defaults(entry.get(kind, "template"), template)
    strings = templated_strings(template)
    patch = scope.application_set.get("spec", "templatePatch")
    in_patch = {patch: ("templatePatch",)} if patch else {}

    def build(parameters: Parameters) -> Generated:
        # With no parameters at all, the controller takes the template as it is.
        is_filled = bool(parameters.values or parameters.missing)
        texts = scope.fill({**(strings if is_filled else {}), **in_patch}, parameters)
        node = _with_finalizer(filled(template, texts), scope) if is_filled else template
        if isinstance(patch, Scalar):
            node = patched(node, patch, texts[patch], scope)
        node = replaced(node, ("metadata", "namespace"), scope.application_set.get("metadata", "namespace"))
        node = replaced(node, ("apiVersion",), node_from("argoproj.io/v1alpha1", template))
        return Generated(replaced(node, ("kind",), node_from("Application", template)), parameters)

    return each(build, sets)


def _with_defaults(own: Node | None, base: Node, name: str = "") -> Node:
    """A generator's own template, with the ApplicationSet's for all that it leaves empty."""
    if own is None or not own.plain():
        return base
    if not isinstance(own, Mapping) or name == "valuesObject":
        return own
    entries = dict(own.entries)
    for field, (key, value) in base.entries_at().items():
        kept = _with_defaults(own.get(field), value, field)
        entries[field] = Entry(key if kept is value else own.entries[field].key, kept)
    return Mapping(own.file, own.start, own.end, entries)


def _with_finalizer(node: Node, scope: Scope) -> Node:
    preserves = scope.application_set.is_true("spec", "syncPolicy", "preserveResourcesOnDeletion")
    if preserves or node.items_at("metadata", "finalizers"):
        return node
    return replaced(node, ("metadata", "finalizers"), node_from([_FINALIZER], node))


def _without_duplicates(applications: list[Generated], scope: Scope) -> list[Generated]:
    kept, by_name = [], dict[str, Generated]()
    for generated in applications:
        name = generated.node.get("metadata", "name")
        is_certain = name and name.string_at() and UNKNOWN not in name.string_at() and not generated.parameters.missing
        if name and is_certain and (first := by_name.setdefault(name.string_at(), generated)) is not generated:
            scope.observations.duplicates.append(Duplicate(name, first.parameters, generated.parameters))
        else:
            kept.append(generated)
    return kept
