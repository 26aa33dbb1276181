"""Makes findings of what the API server holds against an Application's objects."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from preflight.analysis.sync_subject import SyncSubject, written_at
from preflight.documents.nodes import KeyPath, dotted
from preflight.kubernetes.bodies import ABSENT, get
from preflight.kubernetes.questions import Cause
from preflight.model import limits
from preflight.model.findings import Finding, Severity
from preflight.model.words import shortened
from preflight.sync.clusters import BUILT_IN_NAMESPACES
from preflight.sync.plans import Plan
from preflight.sync.verdicts import Doubt, Objection

_OF_THE_KEY = (Cause.UNKNOWN_FIELD, Cause.DUPLICATE, Cause.DROPPED, Cause.FILLED_IN, Cause.REQUIRED, Cause.NOT_FOUND)
_LONGEST_ERROR = 1000
_OPENSHIFT = "security.openshift.io/v1"
_SET_BY_OPENSHIFT = ("fsGroup", "runAsUser", "runAsGroup", "seLinuxOptions")
_DOUBTS = {
    Doubt.VERSION: "unless the cluster's Kubernetes differs in this from {server}",
    Doubt.PARTIAL: "unless the cluster has this object already, and the manifest only adds to it",
    Doubt.LIVE: "once this object changes or is created anew",
    Doubt.UNSEEN: "but only after a later change, since Argo CD's diff does not see this one",
    Doubt.REQUESTER: "unless the policy makes an exception for whoever asks",
    Doubt.OPENSHIFT: f'unless the chart leaves this out on OpenShift (then set api-versions = ["{_OPENSHIFT}"])',
    Doubt.IGNORED: "unless ignoreDifferences covers it",
    Doubt.PLUGIN: 'unless a plugin finds this source and fills in the value (then set plugins."*" = "auto")',
}


class Wording(NamedTuple):
    severity: Severity
    """If there is no doubt."""
    outcome: str
    """What happens, as the start of a sentence."""
    reason: str
    fix: str


def findings_of(
    subject: SyncSubject, selects: Callable[[Objection], bool], word: Callable[[Objection], Wording]
) -> Iterator[Finding]:
    """One for each line to blame, however many objects that line reaches."""
    by_line: dict[object, Finding] = {}
    for objection in islice(filter(selects, subject.verdict.objections), limits.CAUSES):
        finding = _finding(subject, objection, word(objection))
        line = finding.path, finding.line, finding.severity, objection.fault.cause
        if (first := by_line.setdefault(line, finding)) is not finding:
            also = written_at(subject.plan, objection.target, _written(objection), f"also in {title(objection)}")
            if (also.path, also.line) not in {(place.path, place.line) for place in (first.location, *first.related)}:
                by_line[line] = first._replace(related=(*first.related, also))
    yield from by_line.values()


def for_pods(plan: Plan, objection: Objection, reason: str, fix: str) -> Wording:
    """For a workload that is stored, and whose Pods are not."""
    if _is_awaited(plan, objection):
        return Wording(Severity.ERROR, "The sync never ends", reason, fix)
    return Wording(Severity.WARNING, "The sync succeeds, and no Pod starts", reason, fix)


def _is_awaited(plan: Plan, objection: Objection) -> bool:
    """The controller waits for a hook to end, and for a wave to be healthy if another follows."""
    target = objection.target
    steps = [task.step for task in plan.tasks if task.target is target and task.phase != "SyncFail"]
    last = max((task.step for task in plan.tasks if task.phase != "SyncFail"), default=None)
    if not steps or target.key.kind in ("CronJob", "ReplicationController"):
        return False
    return (target.is_hook and target.key.kind == "Job") or (not target.is_hook and steps[0] != last)


def title(objection: Objection) -> str:
    return objection.target.key.title


def field_of(objection: Objection) -> str:
    """Such as `resources.limits.memory of Deployment/web`. The way to the container is left out."""
    path = objection.fault.paths[0]
    if "containers" in path[:-2] or "initContainers" in path[:-2]:
        path = path[next(index for index, step in enumerate(path) if str(step).endswith("ontainers")) + 2 :]
    return f"{dotted(path)} of {title(objection)}" if path else title(objection)


def _finding(subject: SyncSubject, objection: Objection, wording: Wording) -> Finding:
    target, fault, doubt = objection.target, objection.fault, objection.doubt
    doubt = doubt or (Doubt.OPENSHIFT if _may_go_on_openshift(subject, objection) else None)
    severity, outcome, server = wording.severity, wording.outcome, f"Kubernetes {subject.verdict.server}"
    if doubt:
        is_minor = severity is Severity.WARNING or not subject.plan.policy.method(target.annotations).validate
        is_note = is_minor and doubt in (Doubt.VERSION, Doubt.PARTIAL, Doubt.IGNORED)
        severity, outcome = Severity.NOTE if is_note else Severity.WARNING, f"{outcome}, {_DOUBTS[doubt]}"
    others = (path for path in fault.paths[1:4] if get(target.resource.body, *path) is not ABSENT)
    finding = subject.finding(
        severity,
        f"{outcome.replace('{server}', server)}: {wording.reason}",
        fix=wording.fix,
        about=f"{title(objection)} {_by_name(objection)}",
        error=shortened(fault.error, _LONGEST_ERROR) or None,
        stops_sync=severity is Severity.ERROR
        or (severity is Severity.WARNING and _is_unlikely_patch(subject, objection)),
        related=tuple(written_at(subject.plan, target, path, "this too") for path in others),
    )
    finding = finding._replace(tool=server if finding.tool else "")
    if fault.cause is Cause.TOO_LARGE and target.defines:
        # No one line makes a CRD large, and each trial render would print it again.
        at = written_at(subject.plan, target, ("metadata", "name"), "")
        if at.file.local or subject.plan.key.is_chart:
            return finding._replace(location=at, subject=f"{title(objection)} size")
    tracer = subject.quick_tracer if severity is Severity.NOTE else subject.tracer
    is_key = fault.cause in _OF_THE_KEY or _quotes_key(objection)
    return tracer.field(subject.plan.rendered, target.resource, fault.paths[0], key=is_key).place(finding)


def _may_go_on_openshift(subject: SyncSubject, objection: Objection) -> bool:
    """Many charts omit these fields if the cluster has that API, and only the config can tell them that it has."""
    path, resource = objection.fault.paths[0], objection.target.resource
    if path[-2:-1] != ("securityContext",) or path[-1] not in _SET_BY_OPENSHIFT:
        return False
    is_from_chart = subject.plan.rendered.sources[resource.source].helm or "helm.sh/chart" in resource.json
    is_told = _OPENSHIFT in subject.instance.environment.api_versions
    return bool(is_from_chart) and not is_told and subject.instance.shows_openshift


def _is_unlikely_patch(subject: SyncSubject, objection: Objection) -> bool:
    """In a namespace that the repository makes, there is seldom another's object to add to."""
    target = objection.target
    is_ours = target.key.namespace in subject.cluster.namespaces and target.key.namespace not in BUILT_IN_NAMESPACES
    return objection.doubt is Doubt.PARTIAL and is_ours and not subject.plan.only_resizes(target)


def _quotes_key(objection: Objection) -> bool:
    """As for a label's name that is not allowed."""
    fault = objection.fault
    return bool(fault.paths[0]) and fault.detail.startswith(f'Invalid value: "{fault.paths[0][-1]}"')


def _written(objection: Objection) -> KeyPath:
    path, body = objection.fault.paths[0], objection.target.resource.body
    return next((path[:size] for size in range(len(path), 0, -1) if get(body, *path[:size]) is not ABSENT), ("kind",))


def _by_name(objection: Objection) -> str:
    """The path with names for indexes, so that an item added above does not make an old finding new."""
    path, body = objection.fault.paths[0], objection.target.resource.body
    names = (
        get(body, *path[: index + 1], "name") if isinstance(step, int) else step for index, step in enumerate(path)
    )
    return dotted(tuple(name if isinstance(name, str) else step for name, step in zip(names, path, strict=True)))
