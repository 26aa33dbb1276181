"""Tells each finding the values of the Secrets that its Application renders, so that a report can mask them."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from preflight.documents.secrets import values_in_keys, values_in_objects
from preflight.files.paths import folders_above
from preflight.model.findings import Finding
from preflight.model.keys import AppKey
from preflight.snapshot.snapshot import Snapshot


def with_secret_values(findings: list[Finding], snapshot: Snapshot) -> list[Finding]:
    """A finding on a file that names no Application gets those of all that read the file."""
    holders = {
        key: one for key, one in snapshot.applications.items() if any(it.key.kind == "Secret" for it in one.resources)
    }
    readers = defaultdict[str, list[AppKey]](list)
    for key, rendered in holders.items():
        for path in rendered.inputs:
            readers[path].append(key)

    @cache
    def values_of(key: AppKey) -> frozenset[str]:
        resources = holders[key].resources
        # A user name is often the name of an object too, and a report that hides those cannot be read.
        names = {key.name, *(name for it in resources for name in (it.key.name, it.key.namespace))}
        secrets = [it.body for it in resources if it.key.kind == "Secret"]
        return (values_in_objects(secrets) | values_in_keys(secrets)) - names

    @cache
    def values_behind(path: str) -> frozenset[str]:
        keys = (key for place in (path, *folders_above(path)) for key in readers.get(place, ()))
        return frozenset[str]().union(*map(values_of, keys))

    def told(finding: Finding) -> Finding:
        if finding.app:
            return finding._replace(secret_values=values_of(finding.app)) if finding.app in holders else finding
        path = snapshot.tree.path_of(finding.location.file)
        return finding._replace(secret_values=values_behind(path)) if path else finding

    return list(map(told, findings)) if holders else findings
