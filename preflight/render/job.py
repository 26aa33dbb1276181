"""What the renderer of each source type is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.repo_server.manifests import decode_output
from preflight.argocd.repo_server.variables import Variables
from preflight.documents import nodes
from preflight.documents.errors import DecodeError
from preflight.files.tree import Tree
from preflight.model.errors import Refused, Unchecked
from preflight.model.files import Location, SourceFile
from preflight.render.repositories import Repositories
from preflight.render.tools import Tools
from preflight.snapshot.applications import Failure, RenderedSource, Stage
from preflight.snapshot.environment import RenderSettings
from preflight.system.once import Once


class Failed(Exception):
    def __init__(self, stage: Stage, error: str, where: nodes.Node | Location) -> None:
        super().__init__(error)
        if isinstance(where, Location):
            self.failure = Failure(stage, error, where)
        else:
            self.failure = Failure(stage, error, where.location(), where)


class Plan(NamedTuple):
    """A source whose files are read, and whose tool has not run yet."""

    content: Iterable[SourceFile] | None
    """All that the objects are made from; None if that is not known beforehand."""
    produce: Callable[[], list[nodes.Mapping]]


@dataclass(frozen=True)
class Job:
    settings: RenderSettings
    tools: Tools
    repositories: Repositories
    once: Once
    """For work that the Applications of a walk share."""
    application: Application
    source: RenderedSource
    tree: Tree
    refs: Mapping[str, Tree]
    variables: Variables
    edits: Mapping[str, bytes]
    inputs: set[str]

    def depends_on(self, tree: Tree, path: str) -> None:
        if tree is self.repositories.tree:
            self.inputs.update(with_link_target(tree, path))

    def read(self, tree: Tree, path: str) -> SourceFile:
        self.depends_on(tree, path)
        return edited(tree.read(path), self.edits)

    def download(self, url: str, named_at: nodes.Node) -> SourceFile:
        """The tools are never given a URL: it is fetched here, by the network rule."""
        try:
            return self.repositories.fetched_file(url)
        except Refused as refusal:
            raise Failed(Stage.SOURCE, f"Error: {refusal}", named_at) from None

    def decode(self, output: SourceFile) -> list[nodes.Mapping]:
        try:
            return decode_output(output, self.settings.release)
        except DecodeError as error:
            raise Failed(Stage.OUTPUT, str(error), error.location) from None

    def require_known(self, *values: object) -> None:
        require_known(self.application, *values)


def require_known(application: Application, *values: object) -> None:
    if application.missing_parameters and UNKNOWN in repr(values):
        raise Unchecked(application.missing_parameters)


def edited(file: SourceFile, edits: Mapping[str, bytes]) -> SourceFile:
    return SourceFile(file.path, edits[file.path], local=file.local) if file.path in edits else file


def with_link_target(tree: Tree, path: str) -> set[str]:
    target = tree.resolve(path)
    return {path} if target is None or target == tree.root else {path, target.relative_to(tree.root).as_posix()}
