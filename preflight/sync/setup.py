"""The objects that set up Argo CD itself, whether an Application renders them or they are only committed."""

from __future__ import annotations

import base64
import contextlib
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from preflight.argocd.controller.bodies import Body, text_at, value_at
from preflight.argocd.controller.cluster_secrets import CLUSTER_SECRET_LABEL
from preflight.argocd.plugins import PLACEHOLDER
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES, is_outside
from preflight.discover import search
from preflight.documents.embedded import embedded_file
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import KeyPath, Mapping, Node, Scalar
from preflight.documents.stream import objects_in, parse_piece, readable_documents, split_documents, unwrapped
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.files import Location, SourceFile
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.resources import Resource

SETTINGS, PARAMETERS = "argocd-cm", "argocd-cmd-params-cm"
_IN_CHART = {"cm": SETTINGS, "params": PARAMETERS}
LABEL_KEY = "application.instanceLabelKey"
_CHART_DEFAULTS = {SETTINGS: {LABEL_KEY: "argocd.argoproj.io/instance"}}
_WORDS = (b"AppProject", b"argocd-cm", CLUSTER_SECRET_LABEL.encode(), b"\0")  # UTF-16 has zero bytes.
_KIND = re.compile(rb"""kind["']?: *["']?(?:Namespace|ArgoCD)\b""")
_CHART_VALUES = re.compile(rb"""\n +["']?(?:cm|params)["']?:""")


class Piece(NamedTuple):
    """One such object."""

    body: Body
    namespace: str
    node: Callable[[], Node]
    """Costly for a rendered one."""
    deployer: RenderedApplication | None = None
    may_be_partial: bool = False
    """Whether Kustomize, or the defaults of a chart, may add to it."""

    @property
    def kind(self) -> str:
        return text_at(self.body, "kind")

    @property
    def name(self) -> str:
        return text_at(self.body, "metadata", "name")

    @property
    def is_for_operator(self) -> bool:
        return self.kind == "ArgoCD" and text_at(self.body, "apiVersion").startswith("argoproj.io/")

    @property
    def secret_type(self) -> str:
        """Also for an object from which an operator makes such a Secret."""
        places = ((), ("spec", "template"), ("spec", "target", "template"))
        return "".join(text_at(self.body, *place, "metadata", "labels", CLUSTER_SECRET_LABEL) for place in places)

    def secret_field(self, name: str) -> str:
        """Empty where it is sealed, kept elsewhere, or filled in by a plugin."""
        try:
            text = text_at(self.body, "stringData", name) or base64.b64decode(text_at(self.body, "data", name)).decode()
        except ValueError:
            return ""
        return "" if PLACEHOLDER.search(text) else text

    def location(self, path: KeyPath, label: str) -> Location:
        node = self.node()
        keys = (node.key_at(*path[:size]) for size in range(len(path), 0, -1))
        return next(filter(None, keys), node).location(label)


def piece_of(node: Node, may_be_partial: bool = False) -> Piece:
    return Piece(node.plain(), node.string_at("metadata", "namespace"), partial(_same, node), None, may_be_partial)


def rendered_pieces(rendered: RenderedApplication) -> Iterator[Piece]:
    for resource in filter(sets_up_argocd, rendered.resources):
        yield Piece(resource.body, resource.key.namespace, partial(rendered.node_of, resource), rendered)
    if rendered.gap:
        for source in rendered.application.sources:
            yield from _in_inline_values(source)


def committed_pieces(tree: Tree, excluded: search.Excluded) -> Iterator[tuple[str, Piece]]:
    """With the path of each one's file. Namespaces are among them, since those are often applied by hand."""
    for path in search.files_where(tree, may_set_up_argocd, excluded):
        if file := tree.read_if_possible(path):
            beside = (posixpath.join(posixpath.dirname(path), name) for name in KUSTOMIZATION_NAMES)
            is_kustomized = any(map(tree.is_file, beside))
            for node in _documents_with_a_sign(file):
                found: Iterable[Piece] = _in_values(node)
                if posixpath.basename(path) in KUSTOMIZATION_NAMES:
                    found = _generated(tree, posixpath.dirname(path), node)
                elif node.string_at("kind"):
                    found = [piece_of(node, is_kustomized)]
                yield from ((path, piece) for piece in found)


def may_set_up_argocd(data: bytes) -> bool:
    if any(word in data for word in _WORDS) or ((b"Namespace" in data or b"ArgoCD" in data) and _KIND.search(data)):
        return True
    return b"configs:" in data and _CHART_VALUES.search(data) is not None


def sets_up_argocd(resource: Resource) -> bool:
    group, kind, _, name = resource.key
    if kind.endswith("Secret"):
        return CLUSTER_SECRET_LABEL in resource.json
    if group == "argoproj.io":
        return kind in ("AppProject", "ArgoCD")
    return kind == "ConfigMap" and name in _IN_CHART.values()


def _documents_with_a_sign(file: SourceFile) -> Iterator[Node]:
    """Argo CD's install manifest is over a megabyte, nearly all of it CRDs."""
    if file.path.endswith(".json"):
        yield from (node for node in objects_in(file) if isinstance(node, Mapping))
        return
    with contextlib.suppress(DecodeError):
        for part in split_documents(file, file.text):
            if may_set_up_argocd(part.text.encode(errors="replace")) and (root := parse_piece(file, part).root):
                yield from (node for node in unwrapped(root) if isinstance(node, Mapping))


def _in_inline_values(source: Node) -> Iterator[Piece]:
    text, values = source.get("helm", "values"), source.get("helm", "valuesObject")
    if values:
        yield from _in_values(values)
    elif isinstance(text, Scalar) and "configs:" in text.text:
        for document in readable_documents(embedded_file(text)):
            yield from _in_values(document)


def _in_values(values: Node) -> Iterator[Piece]:
    """The values of Argo CD's chart, or of a chart that wraps it."""
    for top in (values, *(child for _, child in values.children())):
        for key, name in _IN_CHART.items():
            if isinstance(data := top.get("configs", key), Mapping):
                yield as_config_map(name, _CHART_DEFAULTS.get(name, {}) | data.plain(), partial(_same, data))


def _generated(tree: Tree, folder: str, kustomization: Node) -> Iterator[Piece]:
    """By `configMapGenerator`. It often stands over a remote base, which need not be at hand."""

    def text_of(target: str) -> str:
        path = joined(folder, target)
        file = tree.read_if_possible(path) if not is_outside(path) and tree.is_file(path) else None
        return file.text if file else ""

    for entry in kustomization.items_at("configMapGenerator"):
        if (name := entry.string_at("name")) in _IN_CHART.values():
            literals, envs, files = (
                [item.string_at() for item in entry.items_at(field)] for field in ("literals", "envs", "files")
            )
            lines = (line.strip() for target in envs for line in text_of(target).splitlines())
            data = {key: text for key, _, text in (line.partition("=") for line in lines)}
            data |= {key: text.strip("\"'") for key, _, text in (one.partition("=") for one in literals)}
            for key, _, target in (one.rpartition("=") for one in files):
                data[key or posixpath.basename(target)] = text_of(target)
            piece = as_config_map(name, data, partial(_same, entry))
            yield piece._replace(may_be_partial=entry.string_at("behavior") == "merge")


def as_config_map(name: str, data: object, node: Callable[[], Node]) -> Piece:
    return Piece({"kind": "ConfigMap", "metadata": {"name": name}, "data": data}, "", node, may_be_partial=True)


def _same(node: Node) -> Node:
    return node


def setting(piece: Piece, name: str) -> str | None:
    """The chart prints a value of any type as a string."""
    value = value_at(piece.body, "data", name)
    return str(value).lower() if isinstance(value, bool) else value if isinstance(value, str) else None
