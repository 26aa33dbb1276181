"""What really becomes of the Applications and objects that a change takes out of git."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from preflight.argocd.controller import pruning
from preflight.argocd.controller.pruning import Fate, Outcome
from preflight.argocd.controller.tasks import NAMESPACE
from preflight.compare.applications import leaves_its_owner
from preflight.model.keys import AppKey, ObjectKey
from preflight.model.results import Status
from preflight.sync.clusters import is_known
from preflight.sync.instances import Instance
from preflight.sync.plans import ARGO_KINDS, Plan, Target

Instances = Mapping[str | None, Instance]
_HOLD_DATA = (NAMESPACE, ("", "PersistentVolumeClaim"), ("", "PersistentVolume"), ("apps", "StatefulSet"))
_BY_HAND = Outcome(Fate.PENDING, "no Application in the repository applies that file")


class Removals:
    """Every key is one of the base. None is the answer where one side fails or is unchecked."""

    def __init__(self, before: Instances, after: Instances, later_keys: Mapping[AppKey, AppKey]) -> None:
        self.before, self.after = before, after
        self.successors = {old: new for old, new in later_keys.items() if not leaves_its_owner(old, later_keys)}
        """Those that stay the same object in the cluster."""
        moved = [old for old in later_keys if old not in self.successors and not is_disowned(old, later_keys)]
        for old in sorted(moved, key=_depth):
            if not self._is_deleted_on_the_way(old):
                self.successors[old] = later_keys[old]

    def _is_deleted_on_the_way(self, key: AppKey) -> bool:
        """Another owner can take over from an Application that waits for a prune, but never from an ApplicationSet."""
        outcome = self.of_application(key)
        if outcome is None or outcome.fate is Fate.KEPT:
            return False
        return outcome.fate is not Fate.PENDING or (key.parent is not None and key.parent.kind == "ApplicationSet")

    def removed_applications(self) -> Iterator[Plan]:
        plans = (plan for instance in self.before.values() for plan in instance.plans.values())
        return (
            plan for plan in plans if plan.key not in self.successors and plan.is_rendered and not plan.key.is_chart
        )

    def changed_applications(self) -> Iterator[tuple[Plan, Plan]]:
        """Those that are rendered on both sides."""
        for key, successor in self.successors.items():
            before, after = self._plan(self.before, key), self._plan(self.after, successor)
            if before and after and before.is_rendered and after.is_rendered and not key.is_chart:
                yield before, after

    def of_application(self, key: AppKey) -> Outcome | None:
        """Also for an ApplicationSet."""
        before, after = self.before[key.instance], self.after.get(key.instance)
        if after is None:
            return None
        if key in self.successors:
            return Outcome(Fate.KEPT, "it is now declared elsewhere")
        if key.parent is None:
            return _BY_HAND if self._is_out_of_its_file(key, before, after) else None
        if key.parent not in before.snapshot.sets:
            return self.of_object(key.parent, ObjectKey("argoproj.io", key.kind, key.namespace, key.name))
        if before.snapshot.sets[key.parent].status is not Status.OK:
            return None
        if (later := self.successors.get(key.parent)) is None:
            return self.of_application(key.parent)
        expansion = after.snapshot.sets[later]
        if expansion.status is not Status.OK or any(one.name == key.name for one in expansion.applications):
            return None
        return pruning.when_no_longer_generated(expansion.node, *after.settings.applicationset_policy)

    def of_object(self, application: AppKey, key: ObjectKey) -> Outcome | None:
        before, successor = self._plan(self.before, application), self.successors.get(application)
        if not before or not before.is_rendered:
            return None
        target = before.targets.get(key) or before.targets.get(key._replace(namespace=""))
        if target is None:
            return Outcome(Fate.KEPT, "Argo CD never applied it")
        if successor is None:
            return self._with_its_owner(before, target)
        after = self._plan(self.after, successor)
        return self._pruned(before, after, target) if after and after.is_rendered else None

    def gone(self, before: Plan, after: Plan) -> list[Target]:
        """The objects that the Application no longer renders."""
        kept = {target.resource.key for target in after.targets.values()}
        return [one for one in before.applied if one.key not in after.targets and one.resource.key not in kept]

    def heir(self, after: Plan, key: ObjectKey) -> Plan | None:
        """Another Application of the cluster that deploys the object after the change."""
        owners = self.after[after.key.instance].cluster_of(after.key).owners.get(key, ())
        return next((one for one in owners if one is not after), None)

    def successor_in_fact(self, removed: Plan) -> Plan | None:
        """A new Application that deploys what this one did, as after a rename."""
        before, after = self.before[removed.key.environment], self.after[removed.key.environment]
        destination, known = before.cluster_of(removed.key).destination, set(self.successors.values())
        clusters = (cluster for cluster in after.clusters if cluster.destination == destination)
        owners = (plan for cluster in clusters for key in removed.targets for plan in cluster.owners.get(key, ()))
        return next((plan for plan in owners if plan.key not in known and plan.key.name != removed.key.name), None)

    def _pruned(self, before: Plan, after: Plan, target: Target) -> Outcome | None:
        # Both are read by the cluster Secrets of one side, so that adding a Secret moves nothing.
        old, new = (self.after[after.key.instance].destination(plan.application) for plan in (before, after))
        if target.key in after.targets and old == new:
            return None
        if old != new:
            is_sure = all(one.server and is_known(one) for one in (old, new))
            return Outcome(Fate.KEPT, "the Application now deploys to another cluster") if is_sure else None
        policy = after.policy
        is_own_namespace = target.key == ObjectKey(*NAMESPACE, "", after.namespace)
        if is_own_namespace and policy.creates_namespace and policy.manages_namespace:
            return Outcome(Fate.KEPT, "managedNamespaceMetadata now keeps it")
        owner = f"the parent, {after.key.name}," if target.key[:2] in ARGO_KINDS else "the Application"
        outcome = pruning.when_removed(policy, target.key, target.annotations, owner)
        if outcome.fate is Fate.KEPT:
            return outcome
        if after.is_made_up:
            return Outcome(Fate.PENDING, f"the repository does not show whether {owner} prunes automatically")
        if policy.prunes and not policy.allows_empty and is_empty(after):
            return Outcome(Fate.PENDING, "an automatic sync refuses to prune everything")
        if not (heir := self.heir(after, target.key)) or outcome.fate is Fate.PENDING:
            return outcome
        if heir.policy.is_automated or heir.is_made_up:
            return Outcome(Fate.CONTESTED, f"{heir.key.name} takes over only if it happens to sync first")
        return Outcome(Fate.DELETED, f"{outcome.reason}, and {heir.key.name}, which is to take over, is synced by hand")

    def _with_its_owner(self, owner: Plan, target: Target) -> Outcome | None:
        first = self.of_application(owner.key)
        if first is None or first.fate is Fate.KEPT:
            return first and Outcome(Fate.KEPT, "its Application stays")
        then = pruning.when_owner_is_deleted(owner.application.node, owner.policy, target.key, target.annotations)
        return first if then.fate is Fate.DELETED and first.fate is not Fate.DELETED else then

    @staticmethod
    def _is_out_of_its_file(key: AppKey, before: Instance, after: Instance) -> bool:
        """One whose file no longer parses, or that the config no longer reaches, is only out of sight."""
        snapshot = before.snapshot
        node = snapshot.sets[key].node if key in snapshot.sets else snapshot.declared[key].application.node
        if (path := snapshot.tree.path_of(node.file)) is None:
            return False
        if not after.snapshot.tree.is_file(path):
            return True
        file = after.snapshot.tree.read_if_possible(path)
        return file is not None and not re.search(
            rf"""\bname["']?:\s*["']?{re.escape(key.name)}(?![\w.-])""", file.text
        )

    @staticmethod
    def _plan(side: Instances, key: AppKey | None) -> Plan | None:
        return side[key.instance].plans.get(key) if key and key.instance in side else None


def is_disowned(key: AppKey, later_keys: Mapping[AppKey, AppKey]) -> bool:
    """Whether its file is still there, and so looks like a root, though its parent has let go of it."""
    if not key.parent or (later := later_keys.get(key)) is None:
        return False
    return later.parent is None or (later.parent == later_keys.get(key.parent) and is_disowned(key.parent, later_keys))


def _depth(key: AppKey) -> int:
    return 1 + _depth(key.parent) if key.parent else 0


def holds_data(key: ObjectKey) -> bool:
    return key[:2] in _HOLD_DATA


def is_empty(plan: Plan) -> bool:
    """Whether it renders nothing that counts towards being Synced."""
    return all(target.is_hook for target in plan.targets.values())
