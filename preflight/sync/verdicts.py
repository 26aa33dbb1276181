"""What the API server's answers mean for an Application, given all that the server was not told."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from preflight.argocd.controller.differences import is_ignored
from preflight.argocd.plugins import is_for_the_vault
from preflight.argocd.repo_server.source_types import names_no_tool
from preflight.kubernetes.bodies import get
from preflight.kubernetes.questions import Cause, Effect, Fault, Question
from preflight.kubernetes.served import removed_in
from preflight.programs.needs import numbers
from preflight.snapshot.environment import Environment
from preflight.sync.inquiries import Asked, Inquiry
from preflight.sync.plans import ARGO_KINDS, Plan, Target
from preflight.sync.servers import Answers

_LONG_REMOVED = 25
"""With no kube-version, a cluster is taken to be at least this recent."""
_RBAC = "rbac.authorization.k8s.io"
_SETTLED_GROUPS = ("networking.k8s.io", _RBAC)
_LATELY_STABLE = ("IPAddress", "ServiceCIDR")
_BY_VERSION = (Cause.UNKNOWN_FIELD, Cause.DROPPED, Cause.NOT_SUPPORTED)


class Doubt(Enum):
    """Why the real sync may pass all the same."""

    VERSION = auto()  # the cluster may run a Kubernetes that differs from the server's in this
    PARTIAL = auto()  # the manifest may only add to an object that the cluster has
    LIVE = auto()  # the object is live as it stands, so nothing is sent until it changes
    UNSEEN = auto()  # the diff does not see the change, so no sync starts until something else changes
    REQUESTER = auto()  # the policy looks at who asks
    OPENSHIFT = auto()  # the chart may leave the field out where it sees OpenShift
    IGNORED = auto()  # ignoreDifferences may cover the field
    PLUGIN = auto()  # the value is a placeholder, and a plugin may claim the source by its files


class Objection(NamedTuple):
    target: Target
    fault: Fault
    question: Question
    doubt: Doubt | None = None
    stops_comparison: bool = False
    """The controller fails to compare the object by the live CRD, and so never applies the new one."""


class Verdict(NamedTuple):
    server: str = ""
    """The version of kube-apiserver."""
    objections: tuple[Objection, ...] = ()
    not_validated: int = 0


NO_VERDICT = Verdict()


def verdict(inquiry: Inquiry, answers: Answers) -> Verdict:
    objections: list[Objection] = []
    not_validated = 0
    for asked in inquiry.asked:
        answer = answers.to[asked.question]
        found = list(_objections(inquiry.plan, asked, answers)) if answer.faults or asked.by_live_schema else []
        objections += found
        is_unserved = not found and any(fault.cause is Cause.NOT_SERVED for fault in answer.faults)
        # preflight has its own table of the fields of an Application and an ApplicationSet.
        not_validated += (is_unserved or not answer.is_validated) and asked.target.key[:2] not in ARGO_KINDS[:2]
    if objections and inquiry.waits_for_a_difference and all(_looks_synced(one, answers) for one in inquiry.asked):
        objections = list(map(_put_off, objections))
    return Verdict(answers.server, tuple(objections), not_validated)


def _looks_synced(asked: Asked, answers: Answers) -> bool:
    if asked.when_synced:
        return not answers.to[asked.when_synced].faults
    return asked.target.is_hook or answers.to[asked.question].looks_synced


def _put_off(objection: Objection) -> Objection:
    is_certain = objection.fault.effect is Effect.REFUSED and objection.question.live and not objection.doubt
    return objection._replace(doubt=Doubt.UNSEEN) if is_certain else objection


def _objections(plan: Plan, asked: Asked, answers: Answers) -> Iterator[Objection]:
    target, question = asked.target, asked.question
    faults = answers.to[question].faults
    if asked.by_live_schema and all(fault.effect is not Effect.REFUSED for fault in faults):
        for fault in answers.to[asked.by_live_schema].faults:
            if fault.cause is Cause.UNKNOWN_FIELD:
                yield Objection(target, fault, question, stops_comparison=True)
    required = [fault for fault in faults if fault.cause is Cause.REQUIRED]
    if required and not answers.to[question].met_live and _may_be_partial(plan, asked, len(required)):
        yield Objection(target, required[0], question, Doubt.PARTIAL)
        return
    for fault in faults:
        if plan.is_made_up and not plan.key.is_chart and fault.cause is Cause.TOO_LARGE:
            continue  # nothing is known of how a root from the config is applied
        ignored = _is_ignored(plan, target, fault)
        if ignored or (fault.cause is Cause.NOT_SERVED and _may_be_served(plan, asked, fault, answers.server)):
            continue
        doubt = Doubt.IGNORED if ignored is None else _doubt(plan.rendered.environment, asked, fault, answers)
        yield Objection(target, fault, question, Doubt.PLUGIN if _may_be_filled_in(plan, target, fault) else doubt)


def _may_be_filled_in(plan: Plan, target: Target, fault: Fault) -> bool:
    body, source = target.resource.body, plan.rendered.sources[target.resource.source]
    return names_no_tool(source.written) and any(is_for_the_vault(body, get(body, *path)) for path in fault.paths)


def _may_be_partial(plan: Plan, asked: Asked, required: int) -> bool:
    """Argo CD's manual shows server-side apply with Validate=false as the way to patch an object of another's."""
    method = plan.policy.method(asked.target.annotations)
    # An RBAC object is first reconciled, as a whole.
    if method.replace or asked.target.is_hook or asked.target.key.group == _RBAC:
        return False
    is_bare = asked.target.resource.body.keys() <= {"apiVersion", "kind", "metadata"}
    is_shell = (required > 1 or is_bare) and (method.server_side or asked.target.key.namespace == "kube-system")
    return is_shell or plan.only_resizes(asked.target) or (method.server_side and not method.validate)


def _is_ignored(plan: Plan, target: Target, fault: Fault) -> bool | None:
    keeps_live_value = plan.policy.respects_ignored and fault.cause in (Cause.IMMUTABLE, Cause.LEFT_OVER)
    if not (fault.effect is Effect.OUT_OF_SYNC or keeps_live_value) or not plan.ignore_rules:
        return False
    body, paths = target.resource.body, fault.paths
    if fault.cause is Cause.FILLED_IN and isinstance(paths[0][-1], int):
        paths = tuple((*paths[0], key) for key in ("apiVersion", "kind") if key in fault.hint)
    answers = {is_ignored(plan.ignore_rules, target.key, body, path) for path in paths}
    return False if False in answers else None if None in answers else True


def _may_be_served(plan: Plan, asked: Asked, fault: Fault, server: str) -> bool:
    """Whether the cluster may well serve what this server does not. Nothing is said of such an object."""
    environment, api_version, key = plan.rendered.environment, asked.target.resource.api_version, asked.target.key
    if {api_version, f"{api_version}/{key.kind}"} & set(environment.api_versions):
        return True
    if removed := removed_in(api_version, key.kind):
        return environment.is_kube_version_stated and numbers(environment.kube_version) < (1, removed, 0)
    is_sure = asked.question.definition or _is_settled(key.group) or _server_is_as_new(environment, server)
    may_be_on = _may_be_switched_on(asked, fault) and not asked.question.definition and "." in key.group
    return may_be_on or not (is_sure or fault.hint)


def _doubt(environment: Environment, asked: Asked, fault: Fault, answers: Answers) -> Doubt | None:
    question, key, api_version = asked.question, asked.target.key, asked.target.resource.api_version
    if fault.cause is Cause.NOT_SERVED and not question.definition:
        if removed := removed_in(api_version, key.kind):
            return None if environment.is_kube_version_stated or removed <= _LONG_REMOVED else Doubt.VERSION
        is_sure = _is_settled(key.group) or _server_is_as_new(environment, answers.server)
        return None if is_sure and not _may_be_switched_on(asked, fault) else Doubt.VERSION
    is_behind = environment.is_kube_version_stated and not _server_is_as_new(environment, answers.server)
    if is_behind and fault.cause in _BY_VERSION and not question.definition and not fault.hint:
        return Doubt.VERSION
    if fault.cause is Cause.POLICY and question.policies and _looks_at_requester(question.policies.objects, fault):
        return Doubt.REQUESTER
    if asked.when_synced and fault.effect is Effect.REFUSED and fault.cause is not Cause.NOT_SERVED:
        was_refused = any(old.effect is Effect.REFUSED for old in answers.to[asked.when_synced].faults)
        is_sent = question.manifest.server_side and fault.cause is Cause.POLICY
        return None if was_refused or is_sent else Doubt.LIVE
    return None


def _looks_at_requester(policies: tuple[str, ...], fault: Fault) -> bool:
    named = (policy for policy in policies if f'"{fault.hint}"' in policy)
    return any("userInfo" in policy or "authorizer" in policy for policy in named)


def _is_settled(group: str) -> bool:
    """These groups seldom gain a kind."""
    return "." not in group or group in _SETTLED_GROUPS


def _may_be_switched_on(asked: Asked, fault: Fault) -> bool:
    """A cluster may serve an alpha or a beta, though not of a kind that has long been stable."""
    key, version = asked.target.key, asked.target.resource.api_version.rpartition("/")[2]
    is_long_stable = _is_settled(key.group) and bool(fault.hint) and key.kind not in _LATELY_STABLE
    return ("alpha" in version or "beta" in version) and not is_long_stable


def _server_is_as_new(environment: Environment, server: str) -> bool:
    return environment.is_kube_version_stated and numbers(server)[:2] >= numbers(environment.kube_version)[:2]
