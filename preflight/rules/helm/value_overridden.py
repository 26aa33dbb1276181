"""A value that loses to one of higher precedence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from preflight.analysis.diagnosis import lines_beside, some_of
from preflight.analysis.helm_source import HelmSource, key_location, leaves
from preflight.analysis.subject import Subject
from preflight.documents.nodes import KeyPath, Node, dotted, node_from
from preflight.helm.merge import user_values
from preflight.model.findings import Finding, Severity

_RELATED = 3


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        if helm.files:
            yield from _beaten(helm, "Inline values", list(leaves(helm.inline)), helm.inline, helm.from_files)
        yield from _numbered_files(helm)
        assigned = [(s.assignment.path, node_from(s.assignment.value, s.value)) for _, s in helm.settings]
        if assigned:
            yield from _beaten(helm, "Parameters", assigned, helm.user, helm.before_parameters)


def _numbered_files(helm: HelmSource) -> Iterator[Finding]:
    """A glob gives its files in the order of their text, in which 10 comes before 2."""
    for entry, group in groupby(helm.files, lambda layer: layer.listed.entry):
        layers = list(group)
        by_number = sorted(layers, key=lambda layer: re.sub(r"\d+", lambda n: n[0].zfill(20), layer.listed.path))
        if by_number == sorted(layers, key=lambda layer: layer.listed.path):
            continue
        used, meant = (user_values(layer.values for layer in order) for order in (layers, by_number))
        if lost := [dotted(path) for path, node in leaves(meant) if (used.get(*path) or meant).plain() != node.plain()]:
            message = f"This glob sorts its files as text, 10 before 2, so a lower number wins for {some_of(lost)}"
            fix = "give the numbers the same width"
            yield Finding(Severity.WARNING, entry.location(), message, fix=fix, subject=entry.string_at())


def _beaten(
    helm: HelmSource, winners: str, given: list[tuple[KeyPath, Node]], above: Node, below: Node
) -> Iterator[Finding]:
    # A file that restates the chart's default, as the chart's own values.yaml does, is there to be overridden.
    paths = [
        path
        for path, node in given
        if (loser := below.get(*path))
        and node.plain() != {}
        and loser.plain() not in (node.plain(), (helm.defaults.get(*path) or node).plain())
    ]
    if paths:
        first, *others = (key_location(above, path) for path in paths)
        losers = "valueFiles" if below is helm.from_files else "inline values and valueFiles"
        yield Finding(
            Severity.NOTE,
            first,
            f"{winners} beat {losers}, wherever they are written: here for {some_of(map(dotted, paths))}",
            other_lines=lines_beside(first, others),
            related=tuple(key_location(below, path, "has no effect") for path in paths[:_RELATED]),
            fix="keep each key in one place",
            subject=winners.lower(),
        )
