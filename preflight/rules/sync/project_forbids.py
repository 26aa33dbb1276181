"""A source, destination, kind or namespace that the Application's project does not permit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.bodies import texts_at
from preflight.argocd.controller.projects import Destination, Permissions, normal_url
from preflight.argocd.controller.tasks import NAMESPACE
from preflight.argocd.globs.dialects import gobwas_match
from preflight.argocd.releases import Feature
from preflight.documents.nodes import KeyPath
from preflight.fetch.urls import normalise
from preflight.model.findings import Finding, Severity
from preflight.model.keys import ObjectKey
from preflight.model.words import listed
from preflight.snapshot.environment import THIS_REPOSITORY
from preflight.sync.clusters import is_known
from preflight.sync.plans import Target
from preflight.sync.setup import Piece


def check(subject: SyncSubject) -> Iterator[Finding]:
    versions = subject.instance.projects.get(subject.plan.project, [])
    permissions = [one for one in map(subject.instance.permissions, versions) if one is not None]
    if not versions or len(permissions) < len(versions) or not subject.has_final_spec:
        return
    if not any(version.deployer for version in versions) and not subject.instance.is_at_home(subject.plan.application):
        return
    judge = _Judge(subject, versions[0], permissions)
    # The controller goes no further than a spec that it refuses.
    yield from [*judge.sources(), *judge.destination()] or [*judge.kinds(), *judge.namespaces(), *judge.creation()]


@dataclass
class _Judge:
    """Where the repository holds several versions of the project, each must refuse."""

    subject: SyncSubject
    project: Piece
    versions: list[Permissions]

    def sources(self) -> Iterator[Finding]:
        application = self.subject.plan.application
        for index, source in enumerate(application.sources):
            url = source.string_at("repoURL")
            if UNKNOWN in url or url == THIS_REPOSITORY or any(one.permits_source(url) for one in self.versions):
                continue
            patterns = texts_at(self.versions[0].spec, "sourceRepos")
            shallow = next((one for one in patterns if gobwas_match(normal_url(one), normal_url(url))), None)
            fix = f"in {shallow}, write ** for *, which stops at a slash" if shallow else "add it to sourceRepos"
            if twin := next((one for one in patterns if normalise(one) == normalise(url)), None):
                fix = f"write {twin}, as the project does, or add this form of the URL to its sourceRepos"
            error = f"application repo {url} is not permitted in project '{self.project.name}'"
            finding = self._refusal("this repository", "sourceRepos", error, fix, normal_url(url))
            yield self.subject.at_declared(finding, (*self._source_path(index), "repoURL"))

    def destination(self) -> Iterator[Finding]:
        node, namespace = self.subject.node, self.subject.plan.namespace
        if self._permits(namespace):
            return
        field = "name" if node.string_at("spec", "destination", "name") else "server"
        resolves = self.subject.instance.release.has(Feature.RESOLVES_DESTINATION)
        cluster = node.string_at("spec", "destination", field) if resolves else self._cluster.server or ""
        error = (
            f"application destination server '{cluster}' and namespace '{namespace}' "
            f"do not match any of the allowed destinations in project '{self.project.name}'"
        )
        anywhere = Destination(None, None)
        is_namespace = not any(one.permits_destination(anywhere, namespace) for one in self.versions)
        what = f"the namespace {namespace}" if is_namespace and namespace else "this destination"
        finding = self._refusal(what, "destinations", error, "add it to the project's destinations", "destination")
        yield self.subject.at_declared(finding, ("spec", "destination", "namespace" if is_namespace else field))

    def kinds(self) -> Iterator[Finding]:
        refused: dict[str, list[Target]] = {}
        for target in self.subject.plan.applied:
            if field := self._refusing_list(target.key, target.is_namespaced):
                refused.setdefault(field, []).append(target)
        for field, targets in refused.items():
            kinds, first = listed(sorted({target.key.kind for target in targets})), targets[0].key
            fix = f"add {kinds} to its {field}" if "White" in field else f"take {kinds} out of its {field}"
            finding = self._refusal(f"objects of kind {kinds}", field, self._kind_error(first), fix, kinds)
            yield self.subject.at_field(finding, targets[0], ("kind",))

    def namespaces(self) -> Iterator[Finding]:
        permits = cache(self._permits)
        targets = (target for target in reversed(self.subject.plan.applied) if target.is_namespaced)
        for name, target in {one.key.namespace: one for one in targets if not permits(one.key.namespace)}.items():
            error = f"namespace {name} is not permitted in project '{self.project.name}'"
            what = f"the namespace {name}, where {target.key.title} goes"
            fix = "add the namespace to the project's destinations, or leave the object in the Application's own"
            finding = self._refusal(what, "destinations", error, fix, name)
            yield self.subject.at_field(finding, target, ("metadata", "namespace"))

    def creation(self) -> Iterator[Finding]:
        """`CreateNamespace` needs a permission only when it has something to do."""
        subject, plan = self.subject, self.subject.plan
        key = ObjectKey(*NAMESPACE, "", plan.namespace)
        if not plan.policy.creates_namespace or not plan.namespace or key in plan.targets:
            return
        is_there = key in subject.cluster.owners or subject.instance.has_namespace_anyway(subject.cluster, key.name)
        if (is_there and not plan.policy.manages_namespace) or not (field := self._refusing_list(key, False)):
            return
        fix = f"permit Namespace in its {field}, or create the namespace elsewhere and drop the option"
        finding = self._refusal("CreateNamespace to make a Namespace", field, self._kind_error(key), fix, "Namespace")
        message = f"{finding.message}, unless {key.name} already exists" if not is_there else finding.message
        path = ("spec", "syncPolicy", "syncOptions", plan.policy.options.index("CreateNamespace=true"))
        yield subject.at_declared(finding._replace(severity=Severity.WARNING, message=message), path)

    @cached_property
    def _cluster(self) -> Destination:
        instance = self.subject.instance
        found = instance.registry.resolve(self.subject.node)
        if not is_known(found):
            return Destination(None, None)
        by_name = instance.release.has(Feature.RESOLVES_DESTINATION)
        return found if by_name else found._replace(name=self.subject.node.string_at("spec", "destination", "name"))

    def _permits(self, namespace: str) -> bool:
        return UNKNOWN in namespace or any(one.permits_destination(self._cluster, namespace) for one in self.versions)

    def _refusing_list(self, key: ObjectKey, is_namespaced: bool | None) -> str | None:
        scopes = (True, False) if is_namespaced is None else (is_namespaced,)
        fields = [version.refusing_list(key, scope) for scope in scopes for version in self.versions]
        return fields[0] if all(fields) else None

    def _source_path(self, index: int) -> KeyPath:
        if self.subject.node.entries_at("spec", "sourceHydrator"):
            return "spec", "sourceHydrator", "drySource"
        return ("spec", "sources", index) if self.subject.plan.application.has_multiple_sources else ("spec", "source")

    def _kind_error(self, key: ObjectKey) -> str:
        return f"resource {key.group}:{key.kind} is not permitted in project {self.project.name}"

    def _refusal(self, what: str, field: str, error: str, fix: str, about: str) -> Finding:
        return self.subject.finding(
            Severity.WARNING if self.project.may_be_partial else Severity.ERROR,
            f"The project {self.project.name} does not permit {what}, so the sync fails",
            error=error,
            fix=fix,
            about=f"{field} {about}",
            stops_sync=True,
            related=(self.project.location(("spec", field), "what the project permits"),),
        )
