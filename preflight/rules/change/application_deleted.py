"""Applications that a change removes or renames, with all that their finalizers take along."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from preflight.argocd.controller.pruning import Fate, Outcome, cascades
from preflight.compare.applications import leaves_its_owner
from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey
from preflight.model.words import counted, listed
from preflight.rules.change.subject import Change, how_to_allow
from preflight.sync.plans import Plan, Target
from preflight.sync.removals import holds_data, is_disowned

_ID = "application-deleted"
_FEW = 3
_MANY = 10
"""So many stop a change even where they wait for somebody to prune."""


class _Loss(NamedTuple):
    plan: Plan
    outcome: Outcome
    objects: list[Target]
    """Those that go with it."""


def check(change: Change) -> Iterator[Finding]:
    if all(key in change.later_keys and not leaves_its_owner(key, change.later_keys) for key in change.before.declared):
        return
    by_maker: dict[AppKey | None, list[_Loss]] = {}
    for plan in change.removals.removed_applications():
        outcome = change.removals.of_application(plan.key)
        line = list(_gone_with(change, plan.key))
        if outcome and outcome.fate is not Fate.KEPT and not any(change.is_named(_ID, key.name) for key in line):
            by_maker.setdefault(line[-1].parent, []).append(_Loss(plan, outcome, _objects(change, plan)))
    by_line: dict[tuple[str, int], tuple[Location, list[_Loss]]] = {}
    for losses in by_maker.values():
        losses.sort(key=lambda loss: (len(list(_gone_with(change, loss.plan.key))), not loss.objects))
        at = change.line_that_removes_application(losses[0].plan)
        by_line.setdefault((at.path, at.line), (at, []))[1].extend(losses)
    yield from (_finding(change, at, losses) for at, losses in by_line.values() if not change.is_covered(_ID, at))


def _gone_with(change: Change, key: AppKey | None) -> Iterator[AppKey]:
    """The Application, and those above it that are gone too."""
    while key and key not in change.removals.successors:
        yield key
        key = key.parent


def _objects(change: Change, plan: Plan) -> list[Target]:
    outcomes = ((one, change.removals.of_object(plan.key, one.key)) for one in plan.applied if not one.is_hook)
    return [target for target, outcome in outcomes if outcome and outcome.fate is not Fate.KEPT]


def _finding(change: Change, at: Location, losses: list[_Loss]) -> Finding:
    names = sorted({loss.plan.key.name for loss in losses})
    first = min(losses, key=lambda loss: loss.outcome.fate is not Fate.DELETED)
    tops = sorted({[*_gone_with(change, loss.plan.key)][-1].name for loss in losses})
    heir = change.removals.successor_in_fact(first.plan) if len(tops) == 1 else None
    keys, later = [loss.plan.key for loss in losses], change.later_keys
    are_moved = all(key in later and not is_disowned(key, later) for key in keys)
    if heir:
        message = f"This change renames the Application {first.plan.key.name} to {heir.key.name}"
    elif are_moved:
        which = f"the Application {names[0]}" if len(losses) == 1 else f"the Applications {listed(names)}"
        owners = listed(sorted({f"the {key.parent.kind} {key.parent.name}" for key in keys if key.parent}))
        message = f"This change moves {which} away from {owners}"
    elif len(losses) == 1:
        message = f"This change removes the Application {names[0]}"
    else:
        message = f"This change removes {len(losses)} Applications: {listed(names)}"
    it = "the old one" if heir else "it" if len(losses) == 1 else "them"
    if first.outcome.fate is Fate.DELETED:
        message += f". Argo CD deletes {it} once this is merged, since {first.outcome.reason}"
    elif first.outcome.fate is Fate.CONTESTED:
        message += f". Argo CD may delete {it} once this is merged, since {first.outcome.reason}"
    elif (maker := _maker(change, first.plan.key)) and _is_out_of_sight(change, first):
        message += f". Argo CD deletes {it} at once if {maker.name} prunes automatically, which git does not show"
    else:
        message += f". Argo CD deletes {it} only when somebody asks for that, since {first.outcome.reason}"
    keep = "remove the finalizer in an earlier change" if heir or are_moved else "undo the change"
    if (heir or are_moved) and first.plan.application.generated_by:
        keep += ", with preserveResourcesOnDeletion: true in the ApplicationSet's syncPolicy"
    return Finding(
        _severity(change, losses),
        at,
        f"{message}. {_consequence(losses)}",
        app=_maker(change, first.plan.key),
        fix=f"{keep}; {how_to_allow(_ID, tops)}",
        subject=" ".join(names),
    )


def _consequence(losses: list[_Loss]) -> str:
    objects = [target for loss in losses for target in loss.objects]
    if not objects:
        is_protected = any(cascades(loss.plan.application.node) for loss in losses)
        return "What was deployed stays" + ("" if is_protected else ", since there is no resources finalizer")
    data = [target.key for target in objects if holds_data(target.key)]
    kinds = [counted(count, kind) for kind, count in Counter(key.kind for key in data).items()]
    titles = [key.title for key in data]
    among = f", among them {listed(titles if len(set(titles)) == len(data) <= _FEW else kinds)}" if data else ""
    return f"The resources finalizer then deletes {counted(len(objects), 'deployed object')}{among}"


def _severity(change: Change, losses: list[_Loss]) -> Severity:
    harmful = [loss for loss in losses if loss.objects]
    at_once = [loss for loss in harmful if loss.outcome.fate is Fate.DELETED]
    if len(at_once) > 1 or sum(loss.outcome.fate is not Fate.CONTESTED for loss in harmful) >= _MANY:
        return Severity.ERROR
    is_unasked = any(loss.outcome.fate is not Fate.PENDING or _is_out_of_sight(change, loss) for loss in harmful)
    return Severity.WARNING if is_unasked else Severity.NOTE


def _is_out_of_sight(change: Change, loss: _Loss) -> bool:
    """Whether the repository does not show what applies it, or under which policy."""
    maker = _maker(change, loss.plan.key)
    plan = change.removals.after[maker.environment].plans.get(maker) if maker else None
    return maker is None or (plan is not None and plan.is_made_up)


def _maker(change: Change, key: AppKey) -> AppKey | None:
    """What made it and is still there."""
    parent = [*_gone_with(change, key)][-1].parent
    return parent and change.later_keys[parent]
