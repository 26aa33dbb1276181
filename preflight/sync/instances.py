"""The Argo CD of each environment, as far as the repository shows it."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

from preflight.argocd.application import Application
from preflight.argocd.applicationsets.errors import GenerationError
from preflight.argocd.applicationsets.selectors import requirements
from preflight.argocd.controller.bodies import text_at, value_at
from preflight.argocd.controller.hooks import listed
from preflight.argocd.controller.policy import COMPARE_OPTIONS
from preflight.argocd.controller.projects import Destination, Permissions
from preflight.argocd.plugins import PLACEHOLDER
from preflight.argocd.releases import Feature
from preflight.discover.search import Excluded
from preflight.documents.nodes import Node
from preflight.model.keys import AppKey
from preflight.model.lookalikes import Lookalikes
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.environment import Environment
from preflight.snapshot.snapshot import Snapshot
from preflight.sync.clusters import BUILT_IN_NAMESPACES, LOCAL, Cluster, Registry, is_known, told_apart_by
from preflight.sync.operators import config_maps_of
from preflight.sync.plans import Definition, Plan, definition_in, is_made_up, plan_for
from preflight.sync.settings import ArgoSettings
from preflight.sync.setup import PARAMETERS, SETTINGS, Piece, committed_pieces, piece_of, rendered_pieces


class Instance:
    def __init__(self, snapshot: Snapshot, environment: Environment, committed: Sequence[Piece]) -> None:
        self.snapshot, self.environment, self.release = snapshot, environment, environment.release
        applications = [one for key, one in snapshot.applications.items() if key.environment == environment.name]
        rendered = [piece for one in applications for piece in rendered_pieces(one)]
        self._pieces = [*rendered, *committed, *map(piece_of, environment.cluster_secrets)]
        self.registry = Registry(piece for piece in self._pieces if piece.secret_type == "cluster")
        self._roots = [one for one in applications if not (one.application.parent or is_made_up(one))]
        self._for_operator = _deployed_first(piece for piece in self._pieces if piece.is_for_operator)
        self.settings = ArgoSettings(self.release, self._config_maps())
        self.clusters = list(self._clusters(applications))
        self._cluster_of = {plan.key: cluster for cluster in self.clusters for plan in cluster.plans}
        self.plans = {plan.key: plan for cluster in self.clusters for plan in cluster.plans}

    def _config_maps(self) -> list[Piece]:
        """An operator may run further Argo CDs for tenants, each in a namespace of its own."""
        named = (piece for piece in self._pieces if piece.kind == "ConfigMap" and piece.name in (SETTINGS, PARAMETERS))
        homes = self._likely_homes
        own = (piece for piece in self._for_operator if not homes or piece.namespace in ("", *homes))
        return _deployed_first(named) or [one for piece in own for one in config_maps_of(piece)]

    def cluster_of(self, key: AppKey) -> Cluster:
        return self._cluster_of[key]

    def cluster_at(self, destination: Destination) -> Cluster | None:
        return self._known_clusters.get(destination)

    @cached_property
    def _known_clusters(self) -> dict[Destination, Cluster]:
        return {cluster.destination: cluster for cluster in self.clusters if is_known(cluster.destination)}

    def uses_server_side_diff(self, plan: Plan) -> bool:
        options = listed(plan.rendered.application.node, COMPARE_OPTIONS)
        is_asked = self.settings.diffs_on_server or "ServerSideDiff=true" in options
        return is_asked and "ServerSideDiff=false" not in options and self.release.has(Feature.SERVER_SIDE_DIFF)

    def home(self, application: Application) -> Destination:
        """The cluster that holds the Application object itself, and so the Argo CD that runs it."""
        return self.destination(application.parent) if application.parent else self.registry.local

    def destination(self, application: Application) -> Destination:
        """To an Application that was put into another cluster, in-cluster means that one."""
        found = self.registry.resolve(application.node)
        return self.home(application) if found.server == LOCAL.server else found

    def is_at_home(self, application: Application) -> bool:
        return self.home(application).server == LOCAL.server

    @cached_property
    def is_whole(self) -> bool:
        return all(cluster.is_whole for cluster in self.clusters)

    @cached_property
    def shows_openshift(self) -> bool:
        return any(key.group.endswith(".openshift.io") for cluster in self.clusters for key in cluster.owners)

    @cached_property
    def has_namesakes(self) -> bool:
        """A sign that the repository serves several Argo CDs, which no config tells apart."""
        keys = [*self.plans, *(key for key in self.snapshot.left_out if key.environment == self.environment.name)]
        return any(count > 1 for count in Counter((key.namespace, key.name) for key in keys).values())

    @cached_property
    def own_namespaces(self) -> set[str]:
        """Where an Argo CD is installed. Empty if the repository does not show where this one is."""
        own = self.settings.namespaces or self._likely_homes
        return own and own | {piece.namespace for piece in self._for_operator} - {""}

    @cached_property
    def _likely_homes(self) -> set[str]:
        """Where the projects and the roots are."""
        projects = (piece.namespace for pieces in self.projects.values() for piece in pieces)
        return {*projects, *(root.key.namespace for root in self._roots)} - {""}

    def has_namespace(self, cluster: Cluster, name: str) -> bool:
        """Whether the repository shows that the namespace is there."""
        return name in cluster.namespaces or self.has_namespace_anyway(cluster, name)

    def has_namespace_anyway(self, cluster: Cluster, name: str) -> bool:
        """Whether it is there even if no Application creates it."""
        is_argos = name in self.own_namespaces and cluster.destination.server == LOCAL.server
        return is_argos or name in self._other_namespaces

    @cached_property
    def _other_namespaces(self) -> set[str]:
        return {*BUILT_IN_NAMESPACES, *(piece.name for piece in self._pieces if piece.kind == "Namespace")}

    @cached_property
    def projects(self) -> dict[str, list[Piece]]:
        """Each version of each project."""
        found = defaultdict(list)
        projects = (piece for piece in self._pieces if piece.kind == "AppProject" and piece.name)
        for piece in _deployed_first(projects):
            found[piece.name].append(piece)
        return dict(found)

    @cached_property
    def similar_projects(self) -> Lookalikes:
        return Lookalikes([*self.projects, "default"])

    @cached_property
    def project_users(self) -> dict[str, Plan]:
        """The first Application that names each project."""
        return {plan.project: plan for plan in reversed(self.plans.values())}

    def permissions(self, project: Piece) -> Permissions | None:
        """With all that Argo CD adds to the project. None if some of that is not in sight."""
        spec = project.body.get("spec")
        if PLACEHOLDER.search(str([value_at(spec, "sourceRepos"), value_at(spec, "destinations")])):
            return None
        permissions = Permissions(spec if isinstance(spec, dict) else {}, self.release)
        for secret in self._scoped_secrets.get(project.name, ()):
            place = {"server": secret.secret_field("server") or "*", "namespace": "*"}
            is_cluster = secret.secret_type == "cluster"
            more = {"destinations": [place]} if is_cluster else {"sourceRepos": [secret.secret_field("url") or "*"]}
            permissions = permissions.joined(more)
        for entry in self.settings.global_projects:
            name = entry.string_at("projectName")
            if name != project.name and _selects(entry.get("labelSelector"), project):
                if name not in self.projects:
                    return None
                permissions = permissions.joined(value_at(self.projects[name][0].body, "spec"))
        return permissions

    @cached_property
    def _scoped_secrets(self) -> dict[str, list[Piece]]:
        found = defaultdict(list)
        for piece in self._pieces:
            if piece.secret_type in ("cluster", "repository"):
                found[piece.secret_field("project")].append(piece)
        return found

    def _clusters(self, applications: Iterable[RenderedApplication]) -> Iterator[Cluster]:
        groups: defaultdict[tuple[Destination, Hashable], list[RenderedApplication]] = defaultdict(list)
        for rendered in applications:
            destination = self.destination(rendered.application)
            groups[destination, told_apart_by(destination, rendered)].append(rendered)
        name = self.environment.name
        unseen = {
            self.destination(one.application) for key, one in self.snapshot.left_out.items() if key.environment == name
        }
        sets = (one for key, one in self.snapshot.sets.items() if key.environment == name)
        has_holes = any(one.failure or one.gap for one in sets) or not all(is_known(one) for one, _ in groups)
        definitions: dict[str, Definition] = {}
        for (destination, _), members in groups.items():
            is_whole = not has_holes and destination not in unseen and all(one.status is Status.OK for one in members)
            yield Cluster(destination, self._plans(destination, members, definitions), is_whole)

    def _plans(
        self, destination: Destination, members: list[RenderedApplication], definitions: dict[str, Definition]
    ) -> list[Plan]:
        @cache
        def is_excluded(group: str, kind: str) -> bool:
            return all(one.excludes(group, kind, destination.server or "") for one in self.settings.exclusions)

        scopes = dict(filter(None, (definition_in(item, definitions) for one in members for item in one.resources)))
        return [plan_for(one, scopes, definitions, is_excluded, self.settings.ignore_rules) for one in members]


def instances(snapshot: Snapshot, excluded: Excluded = lambda path: False) -> dict[str | None, Instance]:
    """By `AppKey.instance`."""
    charts = {
        key.instance: Instance(replace(_only(snapshot, [key]), sets={}), one.environment, ())
        for key, one in snapshot.applications.items()
        if key.is_chart
    }
    snapshot = _only(snapshot, [key for key in snapshot.declared if not key.is_chart]) if charts else snapshot
    committed = list(committed_pieces(snapshot.tree, excluded)) if snapshot.applications else []
    readers: defaultdict[str, set[str | None]] = defaultdict(set)
    for key, rendered in snapshot.applications.items():
        for path in rendered.inputs:
            readers[path].add(key.environment)
    pieces = [(piece, _read_by(path, readers)) for path, piece in committed]
    # A file that only other environments read is theirs. Which Argo CD has the nameless one's is not known.
    return charts | {
        one.name: Instance(snapshot, one, [piece for piece, names in pieces if not names or names & {one.name, None}])
        for one in snapshot.environments
    }


def _only(snapshot: Snapshot, keys: Sequence[AppKey]) -> Snapshot:
    rendered = {key: snapshot.applications[key] for key in keys if key in snapshot.applications}
    return replace(snapshot, declared={key: snapshot.declared[key] for key in keys}, applications=rendered)


def _read_by(path: str, readers: dict[str, set[str | None]]) -> set[str | None]:
    return readers.get(path) or (_read_by(posixpath.dirname(path), readers) if "/" in path else set())


def _deployed_first(pieces: Iterable[Piece]) -> list[Piece]:
    """What an Application renders is the finished object. Its namesakes in git are only its makings."""
    found = list(pieces)
    deployed = {piece.name for piece in found if piece.deployer}
    return [piece for piece in found if piece.deployer or piece.name not in deployed]


def _selects(selector: Node | None, project: Piece) -> bool:
    labels = value_at(project.body, "metadata", "labels")
    texts = {name: text_at(labels, name) for name in labels} if isinstance(labels, dict) else {}
    with suppress(GenerationError):
        return all(requirement.holds(texts) for requirement in requirements(selector, on_labels=True))
    return False
