"""What each file may hold, by its bytes alone. Light, since every check of a folder asks."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Callable, Iterator
from enum import IntFlag, auto
from weakref import WeakKeyDictionary

from preflight.argocd.controller.cluster_secrets import CLUSTER_SECRET_LABEL
from preflight.discover import workflow_signs
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile

Excluded = Callable[[str], bool]
_APPLICATION_KIND = re.compile(rb"""kind["']?\s*:\s*["']?(?i:Application(?:Set)?)(?![\w-])""")
_HOLDING_KEY = re.compile(
    rb"(?m)^(?:\xef\xbb\xbf)? {0,8}(?:application(?:set)?s|(?:extra|additional)(?:Applications|Objects|Deploy"
    rb"|Manifests|Resources|Templates)):"
)
_COMPUTED_KIND = re.compile(rb"""(?m)^ *kind: *["']?\{\{""")
_BUILD_OPTIONS = re.compile(rb"""(?m)^ *["']?kustomize(?:\.b|B)uildOptions["']?:\s*(?:[|>]-?\s+)?["']?(--[-\w=./ ]+)""")
_MANIFEST_ENDINGS = (".yaml", ".yml", ".json")
_sorted: WeakKeyDictionary[Tree, tuple[list[str], dict[str, str]]] = WeakKeyDictionary()
_signed: WeakKeyDictionary[Tree, dict[bool, list[str]]] = WeakKeyDictionary()


class Sign(IntFlag):
    ARGO = auto()  # anything of argoproj.io
    APPLICATION = auto()  # or an ApplicationSet
    CLUSTER_SECRET = auto()
    LEADS_ON = auto()  # rendering it may give one of those
    IN_VALUES = auto()  # Helm values that hold an Application


_NONE = Sign(0)


def signs(data: bytes) -> Sign:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    found = Sign.IN_VALUES if b"repoURL" in data and _HOLDING_KEY.search(data) else _NONE
    if b"argoproj.io/" not in data:
        return found
    found |= Sign.ARGO
    if _APPLICATION_KIND.search(data):
        found |= Sign.APPLICATION | Sign.LEADS_ON
    if CLUSTER_SECRET_LABEL.encode() in data:
        found |= Sign.CLUSTER_SECRET | Sign.LEADS_ON
    return found | Sign.LEADS_ON if b"argoproj.io/v" in data and _COMPUTED_KIND.search(data) else found


def files_with(tree: Tree, sign: Sign, excluded: Excluded = lambda path: False) -> list[str]:
    """In the whole tree, outside charts' templates. A file that cannot be read may hold anything."""
    return [
        path for path in _with_signs(tree, are_templates=False) if _may_hold(tree, path, sign) and not excluded(path)
    ]


def application_files(tree: Tree, excluded: Excluded = lambda path: False) -> list[str]:
    return files_with(tree, Sign.APPLICATION, excluded)


def mentions_application(file: SourceFile) -> bool:
    return Sign.APPLICATION in signs(file.data)


def leads_on(tree: Tree, path: str) -> bool:
    """Whether a file of a source could make an Application or a cluster Secret."""
    if path.endswith(".tgz"):
        return tree.glance(path, _archive_leads_on) is not False
    return not path.endswith(".md") and _may_hold(tree, path, Sign.LEADS_ON)


def file_leads_on(file: SourceFile) -> bool:
    if file.path.endswith(".tgz"):
        return _archive_leads_on(file.data)
    return not file.path.endswith(".md") and Sign.LEADS_ON in signs(file.data)


def stated_build_options(tree: Tree) -> tuple[str, str] | None:
    """`kustomize.buildOptions` and its file, from argocd-cm, the values of its chart or the operator's resource."""
    found = ((tree.glance(path, _build_options), path) for path in _sort(tree)[0])
    return next(((options, path) for options, path in found if options), None)


def likely_root_charts(tree: Tree, excluded: Excluded = lambda path: False) -> list[str]:
    """The folders of the charts in the tree's scope whose templates make Applications."""
    prefix = f"{tree.scope}/" if tree.scope else ""
    return [chart for chart in application_charts(tree, excluded) if f"{chart}/".startswith(prefix)]


def application_charts(tree: Tree, excluded: Excluded = lambda path: False) -> list[str]:
    """In the whole tree."""
    paths = (path for path in _with_signs(tree, are_templates=True) if _may_hold(tree, path, Sign.APPLICATION))
    return list(dict.fromkeys(_sort(tree)[1][path] for path in paths if not excluded(path)))


def files_where(tree: Tree, judge: Callable[[bytes], bool], excluded: Excluded) -> list[str]:
    """In the whole tree, outside charts' templates."""
    return [path for path in _sort(tree)[0] if tree.glance(path, judge) and not excluded(path)]


def manifests(tree: Tree, folder: str, excluded: Excluded) -> Iterator[tuple[str, SourceFile]]:
    for path in _below(_sort(tree)[0], folder):
        if not excluded(path) and (file := tree.read_if_possible(path)):
            yield path, file


def workflow_files(tree: Tree, excluded: Excluded) -> Iterator[SourceFile]:
    """The files in the tree's scope that may concern Argo Workflows."""
    plain, templates = _sort(tree)
    likely = _below(list(templates), tree.scope) if tree.scope else _with_signs(tree, are_templates=True)
    of_argo = [path for path in likely if _may_hold(tree, path, Sign.ARGO)]
    for path in (*_below(plain, tree.scope), *sorted(path for path in of_argo if not path.endswith(".tpl"))):
        if (
            tree.glance(path, workflow_signs.is_relevant)
            and not excluded(path)
            and (file := tree.read_if_possible(path))
        ):
            yield file


def paths_below(tree: Tree, folder: str) -> list[str]:
    return _below(tree.files, folder)


def _below(paths: list[str], folder: str) -> list[str]:
    return [path for path in paths if path.startswith(f"{folder}/")] if folder else paths


def _with_signs(tree: Tree, *, are_templates: bool) -> list[str]:
    """Few files have any, and a run asks for one sign after another."""
    known = _signed.setdefault(tree, {})
    if are_templates not in known:
        known[are_templates] = [path for path in _sort(tree)[are_templates] if tree.glance(path, signs) is not _NONE]
    return known[are_templates]


def _may_hold(tree: Tree, path: str, sign: Sign) -> bool:
    found = tree.glance(path, signs)
    return tree.is_file(path) if found is None else found is not _NONE and bool(sign & found)


def _build_options(data: bytes) -> str:
    match = _BUILD_OPTIONS.search(data) if b"uildOptions" in data else None
    return match[1].decode() if match else ""


def _archive_leads_on(data: bytes) -> bool:
    from preflight.files.archives import members

    try:
        files = (SourceFile(path, content) for path, content in members(io.BytesIO(data), ""))
        return any(file.path.endswith(".tgz") or file_leads_on(file) for file in files)
    except PreflightError:
        return True


def _sort(tree: Tree) -> tuple[list[str], dict[str, str]]:
    """The YAML and JSON files that are no templates, and the templates, each with its chart."""
    if tree not in _sorted:
        charts = {path.removesuffix("Chart.yaml") for path in tree.files if f"/{path}".endswith("/Chart.yaml")}
        plain, templates = [], {}
        for path in tree.files:
            if path.endswith((*_MANIFEST_ENDINGS, ".tpl")):
                if (chart := _chart_of_template(path, charts)) is not None:
                    templates[path] = chart
                elif path.endswith(_MANIFEST_ENDINGS):
                    plain.append(path)
        _sorted[tree] = plain, templates
    return _sorted[tree]


def _chart_of_template(path: str, charts: set[str]) -> str | None:
    above, found, _ = f"/{path}".rpartition("/templates/")
    while found and f"{above}/"[1:] not in charts:
        above, found, _ = f"{above}/".rpartition("/templates/")
    return above[1:] if found else None
