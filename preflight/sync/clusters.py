"""The Applications that share a destination, and what they give to it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.bodies import text_at, value_at
from preflight.argocd.controller.projects import Destination
from preflight.argocd.controller.tasks import NAMESPACE, GroupKind
from preflight.documents.nodes import KeyPath, Node
from preflight.model.keys import ObjectKey
from preflight.model.lookalikes import Lookalikes
from preflight.snapshot.applications import Request
from preflight.sync.allotments import Allotment, allotments
from preflight.sync.plans import ARGO_KINDS, Plan, Target
from preflight.sync.setup import Piece

LOCAL = Destination("https://kubernetes.default.svc", "in-cluster")
BUILT_IN_NAMESPACES = frozenset({"default", "kube-system", "kube-public", "kube-node-lease"})
_AUTOSCALERS = (("autoscaling", "HorizontalPodAutoscaler"), ("keda.sh", "ScaledObject"))


class Registry:
    """The clusters that Argo CD is known to have."""

    def __init__(self, secrets: Iterable[Piece]) -> None:
        found = [Destination(one.secret_field("server").rstrip("/"), one.secret_field("name")) for one in secrets]
        readable = [one for one in found if "://" in (one.server or "") and "{{" not in f"{one.server}{one.name}"]
        self.is_whole = bool(found) and len(readable) == len(found)
        """Whether the repository registers clusters, and shows the name and URL of each."""
        self.by_server = {one.server or "": one for one in (LOCAL, *readable)}
        self.by_name = {one.name or "": self.by_server[one.server or ""] for one in (LOCAL, *readable)}
        self.local = self.by_server[LOCAL.server or ""]
        self.similar_names, self.similar_servers = Lookalikes(self.by_name), Lookalikes(self.by_server)

    def resolve(self, application: Node) -> Destination:
        name, server = (application.string_at("spec", "destination", field) for field in ("name", "server"))
        if server := server.rstrip("/"):
            return self.by_server.get(server) or Destination(server, None)
        return self.by_name.get(name) or Destination(None, name)


def is_known(destination: Destination) -> bool:
    """Whether it does not depend on a generator's parameters that are missing."""
    return UNKNOWN not in f"{destination.server}{destination.name}"


def told_apart_by(destination: Destination, request: Request) -> Hashable:
    """What Applications with an unknown destination must have in common to share a cluster."""
    if is_known(destination):
        return None
    return request.key.parent, request.application.is_supposed and (request.key.name, request.key.occurrence)


class Taker(NamedTuple):
    """An object that asks for an allotment."""

    plan: Plan
    target: Target
    path: KeyPath


@dataclass(frozen=True, eq=False)
class Cluster:
    destination: Destination
    plans: list[Plan]
    is_whole: bool
    """Whether all that git gives to it is in sight: nothing that may go there fails, is unchecked or was left out."""

    @cached_property
    def owners(self) -> dict[ObjectKey, list[Plan]]:
        """The Applications that apply each object."""
        found: dict[ObjectKey, list[Plan]] = {}
        for plan, target in self._applied():
            found.setdefault(target.key, []).append(plan)
        return found

    @cached_property
    def namespaces(self) -> dict[str, Plan]:
        created = {plan.namespace: plan for plan in self.plans if plan.namespace and plan.policy.creates_namespace}
        return created | {key.name: plans[0] for key, plans in self.owners.items() if key[:2] == NAMESPACE}

    @cached_property
    def namespace_users(self) -> dict[str, Plan]:
        """The first Application that needs each namespace."""
        found: dict[str, Plan] = {}
        for plan, target in self._applied():
            if target.is_namespaced and target.key.namespace:
                found.setdefault(target.key.namespace, plan)
        return found

    @cached_property
    def definitions(self) -> dict[GroupKind, tuple[Plan, Target]]:
        return {target.defines: (plan, target) for plan, target in self._applied() if target.defines}

    @cached_property
    def custom_groups(self) -> set[str]:
        """Those whose kinds are known, since an Application installs their CRDs or they are Argo's."""
        return {group for group, _ in (*self.definitions, *ARGO_KINDS)}

    @cached_property
    def accounts(self) -> dict[str, set[str]]:
        """The ServiceAccounts, by namespace."""
        found: dict[str, set[str]] = {}
        for key in self.owners:
            if key[:2] == ("", "ServiceAccount"):
                found.setdefault(key.namespace, set()).add(key.name)
        return found

    @cached_property
    def similar_namespaces(self) -> Lookalikes:
        return Lookalikes({*self.namespaces, *BUILT_IN_NAMESPACES})

    @cached_property
    def similar_kinds(self) -> Lookalikes:
        """Written as `Kind.group`."""
        return Lookalikes(f"{kind}.{group}" for group, kind in (*self.definitions, *ARGO_KINDS))

    @cached_property
    def makes_its_namespaces(self) -> bool:
        """Whether the repository creates at least half of the namespaces that it uses."""
        lacking = self.namespace_users.keys() - self.namespaces.keys() - BUILT_IN_NAMESPACES
        return len(self.namespaces) >= max(1, len(lacking))

    @cached_property
    def autoscalers(self) -> dict[ObjectKey, tuple[Plan, Target]]:
        """By the object that each one scales."""
        found = {}
        for plan, target in self._applied():
            if target.key[:2] in _AUTOSCALERS:
                scaled = value_at(target.resource.body, "spec", "scaleTargetRef")
                group = (text_at(scaled, "apiVersion") or "apps/v1").rpartition("/")[0]
                kind = text_at(scaled, "kind") or "Deployment"
                found[ObjectKey(group, kind, target.key.namespace, text_at(scaled, "name"))] = plan, target
        return found

    @cached_property
    def takers(self) -> dict[Allotment, list[Taker]]:
        """Those of one Application are in the order in which it applies them. A hook may be gone again."""
        found: dict[Allotment, list[Taker]] = {}
        for plan in self.plans:
            asked = {one.key: wanted for one in plan.applied if (wanted := allotments(one.resource))}
            for target in (task.target for task in plan.tasks if not task.target.is_hook) if asked else ():
                for allotment, path in asked.get(target.key, {}).items():
                    found.setdefault(allotment, []).append(Taker(plan, target, path))
        return found

    @cached_property
    def contested(self) -> dict[Plan, dict[Allotment, list[Taker]]]:
        """What each Application asks for, and not alone."""
        found: dict[Plan, dict[Allotment, list[Taker]]] = {}
        for allotment, takers in self.takers.items():
            for taker in takers if len(takers) > 1 else ():
                found.setdefault(taker.plan, {})[allotment] = takers
        return found

    def _applied(self) -> Iterator[tuple[Plan, Target]]:
        return ((plan, one) for plan in self.plans for one in plan.applied)
