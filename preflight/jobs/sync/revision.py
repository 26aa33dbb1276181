"""The sync stage: asks the API server about a snapshot's objects, and runs the rules on each Application's sync."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from preflight.analysis.placeholders import without_placeholders
from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.projects import Destination
from preflight.jobs.check.charts import for_a_chart
from preflight.jobs.sync.traces import RememberingTracer
from preflight.kubernetes.bodies import get
from preflight.model.errors import Gap, GapReason, Unchecked
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey
from preflight.model.results import ApplicationResult, Status
from preflight.rules.registry import run_rules
from preflight.settings.resolved import Settings
from preflight.snapshot.snapshot import Prober, Snapshot
from preflight.sync.clusters import is_known, told_apart_by
from preflight.sync.definitions import SpareDefinitions
from preflight.sync.inquiries import ClusterState, Inquiry
from preflight.sync.instances import Instance, instances
from preflight.sync.plans import Plan
from preflight.sync.servers import Servers
from preflight.sync.verdicts import NO_VERDICT, Objection, Verdict, verdict

# These see some of the same faults with no server.
_EARLIER_RULES = ("sync-fails", "application-field-refused", "application-field-unknown", "application-invalid")
_SERVER_RULES = ("object-refused", "field-dropped")


class Synced(NamedTuple):
    findings: list[Finding]
    verdicts: Mapping[AppKey, Verdict | Gap]
    """Of the Applications that the server was to be asked about."""
    notices: Sequence[str] = ()
    with_another_label: Collection[str | None] = ()
    """The Argo CDs that track by a label of their own choice, which no rule on one Application can know."""

    def joined(self, earlier: list[Finding]) -> list[Finding]:
        """A fault that an earlier rule has found stays that rule's, and gains the server's words."""
        findings = [one for one in earlier if not self._is_about_another_label(one)]
        known = [index for index, finding in enumerate(findings) if finding.rule in _EARLIER_RULES]
        for new in self.findings:
            same = [index for index in known if new.rule in _SERVER_RULES and _is_same_fault(findings[index], new)]
            for index in same:
                if not findings[index].tool_error:
                    findings[index] = findings[index]._replace(tool_error=new.tool_error, tool=new.tool)
            findings += [] if same else [new]
        return findings

    def _is_about_another_label(self, finding: Finding) -> bool:
        key = finding.app if finding.rule == "instance-label-overwritten" else None
        return key is not None and key.instance in self.with_another_label

    def results(
        self, applications: Iterable[ApplicationResult], findings: Iterable[Finding]
    ) -> list[ApplicationResult]:
        """`findings` are all of them, before any is ignored."""
        failing = set(map(_failing, [*findings, *self.findings]))
        return [self._result(application, failing) for application in applications]

    def _result(self, application: ApplicationResult, failing: Collection[AppKey | None]) -> ApplicationResult:
        outcome = self.verdicts.get(application.key) if application.key else None
        if isinstance(outcome, Verdict):
            application = application._replace(kubernetes=outcome.server, not_validated=outcome.not_validated)
        if application.key and application.key in failing:
            return application._replace(sync=Status.FAILS)
        if isinstance(outcome, Gap) and application.status is Status.OK:
            return application._replace(sync=Status.UNCHECKED, reason=outcome.message, gap=outcome.reason)
        has_verdict = outcome is not None or application.status is not Status.OK
        return application._replace(sync=application.status if has_verdict else None)


def _failing(finding: Finding) -> AppKey | None:
    """An Application that the API server refuses is an object of its parent."""
    if finding.rule == "application-field-refused" and finding.severity is Severity.ERROR and finding.app:
        return finding.app.parent
    return finding.app if finding.stops_sync else None


class Revision:
    """One snapshot as the sync sees it. The objects of `before` are taken to be live."""

    def __init__(
        self,
        snapshot: Snapshot,
        settings: Settings,
        prober: Prober | None,
        before: Revision | None = None,
        later_keys: Mapping[AppKey, AppKey] | None = None,
    ) -> None:
        self._off, self._tracer, self._quick_tracer = settings.off, RememberingTracer(prober), RememberingTracer(None)
        self.instances = instances(snapshot, settings.is_excluded)
        # A chart's instance is named after its path, which a change may move.
        old_names = {new.instance: old.instance for old, new in (later_keys or {}).items() if new.is_chart}
        self._earlier = {name: before.instances.get(old_names.get(name, name)) for name in self.instances if before}
        self.inquiries: dict[AppKey, Inquiry] = {}
        self._clusters: dict[object, ClusterState] = {}
        spares: dict[str | None, SpareDefinitions] = {}
        for name, instance in self.instances.items():
            folder = instance.environment.crds
            spare = spares.setdefault(folder, SpareDefinitions(snapshot.tree, folder))
            for cluster in instance.clusters:
                place = cluster.destination, told_apart_by(cluster.destination, cluster.plans[0].rendered)
                live = before._clusters.get((old_names.get(name, name), place)) if before else None
                state = self._clusters[name, place] = ClusterState(instance, cluster, spare, live)
                asked = (plan for plan in cluster.plans if plan.is_rendered or plan.lacks_parameters)
                self.inquiries |= {plan.key: state.inquiry(plan) for plan in asked}

    def judged(self, verdicts: Mapping[AppKey, Verdict | Gap], only: Collection[AppKey] | None = None) -> Synced:
        findings, outcomes = list[Finding](), dict(verdicts)
        for instance in self.instances.values():
            for key in (key for key in instance.plans if only is None or key in only):
                try:
                    findings.extend(self._findings(instance, key, verdicts.get(key)))
                    _require_any_cluster(instance, instance.plans[key])
                except Unchecked as reason:
                    # As for a project's glob that passes the limit.
                    outcomes[key] = reason.gap
        others = {name for name, instance in self.instances.items() if instance.settings.tracks_by_another_label}
        return Synced(findings, outcomes, with_another_label=others)

    def _findings(self, instance: Instance, key: AppKey, outcome: Verdict | Gap | None) -> Iterator[Finding]:
        plan, known = instance.plans[key], outcome if isinstance(outcome, Verdict) else NO_VERDICT
        if plan.lacks_parameters:
            known = known._replace(objections=tuple(filter(_holds_for_any_parameters, known.objections)))
        subject = SyncSubject(
            plan,
            instance.cluster_of(key),
            instance,
            self._tracer,
            known,
            self._quick_tracer,
            self._earlier.get(key.instance),
        )
        found = without_placeholders(run_rules("sync", subject, self._off), plan.rendered)
        yield from for_a_chart(found, plan.rendered) if key.is_chart else found
        plan.rendered.drop_nodes()


def _require_any_cluster(instance: Instance, plan: Plan) -> None:
    """A project that permits only some clusters may not permit the one whose address is unknown."""
    missing, destination = plan.application.missing_parameters, instance.cluster_of(plan.key).destination
    if missing and plan.is_rendered and not is_known(destination):
        versions = map(instance.permissions, instance.projects.get(plan.project, []))
        if not all(one and one.permits_destination(Destination(UNKNOWN, UNKNOWN), plan.namespace) for one in versions):
            raise Unchecked(missing, GapReason.PARAMETERS)


def _holds_for_any_parameters(objection: Objection) -> bool:
    """Helm is given the word without its brackets."""
    value = get(objection.target.resource.body, *objection.fault.paths[0])
    return UNKNOWN not in objection.target.key.namespace and UNKNOWN.strip("<>") not in str(value)


def ask(servers: Servers, *groups: Mapping[AppKey, Inquiry]) -> list[dict[AppKey, Verdict | Gap]]:
    """All at once, so that a question that several groups share is asked once."""
    answers = iter(servers.answers([inquiry for group in groups for inquiry in group.values()]))
    return [
        {
            key: answer if isinstance(answer, Gap) else verdict(inquiry, answer)
            for (key, inquiry), answer in zip(group.items(), answers, strict=False)
        }
        for group in groups
    ]


def sync_whole(servers: Servers, revision: Revision) -> Synced:
    return revision.judged(*ask(servers, revision.inquiries))._replace(notices=servers.programs.notices)


def sync_change(
    servers: Servers, before: Revision, after: Revision, later_keys: Mapping[AppKey, AppKey]
) -> tuple[Synced, Synced]:
    """The server is not asked about an Application for which both sides would ask the same."""
    same = {
        old: later_keys[old]
        for old, inquiry in before.inquiries.items()
        if (new := after.inquiries.get(later_keys.get(old, old))) and old in later_keys and _asks_the_same(inquiry, new)
    }
    if any(key.is_chart for key in after.inquiries.keys() - later_keys.values()):
        # What is wrong with a new set of values may have been wrong with its chart before.
        same = {old: new for old, new in same.items() if not new.is_chart}
    staying = set(same.values())
    then, now = ask(
        servers,
        {key: inquiry for key, inquiry in before.inquiries.items() if key not in same},
        {key: inquiry for key, inquiry in after.inquiries.items() if key not in staying},
    )
    return before.judged(then), after.judged(now)._replace(notices=servers.programs.notices)


def _asks_the_same(old: Inquiry, new: Inquiry) -> bool:
    def facts(inquiry: Inquiry) -> object:
        plan = inquiry.plan
        questions = [asked.question._replace(live=None) for asked in inquiry.asked]
        return questions, plan.application.json, plan.ignore_rules, plan.rendered.environment.facts

    return facts(old) == facts(new)


def _is_same_fault(old: Finding, new: Finding) -> bool:
    def lines(finding: Finding) -> list[tuple[str, int]]:
        return [(place.path, place.line) for place in (finding.location, *finding.related)]

    is_related = old.app is not None and new.app in (old.app, old.app.parent)
    is_as_grave = old.severity is Severity.ERROR or new.severity is not Severity.ERROR
    return is_related and is_as_grave and (lines(new)[0] in lines(old) or lines(old)[0] in lines(new))
