"""All that the scan says of one version of a chart under Argo CD."""

from __future__ import annotations

import contextlib
from typing import Any

from preflight.model.errors import PreflightError
from preflight.render.charts.requests import LocalChart
from preflight.render.workspace import Workspace
from preflight.report import manifests
from preflight.scan.behaviour import answers
from preflight.scan.behaviour.installs import Bench, Choices, Install
from preflight.scan.behaviour.openers import Earlier, Opener
from preflight.scan.behaviour.remedies import remedied
from preflight.sync.verdicts import Verdict


def study(bench: Bench, open_chart: Opener, earlier: Earlier | None) -> dict[str, Any] | None:
    """None for a library chart. Nothing of one chart stays in memory for the next."""
    workspace = Workspace(bench.settings.runtime)
    with contextlib.ExitStack() as stack:
        stack.callback(workspace.tools.close)
        chart = LocalChart(*stack.enter_context(open_chart()))
        if chart.is_library:
            return None
        plain = Install(bench, workspace, chart, Choices())
        found: dict[str, Any] = {"render": answers.renders(plain), **_of_the_sync(plain)}
        best = remedied(plain)
        if _progress(best) > _progress(plain):
            found["settings"] = _settings(best)
        else:
            best = plain
        if earlier and answers.syncs(best)["ok"]:
            try:
                before = LocalChart(*stack.enter_context(earlier.open()))
                found["upgrade"] = answers.upgrades(best, before, earlier.version)
            except PreflightError as error:
                found["upgrade"] = answers.unknown(error.gap) | {"from": earlier.version}
        server = best.verdict.server if best.renders and isinstance(best.verdict, Verdict) else None
        return {"kubernetes": server, **found}


def _of_the_sync(install: Install) -> dict[str, Any]:
    return {"sync": answers.syncs(install), "synced": answers.stays_synced(install)}


def _progress(install: Install) -> int:
    """Settings are offered only if the chart gets further with them, and its sync does not fail."""
    if not install.renders or answers.syncs(install)["ok"] is False:
        return 0
    return 1 if answers.stays_synced(install)["ok"] is False else 2


def _settings(install: Install) -> dict[str, Any]:
    choices = install.choices
    needs = {"values": choices.values, "ServerSideApply": choices.server_side, "ignoreDifferences": choices.ignored}
    text = manifests.render([{"spec": choices.spec(install.chart.release_name)}]).removeprefix("---\n")
    return {"needs": [name for name, is_set in needs.items() if is_set], "yaml": text, **_of_the_sync(install)}
