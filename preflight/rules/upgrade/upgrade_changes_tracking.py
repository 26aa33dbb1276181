"""The default way in which Argo CD marks its objects differs between the two releases."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from preflight.argocd.repo_server.tracking import INSTANCE_LABEL
from preflight.model.findings import Finding, Severity
from preflight.rules.upgrade.subject import Upgrade


def check(upgrade: Upgrade) -> Iterator[Finding]:
    affected = [
        (old, new)
        for old, new in upgrade.pairs
        if old.environment.tracking != new.environment.tracking and new.resources
    ]
    if not affected:
        return
    old, new = affected[0]
    objects = [(rendered.key.name, one) for _, rendered in affected for one in rendered.resources]
    relabelled = sum(_instance(one.body) != name for name, one in objects)
    yield Finding(
        Severity.NOTE,
        new.application.node.location(),
        f"Argo CD {new.environment.release} tracks objects by "
        f"{new.environment.tracking}, not by {old.environment.tracking}",
        fix="if argocd-cm sets application.resourceTrackingMethod, say so with --tracking or `tracking` in the config",
        notes=(f"the label {INSTANCE_LABEL} is no longer the same on {relabelled} of {len(objects)} objects",),
        subject="tracking",
    )


def _instance(body: dict[str, Any]) -> object:
    labels = (body.get("metadata") or {}).get("labels")
    return labels.get(INSTANCE_LABEL) if isinstance(labels, dict) else None
