"""Turns what an Application would apply into questions for the API server."""

from __future__ import annotations

import json
from functools import cached_property
from typing import NamedTuple

from preflight.argocd.controller.bodies import text_at, value_at
from preflight.argocd.controller.tasks import CRD, NAMESPACE, GroupKind
from preflight.argocd.releases import Feature, Tracking
from preflight.argocd.repo_server.tracking import INSTANCE_LABEL
from preflight.kubernetes.bodies import get, mapping, with_value
from preflight.kubernetes.pods import TEMPLATES
from preflight.kubernetes.questions import Labels, Manifest, Policies, Question
from preflight.model.keys import ObjectKey
from preflight.sync.clusters import Cluster
from preflight.sync.definitions import SpareDefinitions
from preflight.sync.instances import Instance
from preflight.sync.plans import BUILT_IN_GROUPS, Plan, Target

_ADMISSION = "admissionregistration.k8s.io"
_POLICY_KINDS = ((_ADMISSION, "ValidatingAdmissionPolicy"), (_ADMISSION, "ValidatingAdmissionPolicyBinding"))
_ENFORCE = "pod-security.kubernetes.io/enforce"


class Asked(NamedTuple):
    target: Target
    question: Question
    when_synced: Question | None = None
    """For an object that is live as it stands: the question about it at the base."""
    by_live_schema: Question | None = None
    """For a custom resource that the controller compares by the CRD that is live, before it applies the new one."""

    @property
    def questions(self) -> list[Question]:
        return [question for question in self[1:] if isinstance(question, Question)]


class Inquiry(NamedTuple):
    plan: Plan
    asked: list[Asked]
    waits_for_a_difference: bool = False
    """It is automated, and has the same set of objects as at the base. So a sync starts only if one of them differs."""


class ClusterState:
    """One cluster at one revision. `before` is the same cluster at the base, whose objects are taken to be live."""

    def __init__(
        self, instance: Instance, cluster: Cluster, spare: SpareDefinitions, before: ClusterState | None = None
    ) -> None:
        self._instance, self._cluster, self._spare, self._before = instance, cluster, spare, before
        self._labels: dict[str, Labels] = {}

    def inquiry(self, plan: Plan) -> Inquiry:
        # sync-fails speaks of an object that has no name or type.
        whole = (one for one in plan.applied if one.key.kind and one.resource.api_version)
        asked = [self._asked(plan, one) for one in whole if one.resource.key.name or _is_named_later(one)]
        earlier = self._before._instance.plans.get(plan.key) if self._before else None
        has_same_objects = earlier is not None and earlier.targets.keys() == plan.targets.keys()
        return Inquiry(plan, asked, plan.policy.is_automated and has_same_objects)

    def _asked(self, plan: Plan, target: Target) -> Asked:
        before = self._before
        live = before._owner(target.key, plan) if before and not target.is_hook else None
        question = self._question(plan, target, live[1] if live else None)
        if not (before and live):
            return Asked(target, question)
        earlier = before._question(*live)
        # A replace is sent whether or not the object has changed.
        is_sent = question.manifest.replace and "ApplyOutOfSyncOnly=true" not in plan.policy.options
        if earlier.manifest == question.manifest and not is_sent:
            return Asked(target, question, when_synced=earlier)
        is_compared_by_schema = question.manifest.server_side or question.manifest.server_side_diff
        brings_schema = any(one.defines == target.key[:2] for one in plan.applied) if question.definition else False
        is_stuck = is_compared_by_schema and brings_schema and earlier.definition not in ("", question.definition)
        compared = Question(question.manifest._replace(server_side=True, replace=False), definition=earlier.definition)
        return Asked(target, question._replace(live=earlier.manifest), by_live_schema=compared if is_stuck else None)

    def _owner(self, key: ObjectKey, like: Plan) -> tuple[Plan, Target] | None:
        """Of two Applications that share an object, each is compared with its own earlier self."""
        plans = self._cluster.owners.get(key, ())
        plan = next((one for one in plans if one.key.name == like.key.name), plans[-1] if plans else None)
        return (plan, plan.targets[key]) if plan and not plan.targets[key].is_hook else None

    def _question(self, plan: Plan, target: Target, live: Target | None = None) -> Question:
        kind, method = target.key[:2], plan.policy.method(target.annotations, live.annotations if live else None)
        policies = None if kind in (*_POLICY_KINDS, CRD) else self._policies
        manifest = Manifest(
            _tracked(plan, target) if policies else target.resource.json,
            target.key.namespace or "default",
            method.server_side,
            method.replace,
            method.force,
            self._instance.release.has(Feature.APPLY_STRIPS_NULLS),
            self._instance.uses_server_side_diff(plan),
            plan.rendered.sources[target.resource.source].has_placeholders,
        )
        labels = self._labels_of(manifest.namespace) if policies or kind in (*TEMPLATES, ("", "Pod")) else ()
        if not policies:
            labels = tuple(label for label in labels if label[0].startswith(_ENFORCE))
        return Question(manifest, None, self._definition(kind, plan), labels, policies)

    def _definition(self, kind: GroupKind, plan: Plan | None = None) -> str:
        if kind[0] in BUILT_IN_GROUPS:
            return ""
        if not (installed := self._cluster.definitions.get(kind)):
            return self._spare.of(kind)
        own = plan.targets.get(installed[1].key) if plan else None
        return (own or installed[1]).resource.json

    def _labels_of(self, namespace: str) -> Labels:
        if namespace not in self._labels:
            key, labels = ObjectKey(*NAMESPACE, "", namespace), dict[str, object]()
            for plan in self._managers.get(namespace, ()):
                managed = plan.application.node.get("spec", "syncPolicy", "managedNamespaceMetadata", "labels")
                labels |= mapping(managed.plain() if managed else None)
            for plan in self._cluster.owners.get(key, ()):
                labels |= mapping(plan.targets[key].resource.body, "metadata", "labels")
            self._labels[namespace] = tuple(sorted((k, v) for k, v in labels.items() if isinstance(v, str)))
        return self._labels[namespace]

    @cached_property
    def _managers(self) -> dict[str, list[Plan]]:
        found: dict[str, list[Plan]] = {}
        for plan in self._cluster.plans:
            if plan.policy.creates_namespace and plan.policy.manages_namespace:
                found.setdefault(plan.namespace, []).append(plan)
        return found

    @cached_property
    def _policies(self) -> Policies | None:
        targets = [plans[-1].targets[key] for key, plans in self._cluster.owners.items()]
        objects = [target.resource for target in targets if target.key[:2] in _POLICY_KINDS]
        if {resource.key[:2] for resource in objects} != set(_POLICY_KINDS):
            return None
        bodies = [resource.body for resource in objects]
        sources = filter(None, (value_at(body, "spec", "paramKind") for body in bodies))
        kinds = {(text_at(source, "apiVersion").rpartition("/")[0], text_at(source, "kind")) for source in sources}
        names = {text_at(reference, "name") for body in bodies if (reference := mapping(body, "spec", "paramRef"))}
        parameters = (one for one in targets if one.key[:2] in kinds and names & {"", one.key.name})
        return Policies(
            tuple(sorted(resource.json for resource in objects)),
            tuple(sorted(Manifest(one.resource.json, one.key.namespace) for one in parameters)),
            tuple(sorted(filter(None, map(self._definition, kinds)))),
        )


def _is_named_later(target: Target) -> bool:
    return target.is_hook and bool(text_at(target.resource.body, "metadata", "generateName"))


def _tracked(plan: Plan, target: Target) -> str:
    """A policy may ask for the label that Argo CD adds."""
    body = target.resource.body
    if plan.rendered.environment.tracking is Tracking.ANNOTATION or isinstance(get(body, "metadata", "labels"), list):
        return target.resource.json
    label = plan.rendered.environment.instance_label_key or INSTANCE_LABEL
    return json.dumps(with_value(body, ("metadata", "labels", label), plan.key.name[:63].rstrip("-.")))
