"""Renders a directory source."""

from __future__ import annotations

import posixpath

from preflight.argocd.controller.spec import field
from preflight.argocd.globs.gobwas.matchers import GlobCrash
from preflight.argocd.releases import Feature
from preflight.argocd.repo_server.directory import manifest_paths
from preflight.argocd.repo_server.manifests import SKIP_MARKER, decode_file
from preflight.argocd.repo_server.source_types import joined
from preflight.argocd.repo_server.verdicts import COMBINED_BYTES, TOO_LARGE
from preflight.documents.nodes import Mapping
from preflight.model.files import SourceFile
from preflight.render.directory.jsonnet import evaluate_file
from preflight.render.job import Failed, Job, Plan
from preflight.snapshot.applications import DirectoryFile, Stage


def plan_directory(job: Job) -> Plan:
    options = job.source.spec.get("directory")
    job.require_known(options and options.plain())
    files: dict[str, SourceFile] = {}
    size = 0
    try:
        paths = manifest_paths(job.tree, job.source.folder, options)
    except GlobCrash as crash:
        error = f"this pattern crashes the repo-server: {crash}"
        raise Failed(Stage.SOURCE, error, field(job.source.written, "directory")) from None
    for path in paths:
        files[path] = file = job.read(job.tree, joined(job.source.folder, path))
        size += 0 if path.endswith(".jsonnet") or _is_skipped(job, file) else len(file.data)
        if size > COMBINED_BYTES:
            raise Failed(Stage.SOURCE, TOO_LARGE, field(job.source.written, "path"))
    has_jsonnet = any(path.endswith(".jsonnet") for path in files)
    return Plan(None if has_jsonnet else files.values(), lambda: _objects(job, files))


def _objects(job: Job, files: dict[str, SourceFile]) -> list[Mapping]:
    """Every file is decoded, though Argo CD stops at the first that fails, so that one run shows them all."""
    decodings = {
        path: decode_file(file, posixpath.basename(path), job.settings.release)
        for path, file in files.items()
        if not path.endswith(".jsonnet")
    }
    job.source.directory_files = [DirectoryFile(path, files[path], found) for path, found in decodings.items()]
    objects = []
    for path, file in files.items():
        if (decoding := decodings.get(path)) is None:
            objects += [] if _is_skipped(job, file) else evaluate_file(job, joined(job.source.folder, path), file)
        elif decoding.error:
            raise Failed(Stage.FILE, decoding.error, decoding.cause.location if decoding.cause else file.at(1))
        else:
            objects += decoding.objects
    return objects


def _is_skipped(job: Job, file: SourceFile) -> bool:
    return job.settings.release.has(Feature.SKIP_MARKER) and SKIP_MARKER in file.text
