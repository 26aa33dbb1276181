"""The kustomizations of a source that are in its own tree, read without running Kustomize."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from preflight.argocd.repo_server.kustomize_references import Reference, Role, is_remote, references, text_of, values_of
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES, is_outside
from preflight.documents.nodes import Mapping, Node
from preflight.documents.stream import readable_documents, unwrapped
from preflight.files.paths import joined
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
        found = ((one, self.tree.read_if_possible(path)) for one, path in paths if path and self.tree.is_file(path))
        return [Listed(one, file) for one, file in found if file]

    @cached_property
    def below(self) -> list[Kustomization]:
        """Its bases and components, and the folders that hold settings of its plugins."""
        return [found for one in self.references if one.role is not Role.FILE and (found := self.base_at(one.target))]

    @property
    def is_component(self) -> bool:
        return self.node.string_at("kind") == "Component"

    @property
    def renames(self) -> bool:
        return has_affix(self.node)

    def path_of(self, target: str) -> str | None:
        """None for a URL, for inline text, and for what is outside the tree."""
        path = joined(self.folder, target)
        return None if is_remote(target) or "\n" in target or target.startswith("/") or is_outside(path) else path

    def base_at(self, target: str) -> Kustomization | None:
        path = self.path_of(target) if target else None
        return None if path is None else kustomization_in(self.tree, path)

    def manifests_with(self, *words: str) -> Iterator[Node]:
        """The objects written in it and below it, from the files that hold all the words."""
        for listed in (listed for member in self.family() for listed in member.files):
            if listed.reference.role is Role.BASE and all(word in listed.file.text for word in words):
                yield from (item for document in listed.documents for item in unwrapped(document))

    def reaches(self, other: Kustomization) -> bool:
        return any(member.folder == other.folder for member in self.family())

    def family(self) -> list[Kustomization]:
        """This and all below it, each once, from the outside in."""
        found, folders = [self], {self.folder}
        for member in found:
            for one in reversed(member.below):
                if one.folder not in folders:
                    folders.add(one.folder)
                    found.append(one)
        return found


def has_affix(fields: Node) -> bool:
    return bool(text_of(fields, "namePrefix") or text_of(fields, "nameSuffix"))


@lru_cache(maxsize=256)
def kustomization_in(tree: Tree, folder: str) -> Kustomization | None:
    # Kustomize counts paths from where a folder really is.
    real = tree.real_path(folder)
    if real is None or not tree.is_folder(folder):
        return None
    for path in (joined(real, name) for name in KUSTOMIZATION_NAMES):
        if tree.is_file(path) and (file := tree.read_if_possible(path)):
            node = next(iter(documents_of(file)), None)
            return Kustomization(tree, real, node) if isinstance(node, Mapping) else None
    return None


@lru_cache(maxsize=64)
def documents_of(file: SourceFile) -> list[Node]:
    return readable_documents(file)
