"""Installs a chart on paper: renders it, asks the API server about it, and renders it again to see what varies."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from preflight.analysis.subject import Subject
from preflight.argocd.controller.differences import is_ignored
from preflight.compare.objects import field_changes
from preflight.documents.nodes import KeyPath
from preflight.helm.unstable_functions import CLOCK
from preflight.jobs.check.charts import for_a_chart
from preflight.jobs.sync.revision import Revision, ask
from preflight.kubernetes.questions import Effect
from preflight.model.errors import Gap, GapReason
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey, ObjectKey
from preflight.model.results import Status
from preflight.render.charts.excuses import excused
from preflight.render.charts.requests import LocalChart
from preflight.render.workspace import Workspace
from preflight.rules.registry import all_rules, run_rules
from preflight.settings.resolved import Settings
from preflight.snapshot.snapshot import Snapshot
from preflight.sync.servers import Servers
from preflight.sync.verdicts import Objection, Verdict

_NOT_ASKED = Gap(GapReason.NOT_FOLLOWED, "the scan was run with --stage render")
_BEFORE_THE_SERVER = ("output-varies", "sync-fails")


class Choices(NamedTuple):
    """What an Application sets, beyond naming the chart."""

    values: Mapping[str, Any] = {}
    server_side: bool = False
    ignored: tuple[Mapping[str, Any], ...] = ()
    """The items of `ignoreDifferences`."""

    def spec(self, release_name: str) -> dict[str, Any]:
        helm = {"releaseName": release_name} | ({"valuesObject": self.values} if self.values else {})
        options = ["ServerSideApply=true"] * self.server_side + ["RespectIgnoreDifferences=true"] * bool(self.ignored)
        spec = {"source": {"helm": helm}, "syncPolicy": {"syncOptions": ["CreateNamespace=true", *options]}}
        return spec | ({"ignoreDifferences": list(self.ignored)} if self.ignored else {})


class Field(NamedTuple):
    key: ObjectKey
    path: KeyPath
    """Empty where the object's very name varies."""


class Bench:
    """What all the installs of a scan share. The API server is asked about one at a time."""

    def __init__(self, settings: Settings, servers: Servers) -> None:
        self.settings, self._servers, self._lock = settings, servers, threading.Lock()

    def ask(self, revision: Revision, key: AppKey) -> Verdict | Gap:
        if not self.settings.syncs:
            return _NOT_ASKED
        with self._lock:
            return ask(self._servers, revision.inquiries)[0][key]


class Install:
    """`over` is an install of an earlier version, whose objects are then live."""

    def __init__(
        self,
        bench: Bench,
        workspace: Workspace,
        chart: LocalChart,
        choices: Choices,
        *,
        like: Install | None = None,
        over: Install | None = None,
    ) -> None:
        self.bench, self.workspace, self.chart, self.choices, self._over = bench, workspace, chart, choices, over
        settings = bench.settings
        self._prober = workspace.renderer(chart.tree, settings.identity)
        application = chart.application()
        spec = choices.spec((like.chart if like else chart).release_name)
        application["spec"] |= spec | {"source": application["spec"]["source"] | spec["source"]}
        request = chart.request(settings.default, application=application)
        request = dataclasses.replace(request, key=like.rendered.key) if like else request
        self.unexcused = self._prober.finish(self._prober.planner.plan(request))
        self.rendered: Subject = Subject.of(excused(self.unexcused, rendered_before=False), self._prober)

    def with_choices(self, choices: Choices) -> Install:
        return Install(self.bench, self.workspace, self.chart, choices)

    def from_version(self, earlier: LocalChart) -> tuple[Install, Install]:
        """The earlier version with the same Application, and this one on top of it."""
        before = Install(self.bench, self.workspace, earlier, self.choices, like=self)
        return before, Install(self.bench, self.workspace, self.chart, self.choices, over=before)

    @property
    def renders(self) -> bool:
        return self.rendered.status is Status.OK

    @cached_property
    def revision(self) -> Revision:
        only = {self.rendered.key: self.rendered}
        before = self._over.revision if self._over else None
        return Revision(Snapshot(self.chart.tree, (), only, only), self.bench.settings, self._prober, before)

    @cached_property
    def verdict(self) -> Verdict | Gap:
        return self.bench.ask(self.revision, self.rendered.key)

    def objections(self, effect: Effect) -> list[Objection]:
        return (
            [one for one in self.verdict.objections if one.fault.effect is effect]
            if isinstance(self.verdict, Verdict)
            else []
        )

    @cached_property
    def early_findings(self) -> list[Finding]:
        """Those that take no API server."""
        off = all_rules().keys() - _BEFORE_THE_SERVER
        return list(for_a_chart(run_rules("application", self.rendered, off), self.rendered))

    @property
    def unstable_calls(self) -> list[Finding]:
        return [finding for finding in self.early_findings if finding.rule == "output-varies"]

    @cached_property
    def sync_findings(self) -> list[Finding]:
        found = self.revision.judged({self.rendered.key: self.verdict}).findings
        return [finding for finding in found if finding.severity is not Severity.NOTE]

    @property
    def reads_the_clock(self) -> bool:
        return any(CLOCK.fullmatch(one.subject) for one in self.unstable_calls if one.severity is Severity.WARNING)

    @cached_property
    def varying(self) -> list[Field]:
        """What differs in a second render, and is not ignored. Hooks are never compared."""
        return list(self._varying()) if self.unstable_calls else []

    def _varying(self) -> Iterator[Field]:
        plan = self.revision.inquiries[self.rendered.key].plan
        again = {one.key: one for one in self.rendered.trial(fresh=True).resources}
        for target in plan.applied if again else ():
            resource, other = target.resource, again.get(target.resource.key)
            if target.is_hook or (other and other.json == resource.json):
                continue
            body = resource.body
            for path in [change.old_at for change in field_changes(body, other.body)] if other else [()]:
                # Argo CD compares a Secret after it has moved stringData to data.
                compared = ("data", *path[1:]) if target.key.kind == "Secret" and path[:1] == ("stringData",) else path
                if not is_ignored(plan.ignore_rules, target.key, body, compared):
                    yield from (Field(target.key, one) for one in dict.fromkeys((compared, path)))
