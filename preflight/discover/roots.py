"""Which committed Applications the walk starts from, so that one that another renders is met there, and once."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from typing import NamedTuple, cast

from preflight.argocd.application import Application, is_argocd_kind
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES, SourceType
from preflight.discover.kustomize_graph import KustomizeGraph
from preflight.discover.search import application_charts
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Node, Scalar, node_from
from preflight.documents.parse import parse_text
from preflight.documents.stream import objects_in, split_documents
from preflight.files.paths import folders_above, joined
from preflight.files.tree import Tree
from preflight.model.files import SourceFile
from preflight.model.words import some_paths
from preflight.snapshot.applications import RenderedApplication

_TOP_KIND = re.compile(r"""^kind: *["']?(Application(?:Set)?)["']?\s*(?:#.*)?$""", re.MULTILINE)
_NAME = re.compile(r"""^ {1,4}name: *["']?([a-z0-9](?:[a-z0-9-]{0,60}[a-z0-9])?)["']?\s*$""", re.MULTILINE)


class Candidate(NamedTuple):
    path: str
    node: Mapping
    problem: DecodeError | None = None
    """Why it is not YAML. `node` is then only a name."""
    blank: Node | None = None
    """A part of it that the chart which it is given to fills in."""


def candidates_in(path: str, file: SourceFile) -> list[Candidate]:
    found = [Candidate(path, node) for node in argocd_objects(objects_in(file))]
    if len(_TOP_KIND.findall(file.text)) > len(found):
        found += _unreadable(path, file)
    return found


def _unreadable(path: str, file: SourceFile) -> Iterator[Candidate]:
    with contextlib.suppress(DecodeError):
        for start, text in split_documents(file, file.text):
            if not (kind := _TOP_KIND.search(text)) or "argoproj.io/" not in text:
                continue
            try:
                parse_text(file, text, start)
            except DecodeError as error:
                at = Scalar(file, start + kind.start(), start + kind.end(), None, "")
                name = _NAME.search(text)
                yield Candidate(path, stand_in(kind[1], name[1] if name else "unnamed", at), error)


def stand_in(kind: str, name: str, at: Node) -> Mapping:
    """The least that the API server takes, so that no rule finds a second fault in it."""
    spec: dict[str, object] = {"project": "default", "destination": {}}
    if kind == "ApplicationSet":
        spec = {"generators": [], "template": {"metadata": {}, "spec": spec}}
    known = {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}
    return cast(Mapping, node_from(known, at))


def argocd_objects(objects: Iterable[Node]) -> Iterator[Mapping]:
    for item in objects:
        if isinstance(item, Mapping) and (is_argocd_kind(item, "Application") or is_application_set(item)):
            yield item


def is_application_set(node: Node) -> bool:
    return is_argocd_kind(node, "ApplicationSet")


class Start(NamedTuple):
    """Objects as they are committed. With a `kustomization`, it is what that folder makes of them that counts."""

    candidates: list[Candidate]
    kustomization: str | None = None


class Roots:
    def __init__(self, tree: Tree, candidates: list[Candidate]) -> None:
        self.tree = tree
        whole = [candidate for candidate in candidates if not self._graph.is_fragment(candidate.path)]
        self.waiting = [candidate for candidate in whole if not self._is_unused_patch(candidate)]
        self._held: list[Candidate] = []
        unused = list(dict.fromkeys(tree.shown(one.path) for one in whole if self._is_unused_patch(one)))
        self._notices = [f"took {some_paths(unused)} for Kustomize patches that nothing uses"] * bool(unused)
        self._all = {candidate.path for candidate in self.waiting}
        self._read = {folder for folder in _folders_read(self.waiting) if not self._is_built(folder)}
        self._unlisted: dict[str, None] = {}

    @property
    def notices(self) -> list[str]:
        off = some_paths([self.tree.shown(path) for path in self._unlisted])
        said = f"did not start from {off}, which a kustomization of Applications leaves out; `roots` can name them"
        return self._notices + [said] * bool(off)

    @cached_property
    def _graph(self) -> KustomizeGraph:
        return KustomizeGraph.of(self.tree)

    def _is_unused_patch(self, candidate: Candidate) -> bool:
        """It lies with a kustomization that does not list it, and lacks a whole part that every such object needs."""
        node = candidate.node
        if is_application_set(node):
            needed = [("generators",), ("template", "spec", "project"), ("template", "spec", "destination")]
        else:
            needed = [("project",), ("destination",)]
        if candidate.problem or candidate.path in self._graph.users or all(node.get("spec", *path) for path in needed):
            return False
        folders = list(folders_above(candidate.path))[:2]
        return any(map(self._is_built, folders))

    def _is_built(self, folder: str) -> bool:
        return any(self.tree.is_file(joined(folder, name)) for name in KUSTOMIZATION_NAMES)

    def _is_switched_off(self, candidate: Candidate) -> bool:
        """The kustomization that lists its neighbours does not list it, and it is no root that is applied by hand."""
        if candidate.path in self._graph.users:
            return False
        lists = [
            (folder, file)
            for folder in list(folders_above(candidate.path))[:2]
            for name in KUSTOMIZATION_NAMES
            if folder in self._listers and (file := self.tree.read_if_possible(joined(folder, name)))
        ]
        for folder, file in lists:
            name = re.escape(posixpath.relpath(candidate.path, folder or "."))
            if re.search(rf"(?m)^[ \t]*#[# \t]*- *(?:\./)?{name}\s*(?:#|$)", file.text):
                return True
        home = posixpath.dirname(candidate.path)
        is_apart = home not in dict(lists) and (self._is_built(home) or self.lies_in(candidate.path, self._read))
        if not lists or is_apart or is_application_set(candidate.node):
            return False
        read = _folders_read([candidate])
        leads_on = read & set(application_charts(self.tree)) or any(self.lies_in(path, read) for path in self._all)
        return not leads_on

    @cached_property
    def _listers(self) -> set[str]:
        """The folders of the kustomizations that list an Application's file."""
        return {folder for path in self._all for folder in self._graph.users.get(path, ())}

    @property
    def left(self) -> list[Candidate]:
        return [*self.waiting, *self._held]

    def lies_in(self, path: str, folders: Set[str]) -> bool:
        """Whether a source with one of these folders may read the file."""
        return not folders.isdisjoint((*folders_above(path), *self._graph.above(path)))

    def hold(self, paths: Set[str]) -> None:
        """Keeps those of some files back until `release`, in the hope of meeting them first."""
        self._held += [candidate for candidate in self.waiting if candidate.path in paths]
        self.waiting = [candidate for candidate in self.waiting if candidate.path not in paths]

    def release(self) -> None:
        self.waiting, self._held = self.left, []

    def take(self) -> list[Start]:
        """Those in no folder that another waiting one renders. Of a cycle, those that lead anywhere."""
        readers: dict[str, set[str]] = {}
        for candidate in self.waiting:
            for source in Application(candidate.node).sources:
                if source.string_at("path"):
                    readers.setdefault(joined("", source.string_at("path")), set()).add(candidate.path)

        def is_read_by_another(path: str) -> bool:
            folders = (*folders_above(path), *self._graph.above(path))
            return any(reader != path for folder in folders for reader in readers.get(folder, ()))

        free = [candidate for candidate in self.waiting if not is_read_by_another(candidate.path)]
        reading = {path for paths in readers.values() for path in paths}
        taken = free or [candidate for candidate in self.waiting if candidate.path in reading]
        self._drop({candidate.path for candidate in taken})
        starts: dict[str | None, list[Candidate]] = {}
        for candidate in taken:
            path = candidate.path
            if self._is_switched_off(candidate):
                self._unlisted[path] = None
                continue
            is_changed = not candidate.problem and not self._graph.changing.isdisjoint(self._graph.above(path))
            tops: list[str | None] = list(self._graph.tops(path)) if is_changed else []
            for top in tops or [None]:
                starts.setdefault(top, []).append(candidate)
        return [Start(found, top) for top, found in starts.items()]

    def met_in(self, results: Iterable[RenderedApplication]) -> None:
        """Forget the files from which these made their objects."""
        paths: set[str] = set()
        for result in results if self.left else ():
            if not result.gap and any(source.helm for source in result.sources):
                paths |= values_of(result)
            for source in (source for source in result.sources if source.is_local):
                broken = (item.path for item in source.directory_files if item.decoding.error) if source.failure else ()
                paths |= {
                    joined(source.folder, path) for path in (source.manifest_paths if source.resources else broken)
                }
                paths |= result.inputs if source.resources and source.type is SourceType.KUSTOMIZE else set()
        self._drop(paths)

    def _drop(self, paths: set[str]) -> None:
        self.waiting = [candidate for candidate in self.waiting if candidate.path not in paths]
        self._held = [candidate for candidate in self._held if candidate.path not in paths]


def _folders_read(candidates: Iterable[Candidate]) -> set[str]:
    sources = (source for candidate in candidates for source in Application(candidate.node).sources)
    return {joined("", path) for source in sources if (path := source.string_at("path"))}


def values_of(result: RenderedApplication) -> set[str]:
    """The values files of the checked tree that Helm was given."""
    charts = [source for source in result.sources if source.helm]
    given = (entry for source in charts if source.helm for entry in source.helm.value_files)
    defaults = (joined(source.folder, "values.yaml") for source in charts if source.is_local)
    return {*defaults, *(entry.path for entry in given if entry.tree is result.tree)}
