"""A manifest that lies beside a kustomization, and that none lists."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from preflight.analysis.diagnosis import object_name
from preflight.analysis.kustomize.kustomizations import Kustomization, documents_of, kustomization_in
from preflight.argocd.repo_server.kustomize_references import Role
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES
from preflight.discover.kustomize_graph import KustomizeGraph
from preflight.documents.nodes import Node
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity
from preflight.snapshot.applications import RenderedSource, SourceType
from preflight.snapshot.snapshot import Snapshot

_KEPT_APART = re.compile(r"^[._]|(?<![a-z])(example|sample|template|tmpl|test|disabled|bak|old|manual)s?(?![a-z])")
# Settings of tools, which are not sent to a cluster.
_OF_A_TOOL = re.compile(
    r"builtin|skaffold/|viaduct\.ai/|backstage\.io/|kuttl\.dev/|(cli|chainsaw)\.kyverno\.io/|kind\.|kustomize\."
)
_APPLIED_BY_HAND = ("Application", "ApplicationSet", "AppProject")
_NOTES = (".md", ".txt", ".sh", ".bash", "Makefile", "justfile", "Taskfile.yml", "Taskfile.yaml")


def check(snapshot: Snapshot) -> Iterator[Finding]:
    """Not a rule on one Application, whose findings are kept for as long as its own inputs stay the same."""
    seen: set[str] = set()
    for source in (source for rendered in snapshot.applications.values() for source in rendered.sources):
        is_built_here = source.type is SourceType.KUSTOMIZE and source.is_local and not source.failure
        top = kustomization_in(snapshot.tree, source.folder) if is_built_here and source.folder not in seen else None
        for owner in (one for one in (top.family() if top else ()) if one.folder not in seen):
            seen.add(owner.folder)
            unlisted = ((path, item) for path, item in _unlisted(owner) if not _is_a_build(source, item.file))
            yield from (_finding(source, owner, path, item) for path, item in unlisted)


def _unlisted(owner: Kustomization) -> list[tuple[str, Node]]:
    tree, found = owner.tree, []
    listed = {owner.path_of(reference.target) for reference in owner.references}
    bases = (owner.path_of(one.target) for one in owner.references if one.role is Role.BASE)
    manifests = (path for path in bases if path and tree.is_file(path))
    inner = {posixpath.dirname(path) for path in manifests if path.startswith(owner.folder)}
    for folder in sorted({owner.folder, *(one for one in inner if not kustomization_in(tree, one))}):
        for name in tree.listing(folder):
            path = joined(folder, name)
            is_named_so = name.endswith((".yaml", ".yml")) and not _KEPT_APART.search(name.lower())
            if is_named_so and name not in KUSTOMIZATION_NAMES and path not in listed and tree.is_file(path):
                item = _manifest_in(owner, path)
                if item and not _is_mentioned(owner, path) and path not in KustomizeGraph.of(tree).users:
                    found.append((path, item))
    return found


def _manifest_in(owner: Kustomization, path: str) -> Node | None:
    file = owner.tree.read_if_possible(path)
    for item in documents_of(file)[:1] if file else ():
        version, kind = item.string_at("apiVersion"), item.string_at("kind")
        is_root = kind in _APPLIED_BY_HAND and not any(owner.manifests_with(f"kind: {kind}"))
        is_local = item.get("metadata", "annotations", "config.kubernetes.io/local-config")
        if (
            version
            and kind
            and item.string_at("metadata", "name")
            and not (_OF_A_TOOL.match(version) or is_root or is_local)
        ):
            return item
    return None


def _is_a_build(source: RenderedSource, file: SourceFile) -> bool:
    """Some repositories commit what Kustomize prints, for reviewers to read."""
    printed = {resource.key.title for resource in source.resources}
    held = {object_name(item) for item in documents_of(file)}
    return len(printed) > 1 and len(held & printed) * 2 > max(len(printed), 2)


def _is_mentioned(owner: Kustomization, path: str) -> bool:
    """In a comment, in the settings of a generator, or in a note or a script: then it is left out on purpose."""
    folder, name = posixpath.split(path)
    notes = [joined(folder, other) for other in owner.tree.listing(folder) if other.endswith(_NOTES)]
    files = [owner.node.file, *(one.file for one in owner.files if one.reference.role is Role.PLUGIN)]
    files += filter(None, map(owner.tree.read_if_possible, notes))
    if any(re.search(rf"(?<![\w.-]){re.escape(name)}", file.text) for file in files):
        return True
    return any(f"/{named}".endswith(f"/{path}") for named in _paths_in_notes(owner.tree))


@lru_cache(maxsize=2)
def _paths_in_notes(tree: Tree) -> set[str]:
    notes = filter(None, (tree.read_if_possible(path) for path in tree.files if path.endswith(_NOTES)))
    words = (word for file in notes for word in re.findall(r"[\w./-]+", file.text))
    return {word for word in words if word.endswith((".yaml", ".yml"))}


def _finding(source: RenderedSource, owner: Kustomization, path: str, item: Node) -> Finding:
    relative, name = posixpath.relpath(f"/{path}", f"/{owner.folder}"), object_name(item)
    kind = item.string_at("kind")
    is_patch = any(object_name(other) == name for other in owner.manifests_with(f"kind: {kind}"))
    is_patch = is_patch or any(resource.key.title == name for resource in source.resources)
    field, entry = ("patches", f"path: {relative}") if is_patch else ("resources", relative)
    outcome = "it changes nothing in" if is_patch else "Argo CD does not deploy"
    return Finding(
        Severity.WARNING,
        item.location(),
        f"No kustomization lists this file, so {outcome} {name}",
        related=((owner.node.key_at(field) or owner.node).location("not listed here"),),
        fix=f"add  - {entry}  under {field} in {owner.node.file.path}, or delete the file",
        subject=name,
    )
