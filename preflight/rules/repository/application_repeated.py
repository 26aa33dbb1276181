"""Two different Applications that are one object to the cluster."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from preflight.argocd.api import schema
from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.controller.spec import field, refusal_of
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import Request
from preflight.snapshot.snapshot import Snapshot

_IN_CLUSTER = ("in-cluster", "https://kubernetes.default.svc")
_PLACE = re.compile(r"(?<![a-z])(?:dev|test|qa|uat|sta?g|stage|staging|prd|prod|production|local|example)(?![a-z])")


def check(snapshot: Snapshot) -> Iterator[Finding]:
    for first, *others in _namesakes(snapshot):
        yield from (_finding(first, one) for one in others if not _has_own_rule(first.application, one.application))


def _namesakes(snapshot: Snapshot) -> Iterator[list[Request]]:
    """A change that touches one of them may have left the others unrendered."""
    by_name: defaultdict[Hashable, list[Request]] = defaultdict(list)
    for key, request in snapshot.declared.items():
        is_named = key.name and not key.is_chart and not request.application.is_supposed
        if is_named and UNKNOWN not in key.name + (namespace := _namespace(request.application)):
            by_name[key.environment, namespace, key.name].append(request)
    groups: defaultdict[Hashable, list[Request]] = defaultdict(list)
    for name, requests in by_name.items():
        for request in requests if len(requests) > 1 else ():
            groups[name, _home(request.application)].append(request)
    for group in groups.values():
        if len(group) > 1 and any(request.key in snapshot.applications for request in group):
            yield from filter(None, [[request for request in group if _is_accepted(request, snapshot)]])


def _is_accepted(request: Request, snapshot: Snapshot) -> bool:
    if rendered := snapshot.applications.get(request.key):
        return not rendered.refusal
    node, release = request.application.node, request.environment.release
    return not refusal_of(
        replace(request.application, node=schema.stored(node, release)), schema.admit(node, release), release
    )


def _finding(first: Request, request: Request) -> Finding:
    application = request.application
    at, other = (field(one.application.node, "metadata", "name").location() for one in (request, first))
    are_overlays = at[:2] == other[:2] and not application.generated_by
    are_alternatives = not application.parent and (are_overlays or _are_alternatives(at.path, other.path))
    return Finding(
        Severity.NOTE if are_alternatives else Severity.WARNING,
        at,
        f"Another Application is named {application.name} too; in one cluster, each replaces the other",
        related=(other._replace(label="the same name and namespace, and another spec"),),
        app=request.key,
        fix="rename one, unless they go to different clusters",
        subject=application.name,
    )


def _namespace(application: Application) -> str:
    parent = application.parent
    return application.namespace or (parent.node.string_at("spec", "destination", "namespace") if parent else "")


def _home(application: Application) -> Hashable:
    """Equal for Applications that are applied together: from one folder, or by one root to one cluster."""
    if not application.parent:
        return posixpath.dirname((application.generated_by or application.node).location().path)
    clusters = []
    while application.parent:
        application = application.parent
        destination = field(application.node, "spec", "destination")
        clusters.append(destination.string_at("name") or destination.string_at("server"))
    is_known = not any(UNKNOWN in cluster for cluster in clusters)
    return (application, *(cluster for cluster in clusters if cluster not in _IN_CLUSTER)) if is_known else object()


def _has_own_rule(first: Application, second: Application) -> bool:
    """Those of one ApplicationSet, and those that one Application renders."""
    if first.generated_by or second.generated_by:
        return first.generated_by is second.generated_by
    return first.parent is not None and first.parent is second.parent


def _are_alternatives(first: str, second: str) -> bool:
    """Whether the files are named as variants of one Application, like web-dev.yaml and web-prod.yaml."""
    names = [posixpath.basename(path).lower() for path in (first, second)]
    words = [re.split(r"[-_.]", one)[:-1] for one in names]
    share_a_word = not set(words[0]).isdisjoint(set(words[1]) - {"app", "application", "argocd"})
    return first != second and (share_a_word or any(map(_PLACE.search, names)))
