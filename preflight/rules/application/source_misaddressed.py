"""A `repoURL` that does not fit the kind of source, seen from its spelling alone."""

from __future__ import annotations

import re
from collections.abc import Iterator

from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.spec import field
from preflight.fetch import urls
from preflight.model.findings import Finding, Severity

_REGISTRY = re.compile(
    r"ghcr\.io|quay\.io|(?:registry-1\.)?docker\.io|public\.ecr\.aws|registry\.k8s\.io|registry\.gitlab\.com"
    r"|(?:\w+\.)?gcr\.io|[\w-]+-docker\.pkg\.dev|\d+\.dkr\.ecr\.[\w-]+\.amazonaws\.com"
)
_PAGE = re.compile(r"(https://(?:github|gitlab)\.com/[^/]+/.+?)(?:/-)?/(?:tree|blob)/([^/]+)/?(.*)")
_AS_GIT = "Without chart, Argo CD takes repoURL for a git repository"


def check(rendered: Subject) -> Iterator[Finding]:
    # Where the server has answered, the verdict is known.
    for source in (one for one in rendered.sources if one.gap and not one.tree):
        url, chart, path = (source.spec.string_at(name) for name in ("repoURL", "chart", "path"))
        url = urls.redact(url).rstrip("/")
        if UNKNOWN not in url + chart + path and (problem := _with_chart(url, chart) if chart else _as_git(url, path)):
            at = field(source.written, "repoURL").location()
            yield Finding(Severity.WARNING, at, problem[0], fix=problem[1], subject=f"{url} {chart}")


def _with_chart(url: str, chart: str) -> tuple[str, str] | None:
    scheme, _, rest = url.rpartition("://")
    parent, _, last = rest.rpartition("/")
    if scheme == "oci" and last != chart.rpartition("/")[2]:
        message = f"With oci://, Argo CD ignores chart, and asks the registry for {rest} itself"
        return message, f"write  repoURL: {rest}  or  repoURL: {url}/{chart}"
    if scheme in ("http", "https") and _REGISTRY.fullmatch(rest.partition("/")[0]):
        message = f"With {scheme}://, Argo CD asks this registry for an index.yaml, which it does not have"
        return message, f"write  repoURL: {rest}"
    if scheme in ("http", "https") and last == "index.yaml":
        return "Argo CD adds /index.yaml to repoURL itself", f"write  repoURL: {scheme}://{parent}"
    return None


def _as_git(url: str, path: str) -> tuple[str, str] | None:
    if page := _PAGE.fullmatch(url):
        folder = page[3] or path or "."
        fix = f"write  repoURL: {page[1]}  with  targetRevision: {page[2]}  and  path: {folder}"
        return "This is the address of a web page, which git cannot fetch", fix
    scheme, _, rest = url.rpartition("://")
    host = rest.partition("/")[0]
    if not path or scheme == "oci":
        return None
    if _REGISTRY.fullmatch(host) or host.endswith(".github.io"):
        kind = "a chart repository" if host.endswith(".github.io") else "a registry"
        return f"{_AS_GIT}, and this is {kind}", "write  chart  with the chart's name in place of  path"
    return None
