"""`manifest-generate-paths`: the paths outside which a commit does not make Argo CD render an Application again."""

from __future__ import annotations

import posixpath

from preflight.argocd.application import Application
from preflight.argocd.globs.dialects import path_match
from preflight.argocd.releases import Feature, Release

GENERATE_PATHS = "argocd.argoproj.io/manifest-generate-paths"


def refresh_paths(application: Application, release: Release) -> list[str]:
    """Of all its sources, each with a leading slash. None at all means that every commit counts."""
    items = application.node.string_at("metadata", "annotations", GENERATE_PATHS).split(";")
    items = [item.strip() for item in items] if release.has(Feature.REFRESH_PATHS_ARE_TRIMMED) else items
    folders = [source.string_at("path").lstrip("/") for source in application.sources]
    return [posixpath.normpath(posixpath.join("/", folder, item)) for folder in folders for item in items if item]


def is_watched(path: str, paths: list[str], release: Release) -> bool:
    has_globs = release.has(Feature.REFRESH_PATHS_HAVE_GLOBS)
    return any(
        f"/{path}/".startswith(f"{one.rstrip('/')}/") or (has_globs and path_match(one, f"/{path}")) for one in paths
    )
