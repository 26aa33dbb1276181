"""The published version at which a chart, or its values.yaml, began to fail."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from pathlib import Path

from preflight.bisect.history.origin import TASK, Answer, Judges, Origin, added_lines
from preflight.bisect.oracle import Outcome
from preflight.fetch import versions
from preflight.fetch.charts.chart import fetch_chart, open_publisher
from preflight.fetch.network import Network
from preflight.fetch.targets import ChartReference
from preflight.files import archives
from preflight.model.errors import PreflightError, Refused
from preflight.model.files import SourceFile

ChartJudge = Callable[[Path], Hashable]
"""Judges the folder of one version."""


def find_version(chart: ChartReference, judges: Judges | ChartJudge, network: Network) -> Origin:
    """Goes back one version at a time. Pre-releases count only if the search starts from one."""

    def judged(version: str) -> tuple[Hashable, SourceFile, str]:
        fetched = fetch_chart(*chart._replace(version=version), network, found_in_repository=False)
        values = archives.top_files(fetched.archive, f"{chart.name} {fetched.version}")[1]
        file = SourceFile(f"{chart.name}/values.yaml", values or b"")
        return judges.quick(file) if isinstance(judges, Judges) else judges(fetched.folder), file, fetched.version

    outcome, bad, first_bad = judged(chart.version)
    if outcome is Outcome.PASSES:
        return Origin(Answer.PASSES)
    start = versions.parse_version(first_bad)
    if start is None:
        raise PreflightError(f"{first_bad!r} is not a version, so nothing comes before it")
    published = open_publisher(chart.repository, network, found_in_repository=False).versions(chart.name)
    earlier = versions.matching(f"<{start}", published)
    good, last_good, skipped = None, None, list[str]()
    try:
        for done, version in enumerate(earlier):
            network.progress.update(TASK, done, None)
            try:
                outcome, file, _ = judged(version)
            except Refused:
                outcome = Outcome.UNDECIDED
            if outcome is Outcome.PASSES:
                good, last_good = file, version
                break
            if outcome is Outcome.UNDECIDED:
                skipped.append(version)
            else:
                bad, first_bad, skipped = file, version, []
    finally:
        network.progress.update(TASK, 1, 1)
    return Origin(
        Answer.FOUND if good else Answer.ALWAYS,
        path=bad.path,
        first_bad_version=first_bad,
        last_good_version=last_good,
        added_lines=added_lines(good, bad, judges.exact) if isinstance(judges, Judges) else (),
        skipped=tuple(skipped),
    )
