"""Tells from its spec that a Helm Application has nothing to do with a change, so that nothing is fetched for it.

It says so only of the plain cases. Every other Application is planned, which finds its inputs exactly.
"""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Collection

from preflight.argocd.application import Application
from preflight.argocd.controller.cluster_secrets import CLUSTER_SECRET_LABEL
from preflight.argocd.repo_server.source_types import KUSTOMIZATION_NAMES, is_outside, joined
from preflight.discover.search import bare_bytes
from preflight.documents.nodes import Node
from preflight.fetch import urls
from preflight.helm.chart import Chart
from preflight.model.errors import PreflightError
from preflight.model.files import SourceFile
from preflight.render.repositories import Repositories
from preflight.system.once import Once

_LITERAL_PATH = re.compile(r"(\$[\w-]+(?=/))?([\w./@+-]+)")
# How values tell a published chart to make Applications or cluster Secrets.
_LEADING_WORDS = (b"repourl", b"repo_url", b"argoproj.io", b"argocd_app_source", b"clustercredentials")
_DESCRIPTIONS = ("Chart.yaml", "requirements.yaml", "Chart.lock", "requirements.lock")


class _MayMatter(Exception):
    pass


def may_lead_on(file: SourceFile) -> bool:
    """Whether a file could make an Application or a cluster Secret. What is in an archive is not known."""
    return _names_argo_object(file.data) or file.path.endswith(".tgz") or file.encoding != "utf-8"


def _names_argo_object(data: bytes) -> bool:
    return b"argoproj.io/v1alpha1" in data or CLUSTER_SECRET_LABEL.encode() in data


class Reach:
    """`touched` holds the changed paths and the folders above them."""

    def __init__(self, repositories: Repositories, touched: Collection[str]) -> None:
        self._repositories, self._tree, self._touched = repositories, repositories.tree, touched
        self._once = Once()

    def is_apart(self, application: Application) -> bool:
        """Whether it reads nothing that changed, and makes no Application that might."""
        if application.missing_parameters or self._repositories.out_of_bounds_link(self._tree):
            return False
        refs = {f"${source.string_at('ref')}" for source in application.sources if self._is_local(source)}
        try:
            for source in application.sources:
                self._clear_source(source, refs)
        except (_MayMatter, PreflightError):
            return False
        return True

    def _is_local(self, source: Node) -> bool:
        url, revision = source.string_at("repoURL"), source.string_at("targetRevision")
        return not source.string_at("chart") and self._repositories.is_checked_tree(url, revision)

    def _clear_source(self, source: Node, refs: Collection[str]) -> None:
        path, folder, values = source.string_at("path"), None, list[SourceFile]()
        is_fetched = bool(source.string_at("chart")) or source.string_at("repoURL").startswith("oci://")
        if not is_fetched:
            if not self._is_local(source) or any(map(source.get, ("directory", "kustomize", "plugin"))):
                raise _MayMatter
            if not path and source.string_at("ref"):
                return
            folder = joined("", path)
            is_fetched, values = self._clear_chart(folder)
        parameters = [item.string_at("path") for item in source.items_at("helm", "fileParameters")]
        for entry in (*(item.string_at() for item in source.items_at("helm", "valueFiles")), *parameters):
            values += self._value_file(entry, folder, refs)
        helm = source.get("helm")
        values.append(SourceFile("", repr(helm.plain() if helm else "").encode()))
        if any(may_lead_on(file) or (is_fetched and self._tells_to_lead_on(file.data)) for file in values):
            raise _MayMatter

    def _tells_to_lead_on(self, values: bytes) -> bool:
        lowered = values.lower()
        names = (
            "/".join(urls.normalise(url).split("/")[1:][-2:]).lower().encode() for url in self._repositories.own_urls
        )
        return any(word in lowered for word in (*_LEADING_WORDS, *names))

    def _value_file(self, entry: str, folder: str | None, refs: Collection[str]) -> list[SourceFile]:
        match = _LITERAL_PATH.fullmatch(entry)
        if not match or (match[1] and match[1] not in refs):
            raise _MayMatter
        if folder is None and not match[1]:
            return []
        path = self._untouched(joined("" if match[2].startswith("/") else folder or "", match[2].lstrip("/")))
        return [self._tree.read(path)] if self._tree.is_file(path) else []

    def _clear_chart(self, folder: str) -> tuple[bool, list[SourceFile]]:
        """Whether some dependency may have to be fetched, and the defaults that it would get."""
        folders, is_fetched, values = [folder], False, list[SourceFile]()
        for one in folders:
            chart = self._chart(one)
            values += filter(None, [chart.files.get("values.yaml")])
            for name, file in chart.files.items():
                for written in re.findall(r"file://([^\s\"',}]*)", file.text) if name in _DESCRIPTIONS else ():
                    folders += {joined(one, written)}.difference(folders)
            is_fetched |= any(not item.string_at("repository").startswith("file://") for item in chart.declarations)
        return is_fetched, values

    def _chart(self, folder: str) -> Chart:
        if chart := self._once(folder, lambda: self._plain_chart(self._untouched(folder))):
            return chart
        raise _MayMatter

    def _plain_chart(self, folder: str) -> Chart | None:
        """Its top files, if it is a chart with no link, no override and nothing that leads on."""
        if not self._tree.is_file(joined(folder, "Chart.yaml")):
            return None
        kept = {}
        for path, entry in self._tree.walk(folder):
            if entry.is_symlink() or entry.name in KUSTOMIZATION_NAMES or entry.name.startswith(".argocd-source"):
                return None
            data = bare_bytes(self._tree, path)
            if data is None or _names_argo_object(data):
                return None
            file = SourceFile(path, data)
            if _archive_may_lead_on(file) if path.endswith(".tgz") else file.encoding != "utf-8":
                return None
            if posixpath.dirname(path) == folder and entry.name in (*_DESCRIPTIONS, "values.yaml"):
                kept[entry.name] = file
        return Chart(kept)

    def _untouched(self, path: str) -> str:
        if path in self._touched or is_outside(path) or self._tree.resolve(path) != self._tree.root / path:
            raise _MayMatter
        return path


def _archive_may_lead_on(archive: SourceFile) -> bool:
    from preflight.files.archives import members

    files = members(io.BytesIO(archive.data), archive.path)
    return any(path.endswith(".tgz") or _names_argo_object(data) for path, data in files)
