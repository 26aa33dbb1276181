"""Gathers all that a kustomization reaches, so that Kustomize runs on a copy and needs nothing outside it.

Kustomize cannot be told to stay inside a folder or off the network. So each path is checked here, and each URL is
fetched here and replaced by a path.
"""

from __future__ import annotations

import posixpath
from typing import Any, NamedTuple

from preflight.argocd.failures import Cause, Failed
from preflight.argocd.repo_server import kustomize_references as kustomize
from preflight.argocd.repo_server.helm_command import as_yaml
from preflight.argocd.repo_server.kustomize_plugins import external_plugins, plugin_settings
from preflight.argocd.repo_server.kustomize_references import Reference, Role
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES, is_outside
from preflight.documents.embedded import embedded_file
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Node, Scalar, Sequence
from preflight.documents.parse import parse_yaml
from preflight.fetch import urls
from preflight.files.paths import folders_above, joined
from preflight.files.tree import Tree
from preflight.model import limits
from preflight.model.errors import GapReason, Refused, Unchecked
from preflight.model.files import SourceFile
from preflight.render.job import Job
from preflight.system import cache

_PLAIN_FIELDS = {"apiversion", "kind", "metadata", "resources", "bases", "namespace"}


class Place(NamedTuple):
    """A path with no link in it."""

    tree: Tree
    path: str


class Bundle:
    """The copy. Its paths start with a folder for each repository."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.files: dict[str, bytes] = {}
        self.links: dict[str, str] = {}
        self.folders: set[str] = set()
        self.read: dict[str, SourceFile] = {}
        self.named_at: list[Reference] = []
        self.kustomizations: list[tuple[Place, Node]] = []
        self.charts: list[str] = []
        self.chart_generators: list[tuple[Place, Node]] = []
        """The settings of each HelmChartInflationGenerator, with the folder from which their paths count."""
        self.not_run: list[Node] = []
        """The settings of the generators that would run a program. The copy's kustomizations do not list them."""
        self.not_run_inputs: set[str] = set()
        """The paths that those settings may name."""
        self._not_read: dict[str, Node] = {}
        """Where Kustomize will look for a base or a plugin, and nothing was read as one."""
        self._trees = {job.tree: "repository"}
        self._entered: set[tuple[Place, Place | None]] = set()
        self._size = 0
        self.unchecked: Unchecked | None = None
        """The first thing that could not be followed. The rest is still gathered, so that all inputs are known."""

    def path_of(self, place: Place) -> str:
        return joined(self._trees.setdefault(place.tree, f"remote-{len(self._trees)}"), place.path)

    def add(self, path: str, file: SourceFile) -> None:
        self._size += 0 if path in self.read else len(file.data)
        self.files.setdefault(path, file.data)
        self.read[path] = file
        if self._size > limits.ARCHIVE_BYTES or len(self.files) > limits.ARCHIVE_MEMBERS:
            raise Unchecked(f"{file.path}: the kustomization reads more than the limit for one source", GapReason.LIMIT)

    def locate(self, folder: Place, target: str, named_at: Node) -> Place:
        """Where a path leads. Links on the way are copied, since Kustomize judges a file by where it really is."""
        tree, path, real = folder.tree, joined(folder.path, target), ""
        if leads_out := tree.real_path(path) is None:
            self.job.depends_on(tree, path)
        if target.startswith("/") or is_outside(path) or leads_out:
            raise Failed(Cause.RESOURCE_OUTSIDE, f"'{target}' is outside the repository", named_at)
        for step in filter(None, path.split("/")):
            real = joined(real, step)
            if tree.is_link(real) and not tree.is_hidden(real) and (resolved := tree.real_path(real)) is not None:
                self.job.depends_on(tree, real)
                link, real = real, resolved
                self.links[self.path_of(Place(tree, link))] = self.path_of(Place(tree, real))
        return Place(tree, real)

    def add_file(self, place: Place) -> SourceFile | None:
        if place.tree.is_folder(place.path):
            self.folders.add(self.path_of(place))
            return None
        self.job.depends_on(place.tree, place.path)
        if not place.tree.is_file(place.path):
            return None
        self.add(self.path_of(place), self.job.read(place.tree, place.path))
        return self.read[self.path_of(place)]

    def enter(self, folder: Place, named_at: Node, *, user: Place | None = None, extra: Node | None = None) -> None:
        """`extra` is what Argo CD adds to the kustomization.

        With a `user`, the folder holds settings of plugins for that kustomization, from which their paths count.
        """
        if (folder, user) in self._entered:
            return
        self._entered.add((folder, user))
        self.folders.add(self.path_of(folder))
        # It matters whether a manifest lies here that nothing lists.
        for name in (name for name in folder.tree.listing(folder.path) if name.endswith((".yaml", ".yml"))):
            self.job.depends_on(folder.tree, joined(folder.path, name))
        for name in KUSTOMIZATION_NAMES:
            place = self.locate(folder, name, named_at)
            if not (file := self.add_file(place)) or not (written := _parsed(file)):
                continue
            if user and {key.casefold() for key in written.entries} - _PLAIN_FIELDS:
                raise Unchecked(f"{file.path} computes the settings of Kustomize plugins, which is not followed")
            kustomization, local = self._without_exec_generators(folder, _extended(written, extra)), {}
            self.kustomizations.append((folder, kustomization))
            for reference in kustomize.references(kustomization):
                try:
                    path = self._follow(folder, reference, folder if reference.role is Role.PLUGIN else user)
                except Unchecked as reason:
                    self.unchecked, path = self.unchecked or reason, None
                if path:
                    local[reference.node] = reference.node.string_at().removesuffix(reference.target) + path
            if local or kustomization.entries != written.entries:
                self.files[self.path_of(place)] = as_yaml(_replaced(kustomization, local))

    def refuse_unread(self) -> None:
        """What is fetched lands in the copy, and so may be found at a path that led nowhere in the repository."""
        paths = {*self.files, *self.folders, *self.links} if self._not_read else ()
        present = {place for path in paths for place in (path, *folders_above(path))}
        for path, node in self._not_read.items():
            if path in present:
                at = node.location()
                raise Unchecked(f"{at.path}:{at.line} leads to files fetched for another purpose, and is not followed")

    def _without_exec_generators(self, folder: Place, kustomization: Mapping) -> Mapping:
        entry, kept = kustomization.entries.get("generators"), []
        for item in kustomization.items_at("generators"):
            if isinstance(item, Scalar) and "\n" in item.string_at():
                file: SourceFile | None = embedded_file(item)
            else:
                is_path = item.string_at() and not kustomize.is_remote(item.string_at()) and "{" not in item.string_at()
                file = self.add_file(self.locate(folder, item.string_at(), item)) if is_path else None
            external = external_plugins(file) if file else []
            self.not_run += external
            for path in _paths_in(external, folder):
                self.not_run_inputs.add(path)
                self.job.depends_on(folder.tree, path)
            kept += [] if external else [item]
        if not entry or len(kept) == len(entry.value.items_at()):
            return kustomization
        listed = entry._replace(value=Sequence(entry.value.file, entry.value.start, entry.value.end, kept))
        entries = kustomization.entries | {"generators": listed}
        return Mapping(kustomization.file, kustomization.start, kustomization.end, entries)

    def _follow(self, folder: Place, reference: Reference, user: Place | None) -> str | None:
        """Gives the path that replaces a URL."""
        node, role, target = reference
        self.named_at.append(reference)
        if not kustomize.is_remote(target):
            if target.startswith("/") or not ("\n" in target or target.lstrip().startswith("{")):
                self._take(self.locate(folder, target, node), reference, user)
            elif _is_also_a_path(folder, target):
                raise Unchecked(f"{node.location().path}: inline text that is also a path is not followed")
            else:
                # Kustomize tries the text as a path too.
                self._not_read[self.path_of(Place(folder.tree, joined(folder.path, target)))] = node
                if user and isinstance(node, Scalar):
                    self._check_plugins(user, embedded_file(node))
            return None
        if role is not Role.FILE and (base := kustomize.remote_base(target)):
            try:
                tree = self.job.repositories.git(base.url, base.revision, None).tree
            except Refused as refusal:
                raise Failed(Cause.REMOTE_MISSING, f"{urls.redact(target)}: {refusal}", node) from None
            place = self.locate(Place(tree, ""), base.folder, node)
            self._take(place, reference, user)
            return "./" + posixpath.relpath(self.path_of(place), self.path_of(folder))
        file = self.job.download(target, node, Cause.REMOTE_MISSING)
        path = f".{cache.key(target)}/{posixpath.basename(urls.parse(target).path).strip('.') or 'file'}"
        self.add(f"{self.path_of(folder)}/{path}", file)
        if user:
            self._check_plugins(user, file)
        return path

    def _take(self, place: Place, reference: Reference, user: Place | None) -> None:
        if reference.role is not Role.FILE and place.tree.is_folder(place.path):
            self.enter(place, reference.node, user=user)
        elif (file := self.add_file(place)) and user:
            self._check_plugins(user, file)
        elif not file and reference.role is not Role.FILE:
            self._not_read[self.path_of(place)] = reference.node

    def _check_plugins(self, user: Place, file: SourceFile) -> None:
        for item in plugin_settings(file):
            if item.string_at("kind") == "HelmChartInflationGenerator":
                self.chart_generators.append((user, item))
            for reference in kustomize.plugin_references(item):
                if self._follow(user, reference, None):
                    raise Unchecked(f"{file.path} gives a URL to a Kustomize plugin, which is not followed")


def _is_also_a_path(folder: Place, text: str) -> bool:
    path = joined(folder.path, text)
    return is_outside(path) or folder.tree.is_file(path) or folder.tree.is_folder(path)


def _paths_in(settings: list[Node], folder: Place) -> set[str]:
    """KSOPS also takes `KEY=PATH`."""
    texts = (node.string_at().rpartition("=")[2] for item in settings for _, node in item.walk())
    return {path for text in texts if folder.tree.is_file(path := joined(folder.path, text))}


def _parsed(file: SourceFile) -> Mapping | None:
    try:
        root = parse_yaml(file).root
    except DecodeError as error:
        raise Failed(Cause.KUSTOMIZATION_SYNTAX, f"Error: invalid Kustomization: {error}", error.location) from None
    return root if isinstance(root, Mapping) else None


def _extended(kustomization: Mapping, extra: Node | None) -> Mapping:
    entries = dict(kustomization.entries)
    for name, entry in extra.entries_at().items() if extra else ():
        written = kustomization.items_at(name)
        # A component that is there already is not added again. A patch is.
        there = [item.string_at() for item in written if item.string_at()]
        items = [*written, *(item for item in entry.value.items_at() if item.string_at() not in there)]
        entries[name] = entry._replace(value=Sequence(entry.value.file, entry.value.start, entry.value.end, items))
    return Mapping(kustomization.file, kustomization.start, kustomization.end, entries)


def _replaced(node: Node, replacements: dict[Node, str]) -> Any:
    if isinstance(node, Mapping):
        return {name: _replaced(child, replacements) for name, child in node.children()}
    if isinstance(node, Sequence):
        return [_replaced(child, replacements) for child in node.items]
    return replacements.get(node, node.plain())
