"""Where the templates of a Helm source mention something."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from preflight.analysis.helm_source import HelmSource
from preflight.argocd.failures import Cause
from preflight.fix.plan import edited_files
from preflight.helm.chart import Chart
from preflight.helm.templates import Mention, templates_of
from preflight.model.files import Edit, SourceFile

_SOURCE = re.compile(r"^# Source: (.*)$", re.MULTILINE)
_PRINTS_NO_OBJECT = re.compile(r"/_[^/]*$|NOTES\.txt$")


def mentions_from(helm: HelmSource, pattern: re.Pattern[str], files: Iterable[SourceFile]) -> list[Mention]:
    """In these template files, and in all that they include."""
    templates = templates_of(helm.chart)
    return list(templates.mentions(pattern, templates.reached_from(files)))


def live_mentions(helm: HelmSource, pattern: re.Pattern[str]) -> list[Mention]:
    """From every template of the user's own charts, and from those of other charts that printed something."""
    if not _is_in_chart(helm.chart, pattern):
        return []
    own = [file for chart in helm.chart.family() if helm.is_own(chart) for file in _manifest_templates(chart)]
    output = helm.source.objects[0].file.text if helm.source.objects else ""
    found = filter(None, map(helm.chart.find, dict.fromkeys(_SOURCE.findall(output))))
    printed = [file for _, file in found]
    return mentions_from(helm, pattern, [*own, *printed])


def first_evaluated(helm: HelmSource, calls: list[Mention]) -> Mention | None:
    """The first of these calls that Helm comes to: each is turned into a call of `fail` with too many arguments."""
    if not calls:
        return None
    edits = (Edit(call.file, call.start, call.start + len(call.word), "fail 0 0") for call in set(calls))
    files = {after.path: after.data for _, after in edited_files(edits)}
    failure = helm.counterpart(helm.rendered.trial(edits=files)).failure
    place = (
        (failure.location.path, failure.location.line) if failure and failure.cause is Cause.ARGUMENT_COUNT else None
    )
    return next((call for call in calls if (call.file.path, call.location().line) == place), None)


@lru_cache(maxsize=512)
def _is_in_chart(chart: Chart, pattern: re.Pattern[str]) -> bool:
    templates, files = templates_of(chart), [file for member in chart.family() for file in _manifest_templates(member)]
    return any(templates.mentions(pattern, templates.reached_from(files)))


def _manifest_templates(chart: Chart) -> list[SourceFile]:
    return [file for path, file in chart.templates.items() if not _PRINTS_NO_OBJECT.search(path)]
