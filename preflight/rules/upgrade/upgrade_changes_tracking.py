"""The default way in which Argo CD marks its objects differs between the two releases."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd.repo_server.tracking import INSTANCE_LABEL
from preflight.model.findings import Finding, Severity
from preflight.rules.upgrade.subject import Upgrade


def check(upgrade: Upgrade) -> Iterator[Finding]:
    affected = [
        (old, new) for old, new in upgrade.pairs if old.settings.tracking != new.settings.tracking and new.objects
    ]
    if not affected:
        return
    old, new = affected[0]
    objects = [(rendered.application.name, item) for _, rendered in affected for item in rendered.objects]
    relabelled = sum(item.string_at("metadata", "labels", INSTANCE_LABEL) != name for name, item in objects)
    yield Finding(
        Severity.NOTE,
        new.application.node.location(),
        f"Argo CD {new.settings.release} tracks objects by {new.settings.tracking}, not by {old.settings.tracking}",
        fix="if argocd-cm sets application.resourceTrackingMethod, say so with --tracking or `tracking` in the config",
        notes=(f"the label {INSTANCE_LABEL} is no longer the same on {relabelled} of {len(objects)} objects",),
        subject="tracking",
    )
