"""A template that asks the cluster for an object."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.subject import Subject
from preflight.analysis.template_mentions import first_evaluated, live_mentions
from preflight.model.findings import Finding, Severity

_LOOKUP = re.compile(r"(?<![\w.$])lookup\b")
_MESSAGE = "Argo CD renders without a cluster, so this lookup never finds anything"


def check(rendered: Subject) -> Iterator[Finding]:
    for helm in rendered.working_helm_sources:
        mentions = live_mentions(helm, _LOOKUP)
        own = first_evaluated(helm, [mention for mention in mentions if not helm.is_upstream(mention.file)])
        upstream = next((mention for mention in mentions if helm.is_upstream(mention.file)), None)
        for severity, mention in ((Severity.WARNING, own), (Severity.NOTE, upstream)):
            if mention:
                fix = "take the data from values, or refer to the object by name"
                yield helm.placed(Finding(severity, mention.location(), _MESSAGE, fix=fix, subject="lookup"))
