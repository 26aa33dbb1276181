"""What the rules on a sync are given: one Application, its cluster and its Argo CD."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from preflight.analysis.tracing.tracer import Tracer
from preflight.argocd.controller.tasks import NAMESPACE
from preflight.documents.nodes import KeyPath, Node
from preflight.model.errors import GapReason
from preflight.model.files import Location
from preflight.model.findings import Finding, Severity
from preflight.model.keys import ObjectKey
from preflight.sync.clusters import Cluster
from preflight.sync.instances import Instance
from preflight.sync.plans import Plan, Target
from preflight.sync.verdicts import NO_VERDICT, Verdict

_FEW_OBJECTS = 50
_MANY_OBJECTS = 200


@dataclass(frozen=True, eq=False)
class SyncSubject:
    plan: Plan
    cluster: Cluster
    instance: Instance
    tracer: Tracer
    verdict: Verdict = NO_VERDICT
    """What the API server says of its objects."""
    quick_tracer: Tracer = field(default_factory=lambda: Tracer(None))
    """It makes no trial renders."""
    earlier: Instance | None = None
    """Under `--since`, the base's Argo CD, whose objects are taken to be live."""

    @cached_property
    def live(self) -> Cluster | None:
        return self.earlier.cluster_at(self.cluster.destination) if self.earlier else None

    def is_live(self, key: ObjectKey) -> bool:
        """Whether the base deploys it, other than as a hook, which may have been deleted again."""
        return any(not plan.targets[key].is_hook for plan in (self.live.owners.get(key, ()) if self.live else ()))

    def was_created(self, namespace: str) -> bool:
        """Whether the base made it with `CreateNamespace`. No prune removes such a one."""
        is_known = self.live is not None and namespace in self.live.namespaces
        return is_known and not self.is_live(ObjectKey(*NAMESPACE, "", namespace))

    @property
    def node(self) -> Node:
        """The Application."""
        return self.plan.application.node

    @property
    def has_final_spec(self) -> bool:
        """Whether the controller gets the spec as it stands here, whatever becomes of its sources."""
        rendered = self.plan.rendered
        is_unfinished = rendered.gap is not None and rendered.gap.reason is GapReason.PLACEHOLDER
        return not (rendered.refusal or is_unfinished or self.plan.is_made_up)

    def finding(
        self,
        severity: Severity,
        message: str,
        *,
        fix: str,
        about: str,
        error: str | None = None,
        stops_sync: bool = False,
        related: tuple[Location, ...] = (),
    ) -> Finding:
        """On the Application, until it is placed. `error` is in Argo CD's words. A note never stops the sync."""
        return Finding(
            severity,
            self.node.location(),
            message,
            related=related,
            app=self.plan.key,
            tool_error=error,
            tool=f"Argo CD {self.instance.release}" if error else "",
            fix=fix,
            subject=about,
            stops_sync=stops_sync and severity is not Severity.NOTE,
        )

    def at_field(self, finding: Finding, target: Target, path: KeyPath, *, key: bool = False) -> Finding:
        """A note is not worth a trial render, so it goes where the field is printed, if that is the user's file.

        In a large Application it stays on that, since finding the field means parsing all of the output.
        """
        rendered, finding = self.plan.rendered, finding._replace(app=self.plan.key)
        if finding.severity is not Severity.NOTE:
            return self._tracer_for(finding).field(rendered, target.resource, path, key=key).place(finding)
        if len(self.plan.targets) > _MANY_OBJECTS:
            return finding
        if (at := written_at(self.plan, target, path, "")).file.local:
            return finding._replace(location=at)
        return self.quick_tracer.field(rendered, target.resource, path, key=key).place(finding)

    def at_declared(self, finding: Finding, path: KeyPath, *, key: bool = False) -> Finding:
        rendered, finding = self.plan.rendered, finding._replace(app=self.plan.key)
        if finding.severity is not Severity.NOTE:
            return self._tracer_for(finding).declared(rendered, path, key=key).place(finding)
        if (at := (self.node.get(*path) or self.node).location()).file.local:
            return finding._replace(location=at)
        return self.quick_tracer.declared(rendered, path, key=key).place(finding)

    def _tracer_for(self, finding: Finding) -> Tracer:
        """A warning is not worth slow trial renders."""
        parent = self.plan.rendered.parent
        size = len(self.plan.targets) + (len(parent.resources) if parent else 0)
        return self.tracer if finding.severity is Severity.ERROR or size <= _FEW_OBJECTS else self.quick_tracer


def written_at(plan: Plan, target: Target, path: KeyPath, label: str) -> Location:
    """Where a field of an object is printed, or else the object."""
    node = plan.rendered.node_of(target.resource)
    return (node.key_at(*path) or node).location(label)


def by_evidence(is_shown: bool) -> Severity:
    """For a fault that depends on the live cluster: whether the repository shows that the cluster lacks the thing."""
    return Severity.WARNING if is_shown else Severity.NOTE
