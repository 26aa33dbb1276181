"""What several of these rules need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from preflight.argocd.applicationsets.observations import Filled
from preflight.documents.nodes import KeyPath
from preflight.model.files import Location
from preflight.model.findings import Finding
from preflight.model.words import shortened

HELM_OBJECTS = frozenset({"Values", "Release", "Chart", "Capabilities", "Template", "Files", "Subcharts"})


def escaped(action: str) -> str:
    """Go template text that gives `action` as it is."""
    return "{{ `" + one_line(action) + "` }}"


def one_line(text: str) -> str:
    return shortened(" ".join(text.split()), 60)


def parameters_at(filled: Filled, label: str) -> tuple[Location, ...]:
    return (filled.parameters.origin.location(label),)


def holds_yaml(path: KeyPath) -> bool:
    """Whether the string at this path of an ApplicationSet is read as YAML once it is filled in."""
    return path == ("templatePatch",) or path[-2:] == ("helm", "values") or path[-1] in ("patch", "elementsYaml")


def is_commented_out(filled: Filled, offset: int) -> bool:
    text = filled.node.string_at()
    return holds_yaml(filled.path) and text[text.rfind("\n", 0, offset) + 1 : offset].lstrip().startswith("#")


def once_each(findings: Iterable[Finding]) -> Iterator[Finding]:
    """The first finding at each place, though many Applications share it."""
    seen = set()
    for finding in findings:
        if (place := (finding.path, finding.line, finding.location.column)) not in seen:
            seen.add(place)
            yield finding
