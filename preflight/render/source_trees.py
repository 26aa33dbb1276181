"""Opens the tree that a source names, and those that its `$ref` entries name."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from preflight.argocd.application import Application
from preflight.argocd.controller.spec import SourceError, field, ref_sources
from preflight.argocd.releases import Feature
from preflight.argocd.repo_server.value_files import ref_name
from preflight.documents.nodes import Node
from preflight.documents.scalars import go_quoted
from preflight.fetch import urls
from preflight.files.tree import Tree
from preflight.model.errors import Refused, Unchecked
from preflight.render.helm.chart_files import link_file
from preflight.render.job import Failed, require_known
from preflight.render.repositories import Repositories, Revision
from preflight.snapshot.applications import Stage


def open_source(repositories: Repositories, source: Node, inputs: set[str]) -> Revision:
    url, chart, wanted = (source.string_at(name) for name in ("repoURL", "chart", "targetRevision"))
    if url.startswith("oci://"):
        return _open_artifact(repositories, source)
    with _blaming_the_revision(source):
        revision = repositories.chart(url, chart, wanted) if chart else repositories.git(url, wanted)
    if link := repositories.out_of_bounds_link(revision.tree):
        inputs.update(link[:1] if revision.tree is repositories.tree else ())
        error = f"repository contains out-of-bounds symlinks. file: {link[0]}"
        raise Failed(Stage.SOURCE, error, link_file(revision.tree, link[0]).at(1))
    return revision


def open_git(repositories: Repositories, source: Node) -> Revision:
    with _blaming_the_revision(source):
        return repositories.git(source.string_at("repoURL"), source.string_at("targetRevision"))


@contextlib.contextmanager
def _blaming_the_revision(source: Node) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise SourceError(str(refusal), field(source, "targetRevision")) from None


def _open_artifact(repositories: Repositories, source: Node) -> Revision:
    """From 3.1 an oci:// URL names the artifact itself, and `chart` is ignored. Before, the scheme is a mistake."""
    url, chart, at = source.string_at("repoURL"), source.string_at("chart"), field(source, "repoURL")
    shown = urls.redact(url)
    if not repositories.settings.release.has(Feature.OCI_SOURCES):
        error = f"Error: looks like {go_quoted(shown)} is not a valid chart repository or cannot be reached"
        raise SourceError(error if chart else 'unsupported scheme "oci"', at)
    registry, _, name = url.rstrip("/").rpartition("/")
    advice = f" (with oci://, `chart` is ignored: write repoURL as {shown[6:]})" if chart not in ("", name) else ""
    try:
        return repositories.chart(registry, name, source.string_at("targetRevision"))
    except Refused as refusal:
        if str(refusal).endswith(": not found"):
            raise SourceError(f"{refusal}{advice}", at if advice else field(source, "targetRevision")) from None
        raise Unchecked(f"of OCI artifacts only Helm charts are read: {refusal}{advice}") from None
    except Unchecked as reason:
        raise Unchecked(f"{reason}{advice}") from None


def open_refs(
    repositories: Repositories, application: Application, source: Node, own: Revision, inputs: set[str]
) -> dict[str, Tree]:
    entries = source.items_at("helm", "valueFiles")
    if repositories.settings.release.has(Feature.FILE_PARAMETERS_TAKE_REFS):
        entries = [*entries, *(field(item, "path") for item in source.items_at("helm", "fileParameters"))]
    available, trees = ref_sources(application), dict[str, Tree]()
    first_use: dict[str, tuple[str, str]] = {}
    for entry in entries if application.has_multiple_sources else ():
        if not (name := ref_name(entry.string_at())):
            continue
        require_known(application, name, list(available))
        target = _referenced(name, available, entry)
        url, wanted = target.string_at("repoURL"), target.string_at("targetRevision")
        require_known(application, url, wanted)
        first, first_wanted = first_use.setdefault(_as_argocd_compares(url), (name, wanted))
        if wanted != first_wanted:
            both = f"{name} references {go_quoted(wanted)} while {first} references {go_quoted(first_wanted)}"
            error = f"cannot reference multiple revisions for the same repository ({both})"
            raise SourceError(error, field(target, "targetRevision"))
        revision = open_source(repositories, target, inputs)
        if _as_argocd_compares(url) == _as_argocd_compares(source.string_at("repoURL")) and revision.name != own.name:
            both = f"{name} {_resolution(target, revision)} while the application {_resolution(source, own)}"
            error = f"cannot reference a different revision of the same repository ({both})"
            raise SourceError(error, field(target, "targetRevision"))
        trees[name] = revision.tree
    return trees


def _referenced(name: str, available: dict[str, Node], entry: Node) -> Node:
    if not available:
        raise SourceError(f"source referenced {go_quoted(name)}, but no source has a 'ref' field defined", entry)
    if name not in available:
        error = (
            f"source referenced {go_quoted(name)}, which is not one of the available sources ({', '.join(available)})"
        )
        raise SourceError(error, entry)
    if available[name].string_at("chart"):
        error = "source has a 'chart' field defined, but Helm charts are not yet not supported for 'ref' sources"
        raise SourceError(error, field(available[name], "ref"))
    return available[name]


def _resolution(source: Node, revision: Revision) -> str:
    return f"references {go_quoted(source.string_at('targetRevision'))} which resolves to {go_quoted(revision.name)}"


def _as_argocd_compares(url: str) -> str:
    """To Argo CD, the SSH and HTTPS addresses of a repository are two repositories."""
    return url.strip().lower().removesuffix(".git")
