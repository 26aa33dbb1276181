"""A value that loses to one of higher precedence."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.documents.nodes import KeyPath, Node, dotted, node_from
from preflight.model.findings import Finding, Severity
from preflight.render.results import RenderedApplication
from preflight.rules.applications.helm_source import HelmSource, key_location, leaves, working_helm_sources
from preflight.rules.applications.wording import lines_beside, some_of

_RELATED = 3


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    for helm in working_helm_sources(rendered):
        if helm.files:
            yield from _beaten(helm, "Inline values", list(leaves(helm.inline)), helm.inline, helm.from_files)
        assigned = [(s.assignment.path, node_from(s.assignment.value, s.value)) for _, s in helm.settings]
        if assigned:
            yield from _beaten(helm, "Parameters", assigned, helm.user, helm.before_parameters)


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
