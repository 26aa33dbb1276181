"""An ApplicationSet in a Helm chart, whose braces Helm evaluates first."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.applicationset_wording import HELM_OBJECTS, escaped, once_each
from preflight.argocd.applicationsets.actions import Action, actions, field_path
from preflight.model.findings import Finding, Severity
from preflight.snapshot.expansions import Expansion

_ADDS_TO_THE_CONTEXT = {"set", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"}


def check(expansion: Expansion) -> Iterator[Finding]:
    return once_each(_eaten(expansion))


def _eaten(expansion: Expansion) -> Iterator[Finding]:
    spec = expansion.node.key_at("spec") or expansion.node
    file = spec.location().file
    if not expansion.node.file.origin or "templates" not in file.path.split("/"):
        return
    found = actions(file.text)
    if any(word.text in _ADDS_TO_THE_CONTEXT for action in found for word in action.terms):
        return
    parameters = {name for parameters in expansion.observations.parameters for name in parameters.values}
    is_left_without_braces = not expansion.observations.filled
    for action in found:
        paths = [path for path in action.root_fields() if path[0] not in HELM_OBJECTS]
        # Inside `range` and `with`, the dot may be one of the chart's own values.
        paths += [
            path for path in _inner_fields(action) if is_left_without_braces and _is_lost(path, parameters, expansion)
        ]
        location = file.span(action.start, action.end)
        if paths and not location.text.lstrip().startswith("#"):
            name = ".".join(paths[0])
            yield Finding(
                Severity.WARNING,
                location,
                f"Helm evaluates .{name} to nothing, so the ApplicationSet controller never sees these braces",
                fix=f"escape them: {escaped(file.text[action.start : action.end])}",
                subject=name,
            )


def _inner_fields(action: Action) -> list[list[str]]:
    is_inner = {"range", "with"} & set(action.blocks) and not {"define", "block"} & set(action.blocks)
    return [path for word in action.terms if is_inner and not action.opens_block and (path := field_path(word))]


def _is_lost(path: list[str], parameters: set[str], expansion: Expansion) -> bool:
    """A generator's parameter of that name that the template never got, though it has several Applications to name."""
    return path[0] in parameters and (bool(expansion.observations.duplicates) or _has_cut_name(expansion))


def _has_cut_name(expansion: Expansion) -> bool:
    name = expansion.node.string_at("spec", "template", "metadata", "name")
    return name != name.strip("-") or not name
