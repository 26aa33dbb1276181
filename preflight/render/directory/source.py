"""Renders a directory source."""

from __future__ import annotations

import posixpath

from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed
from preflight.argocd.globs.gobwas.matchers import GlobCrash
from preflight.argocd.releases import Feature
from preflight.argocd.repo_server.directory import manifest_paths
from preflight.argocd.repo_server.manifests import SKIP_MARKER, decode_file, is_manifest_name
from preflight.argocd.repo_server.verdicts import COMBINED_BYTES, TOO_LARGE
from preflight.documents.nodes import Mapping
from preflight.files.paths import joined
from preflight.model.files import SourceFile
from preflight.render.directory.jsonnet import evaluate_file
from preflight.render.job import Job, Plan
from preflight.snapshot.resources import DirectoryFile
from preflight.system import cache


def plan_directory(job: Job) -> Plan:
    options = job.source.spec.get("directory")
    job.require_known(options and options.plain())
    files: dict[str, SourceFile] = {}
    size = 0
    try:
        paths = manifest_paths(job.tree, job.source.folder, options)
    except GlobCrash as crash:
        error = f"this pattern crashes the repo-server: {crash}"
        raise Failed(Cause.GLOB_CRASH, error, field(job.source.written, "directory")) from None
    for path in paths:
        files[path] = file = job.read(job.tree, joined(job.source.folder, path))
        size += 0 if path.endswith(".jsonnet") or _is_skipped(job, file) else len(file.data)
        if size > COMBINED_BYTES:
            raise Failed(Cause.TOO_LARGE, TOO_LARGE, field(job.source.written, "path"))
    has_jsonnet = any(path.endswith(".jsonnet") for path in files)
    job.source.manifest_paths = tuple(path for path in files if not path.endswith(".jsonnet"))
    # A folder of templates is a mistake only if it is a chart's.
    if job.source.folder.endswith("templates"):
        job.depends_on(job.tree, joined(job.source.folder, "../Chart.yaml"))
    if has_jsonnet:
        return Plan(None, lambda: _objects(job, files))
    return Plan(files.values(), lambda: _objects(job, files), lambda: _made_from(job, files))


def _made_from(job: Job, files: dict[str, SourceFile]) -> list[str | bytes]:
    """Rules also look at the files in the folder that Argo CD passes over."""
    tree, folder = job.tree, job.source.folder
    others = (path for path in tree.walk(folder) if path.removeprefix(f"{folder}/") not in files)
    around = (f"{path} {is_manifest_name(path) and tree.glance(path, cache.key)}" for path in others)
    return [*(file.digest for file in files.values()), *around, str(tree.is_file(joined(folder, "../Chart.yaml")))]


def _objects(job: Job, files: dict[str, SourceFile]) -> list[Mapping]:
    """Every file is decoded, though Argo CD stops at the first that fails, so that one run shows them all."""
    decodings = {
        path: decode_file(file, posixpath.basename(path), job.environment.release)
        for path, file in files.items()
        if not path.endswith(".jsonnet")
    }
    job.source.directory_files = [DirectoryFile(path, files[path], found) for path, found in decodings.items()]
    objects = []
    for path, file in files.items():
        if (decoding := decodings.get(path)) is None:
            objects += [] if _is_skipped(job, file) else evaluate_file(job, joined(job.source.folder, path), file)
        elif decoding.error:
            raise Failed(Cause.MANIFEST, decoding.error, decoding.cause.location if decoding.cause else file.at(1))
        else:
            objects += decoding.objects
    return objects


def _is_skipped(job: Job, file: SourceFile) -> bool:
    return job.environment.release.has(Feature.SKIP_MARKER) and SKIP_MARKER in file.text
