"""Tells each finding the values of the Secrets that its Application renders, so that a report can mask them."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from preflight.documents.secrets import masked, values_in_keys, values_in_objects
from preflight.files.paths import folders_above
from preflight.model.findings import Finding
from preflight.model.keys import AppKey
from preflight.model.results import ApplicationResult
from preflight.snapshot.snapshot import Snapshot


def with_secret_values(findings: list[Finding], snapshot: Snapshot) -> list[Finding]:
    """A finding on a file that names no Application gets those of all that read the file."""
    holders = {
        key: one
        for key, one in snapshot.applications.items()
        if one.failure or any(it.key.kind == "Secret" for it in one.resources)
    }
    if not holders:
        return findings
    from preflight.analysis.secret_inputs import beside_rendered, read_by_secrets

    readers = defaultdict[str, list[AppKey]](list)
    for key, rendered in holders.items():
        for path in rendered.inputs:
            readers[path].append(key)

    @cache
    def names_in(key: AppKey) -> set[str]:
        """A user name is often the name of an object too, and a report that hides those cannot be read."""
        return {key.name, *(name for it in holders[key].resources for name in (it.key.name, it.key.namespace))}

    @cache
    def values_of(keys: tuple[AppKey, ...]) -> frozenset[str]:
        if len(keys) != 1:
            return frozenset[str]().union(*(values_of((key,)) for key in keys))
        secrets = [it.body for it in holders[keys[0]].resources if it.key.kind == "Secret"]
        return (values_in_objects(secrets) | values_in_keys(secrets)) - names_in(keys[0])

    def concerned(finding: Finding) -> tuple[AppKey, ...]:
        if finding.app:
            return (finding.app,) if finding.app in holders else ()
        path = snapshot.tree.path_of(finding.location.file)
        return tuple(key for place in (path, *folders_above(path)) for key in readers.get(place, ())) if path else ()

    def told(finding: Finding) -> Finding:
        if not (keys := concerned(finding)):
            return finding
        values, places = values_of(keys), (finding.location, *finding.related)
        more = set(beside_rendered({place.file for place in places}, values))
        for key in keys:
            if holders[key].failure or finding.other_lines:
                more |= read_by_secrets(holders[key], places)
        more = more.difference(values, *map(names_in, keys))
        return finding._replace(secret_values=values | more if more else values)

    return list(map(told, findings))


def with_masked_reasons(results: list[ApplicationResult], snapshot: Snapshot) -> list[ApplicationResult]:
    """An Application's error is listed even if its finding is accepted, or is not new."""

    def told(result: ApplicationResult) -> ApplicationResult:
        rendered = snapshot.applications.get(result.key) if result.key else None
        if not (rendered and rendered.failure and result.reason):
            return result
        from preflight.analysis.secret_inputs import in_error

        return result._replace(reason=masked(result.reason, in_error(rendered)))

    return list(map(told, results))
