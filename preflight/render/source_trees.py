"""Opens the tree that a source names, and those that its `$ref` entries name."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.controller.spec import field, ref_sources
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.releases import Feature, Release
from preflight.argocd.repo_server.value_files import glob_folder, ref_name
from preflight.documents.nodes import Node
from preflight.documents.scalars import go_quoted
from preflight.fetch import urls
from preflight.fetch.charts.askers import Asker
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.errors import Refused, Unchecked
from preflight.render.helm.chart_files import link_file
from preflight.render.job import require_known
from preflight.render.repositories import Repositories, Revision

_ONLY_GIT = re.compile(r"(?:ssh://|git@).*|https?://.*\.git/?|https://github\.com/[^/]+/[^/]+(?:/|/(?:tree|blob)/.*)?")
_BRANCH_WORDS = ("HEAD", "main", "master", "develop", "latest", "stable")


def named_paths(repositories: Repositories, application: Application) -> Iterator[str]:
    """The paths of the checked tree that the spec names. They are inputs even if a fetch fails before they are read."""
    local = list(filter(repositories.is_local, application.sources))
    refs = {f"${source.string_at('ref')}" for source in local}
    for source in application.sources:
        is_here = any(source is one for one in local) and bool(source.string_at("path"))
        entries = [entry.string_at() for entry in source.items_at("helm", "valueFiles")]
        entries += [item.string_at("path") for item in source.items_at("helm", "fileParameters")]
        paths = [entry.partition("/")[2] for entry in entries if ref_name(entry) in refs]
        if is_here:
            folder = source.string_at("path")
            paths += [
                folder,
                *(joined("" if one.startswith("/") else folder, one) for one in entries if not ref_name(one)),
            ]
        yield from (glob_folder(joined("", re.sub(rf"{UNKNOWN}|\$", "*", path))) for path in paths)


def open_source(
    repositories: Repositories, source: Node, release: Release, inputs: set[str], *, as_ref: bool = False
) -> Revision:
    url, chart, wanted = (source.string_at(name) for name in ("repoURL", "chart", "targetRevision"))
    if url.startswith("oci://"):
        return _open_artifact(repositories, source, release)
    with _blaming_the_revision(source):
        if chart:
            _refuse_git_as_chart_repository(repositories, source)
            revision = repositories.chart(url, chart, wanted, Asker.SOURCE, release)
        else:
            revision = repositories.git(url, wanted, release, "" if as_ref else source.string_at("tagPrefix"))
    if link := repositories.out_of_bounds_link(revision.tree):
        inputs.update([link] if revision.tree is repositories.tree else ())
        error = f"repository contains out-of-bounds symlinks. file: {link}"
        raise Failed(Cause.LINK_OUTSIDE, error, link_file(revision.tree, link).at(1))
    return revision


def _refuse_git_as_chart_repository(repositories: Repositories, source: Node) -> None:
    """These fail whatever the server answers, so it is not asked."""
    url, wanted = source.string_at("repoURL"), source.string_at("targetRevision")
    if _ONLY_GIT.fullmatch(url) or (repositories.is_own(url) and url.startswith(("https://", "http://"))):
        error = f"Error: looks like {go_quoted(urls.redact(url))} is not a valid chart repository or cannot be reached"
        raise Failed(Cause.CHART_IN_GIT, error, field(source, "chart"))
    if wanted in _BRANCH_WORDS:
        raise Failed(Cause.CHART_VERSION_IS_BRANCH, f"improper constraint: {wanted}", field(source, "targetRevision"))


def open_git(repositories: Repositories, source: Node, release: Release) -> Revision:
    with _blaming_the_revision(source):
        return repositories.git(source.string_at("repoURL"), source.string_at("targetRevision"), release)


@contextlib.contextmanager
def _blaming_the_revision(source: Node) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise Failed(Cause.REVISION_MISSING, str(refusal), field(source, "targetRevision")) from None


def _open_artifact(repositories: Repositories, source: Node, release: Release) -> Revision:
    """From 3.1 an oci:// URL names the artifact itself, and `chart` is ignored. Before, the scheme is a mistake."""
    url, chart, at = source.string_at("repoURL"), source.string_at("chart"), field(source, "repoURL")
    shown = urls.redact(url)
    if not release.has(Feature.OCI_SOURCES):
        error = f"Error: looks like {go_quoted(shown)} is not a valid chart repository or cannot be reached"
        raise Failed(Cause.OCI_URL, error if chart else 'unsupported scheme "oci"', at)
    from preflight.fetch.charts.registry import NoSuchTag

    registry, _, name = url.rstrip("/").rpartition("/")
    advice = f" (with oci://, `chart` is ignored: write repoURL as {shown[6:]})" if chart not in ("", name) else ""
    try:
        return repositories.chart(registry, name, source.string_at("targetRevision"), Asker.ARTIFACT, release)
    except NoSuchTag as refusal:
        cause, node = (Cause.OCI_URL, at) if advice else (Cause.REVISION_MISSING, field(source, "targetRevision"))
        raise Failed(cause, f"{refusal}{advice}", node) from None
    except Refused as refusal:
        raise Unchecked(f"of OCI artifacts only Helm charts are read: {refusal}{advice}") from None
    except Unchecked as reason:
        raise Unchecked(f"{reason}{advice}", reason.reason) from None


def open_refs(
    repositories: Repositories,
    application: Application,
    source: Node,
    own: Revision,
    release: Release,
    inputs: set[str],
) -> dict[str, Tree]:
    entries = source.items_at("helm", "valueFiles")
    if release.has(Feature.FILE_PARAMETERS_TAKE_REFS):
        entries = [*entries, *(field(item, "path") for item in source.items_at("helm", "fileParameters"))]
    available, trees = ref_sources(application, release), dict[str, Tree]()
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
            raise Failed(Cause.REF_REVISIONS, error, field(target, "targetRevision"))
        revision = open_source(repositories, target, release, inputs, as_ref=True)
        if _as_argocd_compares(url) == _as_argocd_compares(source.string_at("repoURL")) and revision.name != own.name:
            both = f"{name} {_resolution(target, revision)} while the application {_resolution(source, own)}"
            error = f"cannot reference a different revision of the same repository ({both})"
            raise Failed(Cause.REF_REVISIONS, error, field(target, "targetRevision"))
        trees[name] = revision.tree
    return trees


def _referenced(name: str, available: dict[str, Node], entry: Node) -> Node:
    if not available:
        raise Failed(
            Cause.REF_UNKNOWN, f"source referenced {go_quoted(name)}, but no source has a 'ref' field defined", entry
        )
    if name not in available:
        error = (
            f"source referenced {go_quoted(name)}, which is not one of the available sources ({', '.join(available)})"
        )
        raise Failed(Cause.REF_UNKNOWN, error, entry)
    if available[name].string_at("chart"):
        error = "source has a 'chart' field defined, but Helm charts are not yet not supported for 'ref' sources"
        raise Failed(Cause.REF_TO_CHART, error, field(available[name], "ref"))
    return available[name]


def _resolution(source: Node, revision: Revision) -> str:
    return f"references {go_quoted(source.string_at('targetRevision'))} which resolves to {go_quoted(revision.name)}"


def _as_argocd_compares(url: str) -> str:
    """To Argo CD, the SSH and HTTPS addresses of a repository are two repositories."""
    return url.strip().lower().removesuffix(".git")
