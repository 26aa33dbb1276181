"""The order in which the controller applies an Application's objects."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, NamedTuple, Protocol, TypeVar

from preflight.argocd.controller import hooks
from preflight.argocd.controller.bodies import Annotations
from preflight.model.keys import ObjectKey

WAVE = "argocd.argoproj.io/sync-wave"
HELM_WEIGHT = "helm.sh/hook-weight"
PHASE_ORDER = ("PreSync", "Sync", "PostSync", "SyncFail")
_KINDS = """Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount Secret
    SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole
    ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList RoleBinding RoleBindingList Service
    DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob
    IngressClass Ingress APIService"""
_KIND_ORDER = {kind: place for place, kind in enumerate(_KINDS.split())}
_WHOLE_NUMBER = re.compile(r"[-+]?[0-9]{1,18}")

GroupKind = tuple[str, str]
NAMESPACE: GroupKind = ("", "Namespace")
CRD: GroupKind = ("apiextensions.k8s.io", "CustomResourceDefinition")


class Ordered(Protocol):
    @property
    def key(self) -> ObjectKey: ...

    @property
    def annotations(self) -> Annotations: ...

    @property
    def defines(self) -> GroupKind | None:
        """For a CRD, the kind that it defines."""


_Target = TypeVar("_Target", bound=Ordered)


class Task(NamedTuple, Generic[_Target]):
    """A hook of several phases has a task in each."""

    phase: str
    wave: int
    target: _Target

    @property
    def step(self) -> tuple[int, int]:
        """A step starts when all of the step before is healthy, and its hooks have ended."""
        return PHASE_ORDER.index(self.phase), self.wave


def wave(annotations: Annotations) -> int:
    texts = (annotations.get(name, "") for name in (WAVE, HELM_WEIGHT))
    return next((int(text) for text in texts if _WHOLE_NUMBER.fullmatch(text)), 0)


def phases(annotations: Annotations) -> list[str]:
    """Empty for an object that no sync applies."""
    named = hooks.sync_phases(annotations) if annotations else set()
    if hooks.is_hook(annotations):
        return [phase for phase in PHASE_ORDER if phase in named]
    return [] if named == {"Skip"} else ["Sync"]


def ordered_tasks(targets: Iterable[_Target]) -> list[Task[_Target]]:
    tasks = [Task(phase, wave(one.annotations), one) for one in targets for phase in phases(one.annotations)]
    tasks.sort(key=lambda task: (task.step, _kind_place(task.target.key.kind), task.target.key.name))
    tasks = _moved_forward(
        tasks, lambda one: one.key.name if one.key[:2] == NAMESPACE else None, lambda one: one.key.namespace
    )
    return _moved_forward(tasks, lambda one: one.defines, lambda one: one.key[:2])


def _kind_place(kind: str) -> int:
    return _KIND_ORDER.get(kind, len(_KIND_ORDER))


def _moved_forward(
    tasks: list[Task[_Target]], gives: Callable[[_Target], Hashable], needs: Callable[[_Target], Hashable]
) -> list[Task[_Target]]:
    """A Namespace or a CRD goes just before the first task that needs it, into that task's phase and wave."""
    groups: list[list[Task[_Target]]] = []
    first_user: dict[Hashable, list[Task[_Target]]] = {}
    for task in tasks:
        given = gives(task.target)
        if given and (group := first_user.get(given)):
            group.insert(-1, group[-1]._replace(target=task.target))
            continue
        groups.append([task])
        if not given:
            first_user.setdefault(needs(task.target), groups[-1])
    return [task for group in groups for task in group]
