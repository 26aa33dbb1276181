"""What rendering found out. The rules read these, and render nothing themselves."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from preflight.argocd.application import Application
from preflight.argocd.repo_server.helm_command import Parameter as Parameter
from preflight.argocd.repo_server.manifests import FileDecoding
from preflight.argocd.repo_server.source_types import SourceType as SourceType
from preflight.documents.nodes import Mapping, Node
from preflight.files.tree import Tree
from preflight.model.files import Location, SourceFile
from preflight.model.results import Status
from preflight.snapshot.environment import RenderSettings


class Stage(StrEnum):
    """Who refuses an Application."""

    SPEC = "spec"  # the API server or the controller, before any source is read
    SOURCE = "source"  # a path, revision, chart, link, ref or value file that is missing or not allowed
    FILE = "file"  # a file of a directory source does not decode
    TOOL = "tool"  # Helm, Kustomize or Jsonnet fails
    OUTPUT = "output"  # the tool succeeds, and Argo CD rejects its output or cannot track an object


@dataclass(frozen=True)
class Failure:
    stage: Stage
    error: str
    """In the real tool's words, with no path of this machine and no quoted file content."""
    location: Location
    node: Node | None = None
    """The field or rendered value at fault, where one is."""


@dataclass(frozen=True)
class DirectoryFile:
    """A file that a directory source reads."""

    path: str
    """Relative to the source's folder, as `include` and `exclude` see it."""
    file: SourceFile
    decoding: FileDecoding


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


@dataclass
class HelmInputs:
    release_name: str
    chart: Tree
    """The chart's folder with its dependencies in place. Files are shown under the user's own paths."""
    value_files: list[ValueFile] = field(default_factory=list)
    inline_values: Node | None = None
    """`valuesObject`, or else the parsed `values`, placed in the Application's file."""
    parameters: list[Parameter] = field(default_factory=list)


@dataclass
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
    overrides: list[Mapping] = field(default_factory=list)
    """The `.argocd-source*.yaml` files that apply, in order."""
    directory_files: list[DirectoryFile] = field(default_factory=list)
    helm: HelmInputs | None = None
    objects: list[Mapping] = field(default_factory=list)
    """Before tracking is added. `location()` of a node from Helm leads to its template."""
    failure: Failure | None = None
    unchecked: str | None = None


@dataclass
class RenderedApplication:
    application: Application
    settings: RenderSettings
    tree: Tree
    """The checked tree."""
    render_again: Callable[[Application, dict[str, bytes]], RenderedApplication]
    """Render this or an edited Application with other content for some files, keyed by their shown path."""
    sources: list[RenderedSource] = field(default_factory=list)
    refusal: Failure | None = None
    """A failure of the Application as a whole."""
    not_rendered: str | None = None
    """Why the Application as a whole is unchecked."""
    inputs: set[str] = field(default_factory=set)
    """The files and folders of `tree` on which the result depends."""

    @property
    def failure(self) -> Failure | None:
        return self.refusal or next((source.failure for source in self.sources if source.failure), None)

    @property
    def unchecked(self) -> str | None:
        return self.not_rendered or next((source.unchecked for source in self.sources if source.unchecked), None)

    @property
    def status(self) -> Status:
        return Status.FAILS if self.failure else Status.UNCHECKED if self.unchecked else Status.OK

    @property
    def objects(self) -> list[Mapping]:
        return [item for source in self.sources for item in source.objects]
