"""A StatefulSet that the API server takes, and whose Pods it refuses."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.bodies import value_at
from preflight.model.findings import Finding, Severity

_LONGEST_LABEL = 63
_LONGEST_NAME = _LONGEST_LABEL - len("-0123456789")


def check(subject: SyncSubject) -> Iterator[Finding]:
    for target in (one for one in subject.plan.applied if one.key[:2] == ("apps", "StatefulSet")):
        name = target.key.name
        # A name that is longer still is refused at once.
        is_too_long = _LONGEST_NAME < len(name) <= _LONGEST_LABEL and UNKNOWN not in name
        if is_too_long and value_at(target.resource.body, "spec", "replicas") != 0:
            finding = subject.finding(
                Severity.WARNING,
                f"{target.key.title} syncs, but its Pods are refused when its name and their revision's hash "
                f"pass the {_LONGEST_LABEL} characters of a label",
                fix=f"shorten the name from {len(name)} to {_LONGEST_NAME}; in a chart, try fullnameOverride",
                about=target.key.title,
            )
            yield subject.at_field(finding, target, ("metadata", "name"))
