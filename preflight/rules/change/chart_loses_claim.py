"""A claim that the earlier version of a chart has, and the new one does not."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.chart_upgrade import ChartUpgrade
from preflight.model.findings import Finding, Severity
from preflight.rules.change.subject import Change
from preflight.snapshot.resources import Resource

_ID = "chart-loses-claim"


def check(change: Change) -> Iterator[Finding]:
    for upgrade in filter(None, map(ChartUpgrade.of, change.applications)):
        for lost in (one for one in upgrade.lost_claims if not change.is_named(_ID, one.key.name)):
            before = change.removals.before[upgrade.before.key.instance].plans[upgrade.before.key]
            after = change.removals.after[upgrade.after.key.instance].plans[upgrade.after.key]
            target = before.targets.get(lost.key)
            if target and not change.is_covered(_ID, at := change.line_that_removes(before, after, target)):
                message, first = _wording(upgrade, lost)
                finding = Finding(Severity.WARNING, at, message, app=after.key, fix=first, subject=lost.key.title)
                yield from filter(None, [upgrade.rated(finding)])


def _wording(upgrade: ChartUpgrade, lost: Resource) -> tuple[str, str]:
    known, key = {one.key for one in upgrade.before.resources}, lost.key
    heirs = [one.key for one in upgrade.after.resources if one.key not in known and one.key[:2] == key[:2]]
    what = f"renames {key.title} to {heirs[0].name}" if len(heirs) == 1 else f"removes {key.title}"
    if key.kind == "StatefulSet":
        effect = "so its claims are left behind" + ", and the new Pods start with empty volumes" * bool(heirs)
        return f"The upgrade of this chart {what}, {effect}", f"save the data in the claims of {key.title}"
    effect = "so a sync that prunes deletes the claim and its data" + ", and the new one starts empty" * bool(heirs)
    return (
        f"The upgrade of this chart {what}, {effect}",
        f"save the data of {key.title}, or annotate it with Prune=false",
    )
