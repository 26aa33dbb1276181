"""A change to a chart, as it reaches somebody who has the earlier one synced."""

from __future__ import annotations

import re
from typing import NamedTuple

from preflight.argocd.controller import hooks
from preflight.argocd.controller.bodies import annotations_of, list_at
from preflight.compare.applications import AppChange
from preflight.helm.chart import load_chart
from preflight.helm.locks import text_at
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.resources import Resource


class ChartUpgrade(NamedTuple):
    before: RenderedApplication
    after: RenderedApplication

    @classmethod
    def of(cls, change: AppChange) -> ChartUpgrade | None:
        return cls(change.before, change.after) if change.before and change.after and change.key.is_chart else None

    @property
    def lost_claims(self) -> list[Resource]:
        """The claims, and the StatefulSets that make claims, which only the earlier chart has."""
        kept = {resource.key for resource in self.after.resources}
        gone = (one for one in self.before.resources if one.key not in kept)
        return [one for one in gone if _holds_claims(one)] if self.after.status is Status.OK else []

    def rated(self, finding: Finding) -> Finding | None:
        """`finding.fix` is what users must do first. None if the cause is an edit to ci/ values, which no user gets."""
        old, new = ci_file(self.before), ci_file(self.after)
        if old and new and old.data != new.data and finding.path in (old.path, new.path):
            return None
        earlier, later = _major(self.before), _major(self.after)
        if earlier is not None and later is not None and later > earlier:
            return finding._replace(
                severity=Severity.NOTE, fix=f"say in the upgrade notes that users must first {finding.fix}"
            )
        fix = f"undo this, or raise the chart's major version and say that users must first {finding.fix}"
        return finding._replace(severity=Severity.WARNING, fix=fix)


def ci_file(chart: RenderedApplication) -> SourceFile | None:
    return next((one.file for source in chart.sources if source.helm for one in source.helm.value_files), None)


def _holds_claims(resource: Resource) -> bool:
    if resource.key[:2] not in (("", "PersistentVolumeClaim"), ("apps", "StatefulSet")):
        return False
    body = resource.body
    makes_claims = resource.key.kind != "StatefulSet" or bool(list_at(body, "spec", "volumeClaimTemplates"))
    return makes_claims and not hooks.is_hook(annotations_of(body))


def _major(chart: RenderedApplication) -> int | None:
    charts = (load_chart(source.helm.chart) for source in chart.sources if source.helm)
    return next(
        (int(found[1]) for one in charts if (found := re.match(r"v?(\d+)", text_at(one.metadata, "version")))), None
    )
