"""Two different Applications that are one object to the cluster."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.controller.spec import field
from preflight.model.findings import Finding, Severity
from preflight.render.estate import Estate

_IN_CLUSTER = ("in-cluster", "https://kubernetes.default.svc")
_PLACE = re.compile(r"(?<![a-z])(?:dev|test|qa|uat|sta?g|stage|staging|prd|prod|production|local|example)(?![a-z])")


def check(estate: Estate) -> Iterator[Finding]:
    for first, *others in _namesakes(estate):
        yield from (_finding(first, other) for other in others if not _has_own_rule(first, other))


def _namesakes(estate: Estate) -> Iterator[list[Application]]:
    """A change that touches one of them may have left the others unrendered."""
    groups: defaultdict[Hashable, list[Application]] = defaultdict(list)
    for application in estate.found:
        if application.name and UNKNOWN not in application.name + _namespace(application):
            groups[_home(application), _namespace(application), application.name].append(application)
    rendered = {one.application: one for one in estate.applications}
    for group in (group for group in groups.values() if len(group) > 1):
        if touched := next(filter(None, map(rendered.get, group)), None):
            results = (rendered.get(application) or touched.render_again(application, {}) for application in group)
            if accepted := [result.application for result in results if not result.refusal]:
                yield accepted


def _finding(first: Application, application: Application) -> Finding:
    at, other = (field(one.node, "metadata", "name").location() for one in (application, first))
    are_alternatives = not application.parent and _are_alternatives(at.path, other.path)
    return Finding(
        Severity.NOTE if are_alternatives else Severity.WARNING,
        at,
        f"Another Application is named {application.name} too; in one cluster, each replaces the other",
        related=(other._replace(label="the same name and namespace, and another spec"),),
        application=application.name,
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
