"""What a plain Helm Application reads, told without loading its chart or fetching anything.

It answers only where the answer is certain and the Application makes no others. The rest are planned.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection

from preflight.argocd.application import Application
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES, is_outside
from preflight.discover.search import Sign, leads_on, signs
from preflight.documents.nodes import Node
from preflight.fetch import urls
from preflight.files.paths import joined
from preflight.files.tree import Kind
from preflight.model.errors import PreflightError
from preflight.render.helm.dependencies import dependency_folders, fetches_dependencies
from preflight.render.repositories import Repositories
from preflight.render.walk.selection import Reads

_LITERAL_PATH = re.compile(r"(\$[\w-]+(?=/))?([\w./@+-]+)")
# How values tell a published chart to make Applications or cluster Secrets.
_LEADING_WORDS = (b"repourl", b"repo_url", b"argoproj.io", b"argocd_app_source", b"clustercredentials")


class _NotPlain(Exception):
    pass


class Footprints:
    def __init__(self, repositories: Repositories) -> None:
        self._repositories, self._tree = repositories, repositories.tree
        self._plain_charts: dict[str, bool] = {}

    def of(self, application: Application) -> Reads | None:
        if application.why_not_rendered or self._repositories.out_of_bounds_link(self._tree):
            return None
        refs = {f"${source.string_at('ref')}" for source in application.sources if self._repositories.is_local(source)}
        try:
            parts = [self._of_source(source, refs) for source in application.sources]
        except (_NotPlain, PreflightError):
            return None
        return Reads([path for part in parts for path in part.paths], any(part.has_listing for part in parts))

    def _of_source(self, source: Node, refs: Collection[str]) -> Reads:
        tree, path, folders = self._tree, source.string_at("path"), list[str]()
        is_fetched = bool(source.string_at("chart")) or source.string_at("repoURL").startswith("oci://")
        if not is_fetched:
            if not self._repositories.is_local(source) or any(map(source.get, ("directory", "kustomize", "plugin"))):
                raise _NotPlain
            if not path and source.string_at("ref"):
                return Reads(())
            folders = [joined("", path), *dependency_folders(tree, joined("", path))]
            if not all(map(self._is_plain_chart, folders)):
                raise _NotPlain
            is_fetched = fetches_dependencies(tree, folders[0])
        entries = [item.string_at() for item in source.items_at("helm", "valueFiles")]
        entries += [item.string_at("path") for item in source.items_at("helm", "fileParameters")]
        named = [found for entry in entries if (found := _local_path(entry, folders, refs)) is not None]
        defaults = [joined(folder, "values.yaml") for folder in folders]
        files = [path for path in (*named, *defaults) if tree.is_file(path)]
        inline = repr(helm.plain()).encode() if (helm := source.get("helm")) else b""
        if signs(inline) & Sign.LEADS_ON or any(leads_on(tree, path) for path in files):
            raise _NotPlain
        if is_fetched and (
            self._asks_for_more(inline) or any(tree.glance(path, self._asks_for_more) for path in files)
        ):
            raise _NotPlain
        is_odd = len(named) < len(entries) or any(path in defaults or path not in files for path in named)
        return Reads([*folders, *named], is_odd)

    def _asks_for_more(self, values: bytes) -> bool:
        names = ("/".join(urls.normalise(url).split("/")[1:][-2:]) for url in self._repositories.own_urls)
        lowered = values.lower()
        return any(word in lowered for word in (*_LEADING_WORDS, *(name.lower().encode() for name in names)))

    def _is_plain_chart(self, folder: str) -> bool:
        if folder not in self._plain_charts:
            tree = self._tree
            is_chart = not is_outside(folder) and tree.is_file(joined(folder, "Chart.yaml"))
            self._plain_charts[folder] = is_chart and not any(map(self._is_unusual, tree.walk(folder)))
        return self._plain_charts[folder]

    def _is_unusual(self, path: str) -> bool:
        name = posixpath.basename(path)
        if name in KUSTOMIZATION_NAMES or name.startswith(".argocd-source") or self._tree.kind(path) is not Kind.FILE:
            return True
        return leads_on(self._tree, path)


def _local_path(entry: str, folders: list[str], refs: Collection[str]) -> str | None:
    """None for a file of a published chart."""
    match = _LITERAL_PATH.fullmatch(entry)
    if not match or (match[1] and match[1] not in refs):
        raise _NotPlain
    if not folders and not match[1]:
        return None
    return joined("" if match[2].startswith("/") else folders[0], match[2].lstrip("/"))
