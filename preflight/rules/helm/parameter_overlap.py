"""Parameters that write to the same place, and one that rebuilds a list of the chart's."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.diagnosis import lines_beside, some_of
from preflight.analysis.helm_source import HelmSource, key_location, leaves
from preflight.analysis.subject import Subject
from preflight.documents.nodes import KeyPath, Node, dotted, is_null
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import Parameter


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.helm_sources:
        yield from _repeated(helm.source.spec.items_at("helm", "parameters"))
        yield from _nested(helm)
        yield from _partial_lists(helm)


def _repeated(parameters: list[Node]) -> Iterator[Finding]:
    winners = {node.string_at("name"): node for node in sorted(parameters, key=lambda p: p.is_true("forceString"))}
    for node in parameters:
        winner = winners[name := node.string_at("name")]
        if winner.string_at("value") != node.string_at("value"):
            reason = "the last one" if winner.is_true("forceString") == node.is_true("forceString") else "forceString"
            message = f"The parameter {name} is set twice, and {reason} wins"
            related = (winner.location("this is used"),)
            yield Finding(Severity.WARNING, node.location(), message, related=related, fix="remove one", subject=name)


def _nested(helm: HelmSource) -> Iterator[Finding]:
    by_path: dict[tuple[str, KeyPath], Parameter] = {(p.flag, s.assignment.path): p for p, s in helm.settings}
    for parameter, setting in helm.settings:
        path = setting.assignment.path
        outers = (by_path.get((parameter.flag, path[:length])) for length in range(1, len(path) + 1))
        if outer := next((other for other in outers if other and other is not parameter), None):
            at = parameter.node.location()
            yield Finding(
                Severity.WARNING,
                at,
                f"{outer.name} and {parameter.name} overlap, and Argo CD passes parameters in random order, "
                "so the result changes from one render to the next",
                other_lines=lines_beside(at, [outer.node.location()]),
                fix=f"set all of {outer.name} in one place, such as helm.values",
                subject=parameter.name,
            )


def _partial_lists(helm: HelmSource) -> Iterator[Finding]:
    """An index changes a list from the user's values in place, but not one of the chart's defaults."""
    lists: dict[KeyPath, Parameter] = {}
    for parameter, setting in helm.settings:
        path = setting.assignment.path
        index = next((at for at, step in enumerate(path) if isinstance(step, int)), 0)
        if index and not helm.before_parameters.items_at(*path[:index]):
            lists.setdefault(path[:index], parameter)
    for path, parameter in lists.items():
        given, default = helm.user.items_at(*path), helm.defaults.items_at(*path)
        holes = [f"[{index}]" for index, item in enumerate(given) if is_null(item)]
        lost = [
            dotted((index, *inner))
            for index, (mine, theirs) in enumerate(zip(given, default, strict=False))
            for inner, node in leaves(theirs)
            if node.plain() and mine.get(*inner) is None
        ]
        dropped = [f"[{index}]" for index in range(len(given), len(default))]
        if holes or lost or dropped:
            effect = f"{some_of(holes)} becomes null" if holes else f"the chart's {some_of(lost + dropped)} is lost"
            yield Finding(
                Severity.WARNING if holes or lost else Severity.NOTE,
                parameter.node.location(),
                f"A parameter with an index starts {dotted(path)} as a new list, so {effect}",
                related=(key_location(helm.defaults, path, "not merged"),) * bool(default),
                fix="write the whole list in helm.values",
                subject=dotted(path),
            )
