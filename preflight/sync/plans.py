"""What the controller would apply for one Application, and in which order."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.controller import hooks
from preflight.argocd.controller.bodies import Annotations, annotations_of, text_at, value_at
from preflight.argocd.controller.differences import IgnoreRule, ignore_rule
from preflight.argocd.controller.policy import SyncPolicy, sync_policy
from preflight.argocd.controller.tasks import CRD, GroupKind, Task, ordered_tasks, phases
from preflight.argocd.scopes import BUILT_IN_CLUSTER_KINDS
from preflight.model.keys import AppKey, ObjectKey
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.resources import Resource

_READ_ANNOTATIONS = ("argocd.argoproj.io/", "helm.sh/hook", "helm.sh/resource-policy")
_CLAIM_NAME = re.compile(r'"claimName": ?"([^"]*)"')
_BUILT_IN_GROUPS = """admissionregistration.k8s.io apiextensions.k8s.io apiregistration.k8s.io apps
    authentication.k8s.io authorization.k8s.io autoscaling batch certificates.k8s.io coordination.k8s.io
    discovery.k8s.io events.k8s.io extensions flowcontrol.apiserver.k8s.io internal.apiserver.k8s.io networking.k8s.io
    node.k8s.io policy rbac.authorization.k8s.io resource.k8s.io scheduling.k8s.io storage.k8s.io
    storagemigration.k8s.io"""
BUILT_IN_GROUPS = frozenset(["", *_BUILT_IN_GROUPS.split()])
ARGO_KINDS = tuple(("argoproj.io", kind) for kind in ("Application", "ApplicationSet", "AppProject"))


class Definition(NamedTuple):
    """What a CRD says of its kind."""

    kind: GroupKind
    is_namespaced: bool


class Target(NamedTuple):
    resource: Resource
    key: ObjectKey
    """Without a namespace also for a custom kind whose CRD says that it has none."""
    annotations: Annotations
    """Empty unless the controller reads one of them."""
    is_namespaced: bool | None
    """None for a custom kind whose CRD is not in sight."""
    defines: GroupKind | None

    @property
    def is_hook(self) -> bool:
        return hooks.is_hook(self.annotations)


@dataclass(frozen=True, eq=False)
class Plan:
    rendered: RenderedApplication
    targets: Mapping[ObjectKey, Target]
    """Of repeated objects, the last. A hook that has only `generateName` is here under that."""
    excluded: list[Target]
    shared_ignore_rules: tuple[IgnoreRule, ...]

    @property
    def key(self) -> AppKey:
        return self.rendered.key

    @property
    def is_rendered(self) -> bool:
        """Only then are the targets all of them."""
        return self.rendered.status is Status.OK

    @property
    def lacks_parameters(self) -> bool:
        """Whether it has objects, though a generator's parameters are missing, and how they are sent is known."""
        generator = self.application.generated_by
        if not (generator and self.application.missing_parameters and self.targets) or self.rendered.failure:
            return False
        return not generator.string_at("spec", "templatePatch") and UNKNOWN not in "".join(self.policy.options)

    @property
    def application(self) -> Application:
        return self.rendered.application

    @property
    def is_made_up(self) -> bool:
        return is_made_up(self.rendered)

    @cached_property
    def applied(self) -> list[Target]:
        """Less the hooks that no sync runs."""
        return [target for target in self.targets.values() if not target.annotations or phases(target.annotations)]

    @cached_property
    def namespace(self) -> str:
        return self.rendered.application.node.string_at("spec", "destination", "namespace")

    @cached_property
    def project(self) -> str:
        return self.rendered.application.node.string_at("spec", "project") or "default"

    @cached_property
    def policy(self) -> SyncPolicy:
        return sync_policy(self.rendered.application.node, self.rendered.environment.release)

    @cached_property
    def tasks(self) -> list[Task[Target]]:
        return ordered_tasks(self.targets.values())

    @cached_property
    def ignore_rules(self) -> tuple[IgnoreRule, ...]:
        own = self.rendered.application.node.items_at("spec", "ignoreDifferences")
        return *map(ignore_rule, own), *self.shared_ignore_rules

    def only_resizes(self, target: Target) -> bool:
        """Whether it is a claim with nothing but a size, which no workload here mounts: one that an operator made."""
        if target.key[:2] != ("", "PersistentVolumeClaim"):
            return False
        spec = value_at(target.resource.body, "spec")
        return isinstance(spec, dict) and list(spec) == ["resources"] and target.key.name not in self._mounted

    @cached_property
    def _mounted(self) -> set[str]:
        return {name for one in self.targets.values() for name in _CLAIM_NAME.findall(one.resource.json)}


def is_made_up(rendered: RenderedApplication) -> bool:
    """Whether preflight wrote it, for a chart or a root, so that its real policy and project are not known."""
    file = rendered.application.node.file
    return rendered.key.is_chart or (file.origin is not None and file in rendered.environment.root_files)


def definition_in(resource: Resource, known: dict[str, Definition]) -> Definition | None:
    """`known` spares decoding a CRD again, since they are large and many Applications render the same."""
    if resource.key[:2] != CRD:
        return None
    if resource.json not in known:
        spec = resource.body.get("spec")
        kind = text_at(spec, "group"), text_at(spec, "names", "kind")
        known[resource.json] = Definition(kind, text_at(spec, "scope") != "Cluster")
    return known[resource.json]


def plan_for(
    rendered: RenderedApplication,
    scopes: Mapping[GroupKind, bool],
    definitions: dict[str, Definition],
    is_excluded: Callable[[str, str], bool],
    shared_ignore_rules: tuple[IgnoreRule, ...],
) -> Plan:
    """`scopes` says for each custom kind in sight whether it has a namespace."""
    targets: dict[ObjectKey, Target] = {}
    excluded = []
    for resource in rendered.resources:
        key, definition = resource.key, definition_in(resource, definitions)
        is_namespaced = _is_namespaced(resource, scopes)
        key = key._replace(namespace="") if is_namespaced is False else key
        key = key if key.name else key._replace(name=text_at(resource.body, "metadata", "generateName"))
        is_annotated = any(prefix in resource.json for prefix in _READ_ANNOTATIONS)
        annotations = annotations_of(resource.body) if is_annotated else {}
        target = Target(resource, key, annotations, is_namespaced, definition.kind if definition else None)
        if is_excluded(key.group, key.kind):
            excluded.append(target)
        else:
            targets[key] = target
    return Plan(rendered, targets, excluded, shared_ignore_rules)


def _is_namespaced(resource: Resource, scopes: Mapping[GroupKind, bool]) -> bool | None:
    group, kind = resource.key[:2]
    if group in BUILT_IN_GROUPS:
        return (group, kind) not in BUILT_IN_CLUSTER_KINDS
    return True if (group, kind) in ARGO_KINDS else scopes.get((group, kind))
