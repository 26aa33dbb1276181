"""Two objects of one cluster that ask for what only one can have."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.rivals import are_rivals, surely_meet
from preflight.analysis.sync_subject import SyncSubject, written_at
from preflight.model.findings import Finding, Severity
from preflight.sync.allotments import CLUSTER_IP, DEFAULT_CLASS, NODE_PORT, Allotment
from preflight.sync.clusters import Taker, is_known

_ERRORS = {
    NODE_PORT: "provided port is already allocated",
    CLUSTER_IP: "provided IP is already allocated",
    DEFAULT_CLASS: "PriorityClass {} is already marked as default. Only one default can exist",
}


def check(subject: SyncSubject) -> Iterator[Finding]:
    for allotment, takers in subject.cluster.contested.get(subject.plan, {}).items():
        live = {one.target.key for one in subject.live.takers.get(allotment, ())} if subject.live else set()
        # Whoever has it keeps it. Of new objects, the first that is applied gets it.
        holder = min((one for one in takers if _meets(subject, one)), key=lambda one: one.target.key not in live)
        for taker in takers:
            if taker.plan is subject.plan and taker.target.key != holder.target.key:
                finding = _finding(subject, allotment, taker, holder)
                yield subject.at_field(finding, taker.target, taker.path)


def _meets(subject: SyncSubject, other: Taker) -> bool:
    if other.plan is subject.plan:
        return True
    return is_known(subject.cluster.destination) and are_rivals(subject.instance, subject.plan, other.plan)


def _finding(subject: SyncSubject, allotment: Allotment, taker: Taker, holder: Taker) -> Finding:
    own, other = taker.target.key, holder.target.key
    rival = other.title + (f" in {other.namespace}" if other.namespace != own.namespace else "")
    is_sure, outcome = surely_meet(subject.instance, taker.plan, holder.plan), "The sync fails"
    if not is_sure:
        outcome += ", unless the two Applications belong to different Argo CDs"
    if allotment.what == DEFAULT_CLASS:
        reason, fix = f"{own.title} and {rival} are both the global default", "keep globalDefault on only one of them"
    else:
        reason = f"{own.title} and {rival} both ask for the {allotment.what} {allotment.value}"
        fix = f"choose another {allotment.what}, or leave it out so that Kubernetes chooses one"
    return subject.finding(
        Severity.ERROR if is_sure else Severity.WARNING,
        f"{outcome}: {reason}",
        error=_ERRORS[allotment.what].format(other.name),
        fix=fix,
        about=" ".join((*allotment, *sorted(f"{key.namespace}/{key.name}" for key in (own, other)))),
        stops_sync=True,
        related=(written_at(holder.plan, holder.target, holder.path, "this asks for it too"),),
    )._replace(tool="Kubernetes")
