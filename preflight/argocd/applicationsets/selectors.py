"""Label selectors, over a cluster's labels or a generator's parameters."""

from __future__ import annotations

import re
from typing import NamedTuple

from preflight.argocd.api.names import check_label_key, check_label_value
from preflight.argocd.application import UNKNOWN
from preflight.argocd.applicationsets.errors import GenerationError
from preflight.argocd.applicationsets.observations import Search
from preflight.documents.nodes import Node

_TAKES_VALUES = {"In": True, "NotIn": True, "Exists": False, "DoesNotExist": False}


class Requirement(NamedTuple):
    key: str
    operator: str
    values: list[str]
    node: Node

    def holds(self, labels: dict[str, str]) -> bool:
        found = labels.get(self.key) in self.values if self.values else self.key in labels
        return found == (self.operator in ("In", "Exists"))

    def may_hold(self, known: dict[str, str]) -> bool:
        """For labels of which only some are known."""
        return UNKNOWN in known.get(self.key, UNKNOWN) or self.holds(known)


def requirements(selector: Node | None, *, on_labels: bool = False) -> list[Requirement]:
    """Parameters may have any value; labels only those that Kubernetes allows."""
    if selector is None:
        return []
    found = [
        Requirement(name, "In", [value.string_at()], key)
        for name, (key, value) in selector.entries_at("matchLabels").items()
    ]
    for item in selector.items_at("matchExpressions"):
        values = [value.string_at() for value in item.items_at("values")]
        found.append(Requirement(item.string_at("key"), item.string_at("operator"), values, item))
    for requirement in found:
        if complaint := _complaint(requirement, on_labels):
            raise GenerationError(complaint, requirement.node)
    return found


def selector_search(wanted: list[Requirement], candidates: list[dict[str, str]], *, are_clusters: bool) -> Search:
    """For a selector that none of the candidates met. A cluster's label is often a switch that is off."""
    culprit = next((one for one in wanted if not any(map(one.holds, candidates))), wanted[0])
    keys = sorted({key for labels in candidates for key in labels})
    values = sorted({labels[culprit.key] for labels in candidates if culprit.key in labels})
    near = [key for key in keys if key != culprit.key and _loosely(key) == _loosely(culprit.key) and not values]
    near += [
        value for value in values if value not in culprit.values and _loosely(value) in map(_loosely, culprit.values)
    ]
    advice = f"did you mean `{near[0]}`?" if near else None
    if not advice and not are_clusters:
        advice = (
            f"`{culprit.key}` is only ever {', '.join(values[:5])}"
            if values
            else f"there is no parameter `{culprit.key}`"
        )
    return Search(culprit.node, False, advice)


def _loosely(text: str) -> str:
    return re.sub(r"^(metadata\.labels|values)\.|[-_]", "", text.lower())


def _complaint(requirement: Requirement, on_labels: bool) -> str | None:
    key, operator, values, _ = requirement
    if UNKNOWN in key + operator + "".join(values):
        return None
    if operator not in _TAKES_VALUES:
        return f'"{operator}" is not a valid {"label" if on_labels else "pod"} selector operator'
    if complaint := check_label_key(key):
        return f'key: Invalid value: "{key}": {complaint}'
    if _TAKES_VALUES[operator] and not values:
        return "values: for 'in', 'notin' operators, values set can't be empty"
    if values and not _TAKES_VALUES[operator]:
        return "values: values set must be empty for exists and does not exist"
    for value in values if on_labels else ():
        if complaint := check_label_value(value):
            return f'values: Invalid value: "{value}": {complaint}'
    return None
