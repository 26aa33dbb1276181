"""What the renderer of each source type is given, and what it gives back."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.failures import Cause, Failed, Failure
from preflight.argocd.repo_server.manifests import decode_output
from preflight.argocd.repo_server.variables import Variables
from preflight.documents import nodes
from preflight.documents.errors import DecodeError
from preflight.files.tree import Tree
from preflight.model.errors import Gap, GapReason, Refused, Unchecked
from preflight.model.files import SourceFile
from preflight.render.repositories import Repositories
from preflight.render.tools import Tools
from preflight.snapshot.applications import HelmInputs, SourceType
from preflight.snapshot.environment import Environment
from preflight.snapshot.resources import DirectoryFile
from preflight.system.once import Once


class Plan(NamedTuple):
    """A source whose files are read, and whose tool has not run yet."""

    content: Iterable[SourceFile] | None
    """All that the objects are made from; None if that is not known beforehand."""
    produce: Callable[[], list[nodes.Mapping]]
    made_from: Callable[[], list[str | bytes]] | None = None
    """With the Application, all that decides the objects and what the rules say of them. Without it nothing is kept."""


@dataclass
class Inputs:
    """What an Application has read of the checked tree, or looked for in it."""

    paths: set[str] = dataclasses.field(default_factory=set)
    has_listing: bool = False


@dataclass(eq=False)
class Draft:
    """What is known of a source so far, which stays known if the next step fails. It ends as a RenderedSource."""

    written: nodes.Node
    spec: nodes.Node
    type: SourceType | None = None
    tree: Tree | None = None
    folder: str = ""
    is_local: bool = False
    overrides: list[nodes.Mapping] = dataclasses.field(default_factory=list)
    helm: HelmInputs | None = None
    manifest_paths: tuple[str, ...] = ()
    directory_files: list[DirectoryFile] = dataclasses.field(default_factory=list)
    generators_not_run: tuple[nodes.Node, ...] = ()
    generator_inputs: frozenset[str] = frozenset()
    has_placeholders: bool = False
    plan: Plan | None = None
    failure: Failure | None = None
    further: list[Failure] = dataclasses.field(default_factory=list)
    """Faults that Argo CD would come to once the first is mended."""
    gap: Gap | None = None


@dataclass(frozen=True)
class Job:
    environment: Environment
    tools: Tools
    repositories: Repositories
    once: Once
    """For work that the Applications of a run share."""
    application: Application
    source: Draft
    tree: Tree
    refs: Mapping[str, Tree]
    variables: Variables
    edits: Mapping[str, bytes]
    inputs: Inputs
    is_fresh: bool = False

    def depends_on(self, tree: Tree, path: str) -> None:
        if tree is self.repositories.tree:
            self.inputs.paths.update((path, tree.real_path(path) or path))

    def read(self, tree: Tree, path: str) -> SourceFile:
        self.depends_on(tree, path)
        return edited(tree.read(path), self.edits)

    def download(self, url: str, named_at: nodes.Node, cause: Cause) -> SourceFile:
        """The tools are never given a URL: it is fetched here, by the network rule."""
        try:
            return self.repositories.fetched_file(url)
        except Refused as refusal:
            raise Failed(cause, f"Error: {refusal}", named_at) from None

    def decode(self, output: SourceFile) -> list[nodes.Mapping]:
        try:
            return decode_output(output, self.environment.release)
        except DecodeError as error:
            cause = Cause.KIND_MISSING if error.missing_kind else Cause.UNDECODABLE
            raise Failed(cause, str(error), error.location) from None

    def require_known(self, *values: object) -> None:
        require_known(self.application, *values)


def require_known(application: Application, *values: object) -> None:
    if application.missing_parameters and UNKNOWN in repr(values):
        raise Unchecked(application.missing_parameters, GapReason.PARAMETERS)


def edited(file: SourceFile, edits: Mapping[str, bytes]) -> SourceFile:
    return SourceFile(file.path, edits[file.path], local=file.local) if file.path in edits else file
