"""The kustomizations of a source that are in its own tree, read without running Kustomize."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from preflight.argocd.repo_server.kustomize_references import Reference, Role, is_remote, references, values_of
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES, is_outside, joined
from preflight.documents.nodes import Mapping, Node
from preflight.documents.stream import readable_documents, unwrapped
from preflight.files.tree import Tree
from preflight.model.files import SourceFile

_VALUE_FILES = ("valuesFile", "additionalValuesFiles")


class Listed(NamedTuple):
    """A file that a kustomization names."""

    reference: Reference
    file: SourceFile

    @property
    def documents(self) -> list[Node]:
        return documents_of(self.file)


@dataclass(eq=False)
class Kustomization:
    tree: Tree
    folder: str
    node: Mapping

    @cached_property
    def references(self) -> list[Reference]:
        charts = values_of(self.node, "helmCharts")
        files = [node for chart in charts for name in _VALUE_FILES for node in values_of(chart, name)]
        return [*references(self.node), *(Reference(node, Role.FILE, node.string_at()) for node in files)]

    @cached_property
    def files(self) -> list[Listed]:
        paths = ((reference, self.path_of(reference.target)) for reference in self.references)
        return [Listed(one, self.tree.read(path)) for one, path in paths if path and self.tree.is_file(path)]

    @cached_property
    def below(self) -> list[Kustomization]:
        """Its bases and components, and the folders that hold settings of its plugins."""
        paths = (self.path_of(reference.target) for reference in self.references if reference.role is not Role.FILE)
        return [found for path in paths if path is not None and (found := kustomization_in(self.tree, path))]

    @property
    def resources(self) -> Iterator[Node]:
        """The objects in the files that it lists itself."""
        files = (listed for listed in self.files if listed.reference.role is Role.BASE)
        return (item for listed in files for document in listed.documents for item in unwrapped(document))

    def path_of(self, target: str) -> str | None:
        """None for a URL, for inline text, and for what is outside the tree."""
        path = joined(self.folder, target)
        return None if is_remote(target) or "\n" in target or target.startswith("/") or is_outside(path) else path

    def family(self) -> list[Kustomization]:
        """This and all below it, each once, from the outside in."""
        found, folders = [self], {self.folder}
        for member in found:
            for one in reversed(member.below):
                if one.folder not in folders:
                    folders.add(one.folder)
                    found.append(one)
        return found


def kustomization_in(tree: Tree, folder: str) -> Kustomization | None:
    real = tree.resolve(folder)
    if real is None or not tree.is_folder(folder):
        return None
    # Kustomize counts paths from where a folder really is.
    folder = joined("", real.relative_to(tree.root).as_posix())
    for path in (joined(folder, name) for name in KUSTOMIZATION_NAMES):
        if tree.is_file(path):
            node = next(iter(documents_of(tree.read(path))), None)
            return Kustomization(tree, folder, node) if isinstance(node, Mapping) else None
    return None


@lru_cache(maxsize=256)
def documents_of(file: SourceFile) -> list[Node]:
    return readable_documents(file)
