"""Rewrites faulty expressions. Brackets and `sprig.fromJson` go in together, since neither helps alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from preflight.documents.nodes import Scalar
from preflight.model.files import Edit, Location
from preflight.workflows.expression_sites import Expression
from preflight.workflows.expressions import Member, Reference
from preflight.workflows.list_uses import ListUse, list_uses
from preflight.workflows.placing import Change, edits_inside, locate
from preflight.workflows.versions import behaviours


class Fault(NamedTuple):
    """A reference with hyphenated names, or one that is used as a list, or both."""

    expression: Expression
    reference: Reference
    list_use: ListUse | None
    edits: tuple[Edit, ...] = ()

    @property
    def hyphenated(self) -> list[Member]:
        return [member for member in self.reference.members if member.is_hyphenated]

    @property
    def location(self) -> Location:
        return locate(self.expression.scalar, self.start, self.end)

    @property
    def start(self) -> int:
        return self.expression.start + self.reference.members[0].start

    @property
    def end(self) -> int:
        return self.expression.start + self.reference.members[-1].end

    @property
    def subject(self) -> str:
        return f"{self.expression.owner} {self.expression.scalar.text[self.start : self.end][:200]}"

    @property
    def undeclared(self) -> str | None:
        """A hyphenated name that brackets would not find either."""
        scope, path = self.expression.scope, self.reference.path
        for index, member in enumerate(self.reference.members[:3]):
            above = path[:index]
            if member.is_hyphenated and scope.sees_all_below(above) and member.name not in scope.declared(above, None):
                return member.name
        return None

    @property
    def rewritten(self) -> str:
        text, position, pieces = self.expression.scalar.text, self.start, []
        for start, end, replacement in self.changes():
            pieces += [text[position:start], replacement]
            position = end
        return "".join(pieces) + text[position : self.end]

    @property
    def is_repairable(self) -> bool:
        use, versions = self.list_use, self.expression.scope.spec.versions
        if use and (use.is_all_parameters or use.may_be_meant or not behaviours(versions)[-1].has_from_json):
            return False
        return self.undeclared is None

    def changes(self) -> Iterator[Change]:
        """One for each end of the output and each name, so that what lies between them stays as it was typed."""
        members, base, text = self.reference.members, self.expression.start, self.expression.text
        decoded = self.list_use.size if self.list_use and not self.list_use.is_all_parameters else 0
        for index, member in enumerate(members):
            start, old = member.start, text[member.start : member.end]
            new = ("?." if old[0] == "?" else "") + f"['{member.name}']" if member.is_hyphenated else old
            if decoded and index == 0:
                new = f"sprig.fromJson({new}"
            elif index == decoded - 1:
                start, new = (start, new + ")") if member.is_hyphenated else (member.end - 1, old[-1] + ")")
            if new != old:
                yield Change(base + start, base + member.end, new)


def faults_in(expressions: Iterable[Expression]) -> list[Fault]:
    by_scalar: defaultdict[Scalar, list[Fault]] = defaultdict(list)
    for expression in expressions:
        uses = {use.reference.first: use for use in list_uses(expression)}
        faults = (Fault(expression, reference, uses.get(reference.first)) for reference in expression.references)
        by_scalar[expression.scalar] += [fault for fault in faults if fault.list_use or fault.hyphenated]
    return [fault for scalar, faults in by_scalar.items() if faults for fault in _with_edits(scalar, faults)]


def _with_edits(scalar: Scalar, faults: list[Fault]) -> Iterator[Fault]:
    """A string is repaired as a whole, as it may need quotes, and an alias may give it a second meaning."""
    meanings: defaultdict[int, set[tuple[Change, ...]]] = defaultdict(set)
    for fault in faults:
        meanings[fault.start].add(tuple(fault.changes()) if fault.is_repairable else ())
    agreed = {start: changes for start, (changes, *others) in meanings.items() if changes and not others}
    changes = [change for group in agreed.values() for change in group]
    edits = edits_inside(scalar, changes, in_flow=faults[0].expression.is_in_flow)
    return (fault._replace(edits=edits) if fault.start in agreed else fault for fault in faults)
