"""Finds the files that may hold Applications, by their bytes alone. Light, since every check of a folder asks."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

from preflight.argocd.controller.cluster_secrets import CLUSTER_SECRET_LABEL
from preflight.discover import workflow_signs
from preflight.files.tree import Tree
from preflight.model import limits
from preflight.model.files import SourceFile

Excluded = Callable[[str], bool]

_APPLICATION_KIND = re.compile(rb"""kind["']?\s*:\s*["']?(?i:Application(?:Set)?)(?![\w-])""")
_BUILD_OPTIONS = re.compile(rb"""(?m)^ *["']?kustomize\.buildOptions["']?:\s*(?:[|>]-?\s+)?["']?(--[-\w=./ ]+)""")
_glanced: WeakKeyDictionary[Tree, dict[str, bool]] = WeakKeyDictionary()
_MANIFEST_ENDINGS = (".yaml", ".yml", ".json")


def application_files(tree: Tree, excluded: Excluded = lambda path: False) -> list[str]:
    """The files that look like an Application or ApplicationSet, in the whole tree. Chart templates are not."""
    return [path for path in _manifest_paths(tree, "", excluded) if _holds_application(tree, path)]


def cluster_secret_files(tree: Tree, excluded: Excluded) -> list[SourceFile]:
    return [file for _, file in manifests(tree, "", excluded) if CLUSTER_SECRET_LABEL.encode() in _utf8(file)]


def stated_build_options(tree: Tree) -> tuple[str, SourceFile] | None:
    """`kustomize.buildOptions`, where the repository holds argocd-cm or the values of Argo CD's own chart."""
    found = ((_BUILD_OPTIONS.search(file.data), file) for _, file in manifests(tree, "", lambda path: False))
    return next(((match[1].decode(), file) for match, file in found if match), None)


def likely_root_charts(tree: Tree, excluded: Excluded = lambda path: False) -> list[str]:
    """The folders of the charts whose templates make Applications."""
    charts = _chart_folders(tree)
    found: dict[str, None] = {}
    for path in paths_below(tree, tree.scope):
        chart = _chart_of_template(path, charts)
        if chart is None or chart in found or excluded(path):
            continue
        if _holds_application(tree, path):
            found[chart] = None
    return list(found)


def root_chart_notice(tree: Tree, charts: list[str]) -> str:
    names = ", ".join(tree.shown(chart) for chart in charts[:5]) + (", ..." if len(charts) > 5 else "")
    return (
        f"no Application in sight renders {names}, whose templates make Applications; "
        "write the root Application to a file and pass it with --app"
    )


def mentions_application(file: SourceFile) -> bool:
    data = _utf8(file)
    return b"argoproj.io/" in data and _APPLICATION_KIND.search(data) is not None


def manifests(tree: Tree, folder: str, excluded: Excluded) -> Iterator[tuple[str, SourceFile]]:
    for path in _manifest_paths(tree, folder, excluded):
        if file := tree.read_if_possible(path):
            yield path, file


def workflow_files(tree: Tree, excluded: Excluded, *, with_templates: bool) -> Iterator[SourceFile]:
    """The files in the tree's scope that may concern Argo Workflows."""
    paths = list(_manifest_paths(tree, tree.scope, excluded))
    if with_templates:
        others = (path for path in paths_below(tree, tree.scope) if path.endswith(_MANIFEST_ENDINGS))
        paths += sorted({path for path in others if _may_be_argos(tree, path) and not excluded(path)} - set(paths))
    for path in paths:
        data = bare_bytes(tree, path)
        if data is not None and not workflow_signs.is_relevant(data):
            continue
        if (file := tree.read_if_possible(path)) and (data is not None or workflow_signs.is_relevant(file.data)):
            yield file


def paths_below(tree: Tree, folder: str) -> list[str]:
    return [path for path in tree.files if path.startswith(f"{folder}/")] if folder else tree.files


def _manifest_paths(tree: Tree, folder: str, excluded: Excluded) -> Iterator[str]:
    charts = _chart_folders(tree)
    paths = (path for path in paths_below(tree, folder) if path.endswith(_MANIFEST_ENDINGS))
    return (path for path in paths if _chart_of_template(path, charts) is None and not excluded(path))


def bare_bytes(tree: Tree, path: str) -> bytes | None:
    """For sifting the paths of a walk: several times cheaper than the tree's careful read. None for a link."""
    with contextlib.suppress(OSError):
        descriptor = os.open(f"{tree.root}/{path}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            return os.read(descriptor, min(os.fstat(descriptor).st_size, limits.FILE_BYTES))
        finally:
            os.close(descriptor)
    return None


def _holds_application(tree: Tree, path: str) -> bool:
    file = tree.read_if_possible(path) if _may_be_argos(tree, path) else None
    return file is not None and mentions_application(file)


def _may_be_argos(tree: Tree, path: str) -> bool:
    known = _glanced.setdefault(tree, {})
    if path not in known:
        data = bare_bytes(tree, path)
        # UTF-16 has zero bytes.
        known[path] = data is None or b"argoproj.io/" in data or b"\0" in data
    return known[path]


def _chart_folders(tree: Tree) -> set[str]:
    return {posixpath.dirname(path) for path in tree.files if f"/{path}".endswith("/Chart.yaml")}


def _chart_of_template(path: str, charts: set[str]) -> str | None:
    above, found, _ = f"/{path}".rpartition("/templates/")
    while found and above[1:] not in charts:
        above, found, _ = f"{above}/".rpartition("/templates/")
    return above[1:] if found else None


def _utf8(file: SourceFile) -> bytes:
    return file.data if file.encoding == "utf-8" else file.text.encode()
