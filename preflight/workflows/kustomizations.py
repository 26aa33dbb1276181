"""What kustomizations read, and which written objects they may still change."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from preflight.argocd.repo_server.kustomize_references import (
    PATCH_FIELDS,
    Reference,
    Role,
    patch_files,
    references,
    values_of,
)
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.documents.nodes import Node
from preflight.documents.stream import readable_documents
from preflight.model.files import SourceFile
from preflight.workflows.neighbours import Neighbours
from preflight.workflows.specs import INSTANCE_LABEL

_PATH = re.compile(rf"(?:^|/)(?:{'|'.join(map(re.escape, KUSTOMIZATION_NAMES))})$")
_DEEPEST = 100


def identity(node: Node) -> tuple[str, str]:
    return node.string_at("kind"), node.string_at("metadata", "name")


class Kustomizations:
    def __init__(self, neighbours: Neighbours, objects: Iterable[Node]) -> None:
        self._neighbours, self._objects = neighbours, objects
        self._inputs: dict[str, list[str]] = {}

    def inputs(self, folder: str, depth: int = 0) -> list[str]:
        """The paths that the kustomization in a folder names, at any depth, in the order in which they apply."""
        if folder not in self._inputs and depth < _DEEPEST:
            self._inputs[folder] = []  # Ends a cycle.
            found: list[str] = []
            for document in filter(
                None, (self._neighbours.document(f"{folder}/{name}") for name in KUSTOMIZATION_NAMES)
            ):
                found.append(document.file.path)
                bases = (reference for reference in references(document) if reference.role is Role.BASE)
                for path in _paths(document, [*bases, *patch_files(document)]):
                    found += [path] if path.endswith((".yaml", ".yml", ".json")) else self.inputs(path, depth + 1)
            self._inputs[folder] = list(dict.fromkeys(found))
        return self._inputs.get(folder, [])

    def may_change(self, node: Node) -> bool:
        """Whether the object is a patch or the target of one, or may be given an instance ID."""
        kind, name = identity(node)
        return node.file.path in self._labelled or bool({(kind, name), (kind, ""), ("", name)} & self._targets)

    @cached_property
    def _documents(self) -> list[Node]:
        files = (file for file in self._neighbours.matching(_PATH) if re.search(rb"patches|instanceid", file.data))
        return [document for file in files for document in readable_documents(file)]

    @cached_property
    def _labelled(self) -> set[str]:
        files = (document.file for document in self._documents if INSTANCE_LABEL in document.file.text)
        return {path for file in files for path in self.inputs(posixpath.dirname(file.path) or ".")}

    @cached_property
    def _targets(self) -> set[tuple[str, str]]:
        """Kinds and names, either of which may be "" for any."""
        patches = [patch for document in self._documents for key in PATCH_FIELDS for patch in values_of(document, key)]
        paths = {path for document in self._documents for path in _paths(document, patch_files(document))}
        targets = {identity(node) for node in self._objects if node.file.path in paths}
        for patch in patches:
            name, text = patch.string_at("target", "name"), patch.string_at("patch") or patch.string_at()
            targets.add((patch.string_at("target", "kind"), name if re.fullmatch(r"[\w-]*", name) else ""))
            targets.update(map(identity, readable_documents(SourceFile("", text.encode(errors="replace")))))
        return targets - {("", "")}


def _paths(document: Node, named: Iterable[Reference]) -> list[str]:
    folder = posixpath.dirname(document.file.path)
    return [posixpath.normpath(posixpath.join(folder, reference.target)) for reference in named]
