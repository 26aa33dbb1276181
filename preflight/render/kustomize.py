"""Renders a Kustomize source."""

from __future__ import annotations

from preflight.model.errors import Unchecked
from preflight.render.job import Job, Plan


def plan_kustomize(job: Job) -> Plan:
    raise Unchecked("Kustomize sources are not rendered")
