"""What rendering one Application found out."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from preflight.argocd.api.schema import SchemaProblem
from preflight.argocd.application import Application
from preflight.argocd.failures import Failure
from preflight.argocd.repo_server.helm_command import Parameter as Parameter
from preflight.argocd.repo_server.source_types import SourceType as SourceType
from preflight.documents.nodes import Mapping, Node
from preflight.files.tree import Tree
from preflight.model.errors import Gap, PreflightError
from preflight.model.files import SourceFile
from preflight.model.keys import AppKey
from preflight.model.results import Status
from preflight.snapshot.environment import Environment
from preflight.snapshot.resources import DirectoryFile, Output, Resource


@dataclass(frozen=True)
class ValueFile:
    """An entry of `valueFiles`; a glob gives one for each match."""

    entry: Node
    tree: Tree | None
    path: str
    """Relative to the root of `tree`."""
    file: SourceFile | None
    """None if it does not exist."""
    passed: bool
    """Whether Helm is given it."""


@dataclass(frozen=True)
class HelmInputs:
    release_name: str
    chart: Tree
    """The chart's folder with its dependencies in place. Files are shown under the user's own paths."""
    value_files: tuple[ValueFile, ...] = ()
    read_inline: Callable[[], Node | None] = lambda: None
    """Parses when it is first called. Raises for values that are past a limit."""
    parameters: tuple[Parameter, ...] = ()
    originals: dict[str, dict[str, SourceFile]] = field(default_factory=dict)
    """The files of each `file://` dependency, by its repository, where Helm takes a copy in charts/ instead."""

    @property
    def inline_values(self) -> Node | None:
        """`valuesObject`, or else the parsed `values`, placed in the Application's file."""
        with contextlib.suppress(PreflightError):
            return self.read_inline()
        return None


@dataclass(frozen=True, eq=False)
class RenderedSource:
    written: Node
    """The source in the Application."""
    spec: Node
    """The source after `.argocd-source*.yaml`."""
    type: SourceType | None = None
    tree: Tree | None = None
    folder: str = ""
    is_local: bool = False
    """Whether `tree` is the checked tree, which the user can edit."""
    overrides: tuple[Mapping, ...] = ()
    """The `.argocd-source*.yaml` files that apply, in order."""
    helm: HelmInputs | None = None
    manifest_paths: tuple[str, ...] = ()
    """The files that a directory source reads, relative to its folder."""
    odd_files: tuple[str, ...] = ()
    """Those of them that fail, or become an object, in the way that values files do."""
    resources: tuple[Resource, ...] = ()
    output: Output = field(default_factory=Output)
    failures: tuple[Failure, ...] = ()
    """The first is the one that Argo CD shows. Others are known where one fault does not hide the next."""
    gap: Gap | None = None
    generators_not_run: tuple[Node, ...] = ()
    """The settings of Kustomize's exec generators, whose objects are missing from `resources`."""
    generator_inputs: frozenset[str] = frozenset()
    """The files that those settings name."""
    has_placeholders: bool = False
    """Whether a plugin that was not run may fill in parts of its objects."""

    @property
    def failure(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @property
    def objects(self) -> tuple[Mapping, ...]:
        """With positions, and so costly. `location()` of a node from Helm leads to its template."""
        return self.output.get().objects

    @property
    def directory_files(self) -> tuple[DirectoryFile, ...]:
        return self.output.get().directory_files if self.manifest_paths else ()


@dataclass(frozen=True, eq=False)
class Request:
    """An Application, and where it was met."""

    key: AppKey
    application: Application
    environment: Environment
    tree: Tree
    """The checked tree."""
    parent: RenderedApplication | None = None
    """The one whose output holds it, or holds its ApplicationSet."""
    placed_by: str | None = ""
    """A digest of whatever decides on which lines of the user's files its fields lie. None if that is not known."""

    def as_request(self) -> Request:
        """Without what a subclass adds."""
        return Request(self.key, self.application, self.environment, self.tree, self.parent, self.placed_by)


@dataclass(frozen=True, eq=False)
class RenderedApplication(Request):
    admission: tuple[SchemaProblem, ...] = ()
    """What the API server refuses or drops."""
    refusal: Failure | None = None
    """A failure of the Application as a whole."""
    not_rendered: Gap | None = None
    """Why the Application as a whole is unchecked."""
    sources: tuple[RenderedSource, ...] = ()
    inputs: frozenset[str] = frozenset()
    """The files and folders of `tree` on which the result depends."""
    depends_on_listing: bool = False
    """Whether it matters which other files there are, as for a file that is named and missing."""
    digest: str | None = None
    """Of all that the result was made from. None unless it is `ok`, and all of that is known."""

    @property
    def failure(self) -> Failure | None:
        return self.refusal or next((source.failure for source in self.sources if source.failure), None)

    @property
    def gap(self) -> Gap | None:
        return self.not_rendered or next((source.gap for source in self.sources if source.gap), None)

    @property
    def status(self) -> Status:
        return Status.FAILS if self.failure else Status.UNCHECKED if self.gap else Status.OK

    @property
    def runs_a_command(self) -> bool:
        """Whether a plugin's command renders it from the checked tree, of which that may read any file."""
        return "" in self.inputs and any(one.type is SourceType.PLUGIN and not one.gap for one in self.sources)

    @property
    def generators_not_run(self) -> list[Node]:
        return [node for source in self.sources for node in source.generators_not_run]

    @property
    def has_placeholders(self) -> bool:
        return any(source.has_placeholders for source in self.sources)

    @property
    def resources(self) -> list[Resource]:
        return [resource for source in self.sources for resource in source.resources]

    @property
    def objects(self) -> list[Mapping]:
        return [item for source in self.sources for item in source.objects]

    def node_of(self, resource: Resource) -> Mapping:
        """The object with its positions. A random chart that had to be rendered again may no longer have it."""
        objects = self.sources[resource.source].objects
        return objects[resource.position] if resource.position < len(objects) else self.application.node

    def drop_nodes(self) -> None:
        """Frees memory, and changes no answer."""
        for source in self.sources:
            source.output.drop()
