"""Reads the files that a Helm source names in `valueFiles` and `fileParameters`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failed, Failure
from preflight.argocd.releases import Feature
from preflight.argocd.repo_server.helm_command import Parameter
from preflight.argocd.repo_server.value_files import Resolver, Target, glob_folder
from preflight.argocd.repo_server.variables import substitute
from preflight.documents.nodes import Node
from preflight.documents.scalars import go_quoted
from preflight.model.errors import Unchecked
from preflight.model.files import SourceFile
from preflight.render.job import Job
from preflight.snapshot.applications import ValueFile


def list_value_files(job: Job) -> list[ValueFile]:
    resolver, spec = _resolver(job), job.source.spec
    entries = [entry for entry in spec.items_at("helm", "valueFiles") if _is_known(job, entry)]
    for target in map(resolver.target, entries):
        if target.tree:
            job.depends_on(target.tree, glob_folder(target.path))
    listed = resolver.value_files(entries, spec.is_true("helm", "ignoreMissingValueFiles"))
    return [ValueFile(entry, target.tree, target.path, _read(job, target), passed) for entry, target, passed in listed]


def passed_files(job: Job, listed: Iterable[ValueFile]) -> list[SourceFile]:
    files = [one.file or _fetch_or_fail(job, Target(one.tree, one.path), one.entry) for one in listed if one.passed]
    job.require_known(
        [substitute(e.string_at(), job.variables) for e in job.source.spec.items_at("helm", "valueFiles")]
    )
    return files


def file_parameters(job: Job) -> list[tuple[Parameter, SourceFile]]:
    takes_refs, found = job.environment.release.has(Feature.FILE_PARAMETERS_TAKE_REFS), {}
    for node in job.source.spec.items_at("helm", "fileParameters"):
        name, path = node.string_at("name"), field(node, "path")
        job.require_known(name, substitute(path.string_at(), job.variables))
        if "=" in name:
            raise Unchecked(f"the file parameter {go_quoted(name)} would make Helm read a file of this machine")
        target = _resolver(job).target(path, takes_refs=takes_refs)
        # The path passes through --set-file, which drops the backslash of an escape.
        target = target._replace(path=re.sub(r"\\(.)", r"\1", target.path))
        file = _read(job, target) or _fetch_or_fail(job, target, path)
        found[name] = Parameter(node, "--set-file", name, target.path), file
    return list(found.values())


def _resolver(job: Job) -> Resolver:
    return Resolver(job.tree, job.source.folder, job.refs, job.variables, job.environment.release)


def _is_known(job: Job, entry: Node) -> bool:
    return UNKNOWN not in substitute(entry.string_at(), job.variables)


def _read(job: Job, target: Target) -> SourceFile | None:
    if target.tree is None:
        return None
    job.depends_on(target.tree, target.path)
    if not target.tree.is_file(target.path):
        return None
    return job.read(target.tree, target.path)


def missing_files(listed: Iterable[ValueFile]) -> list[Failure]:
    """Helm stops at the first."""
    missing = (one for one in listed if one.passed and one.tree and not one.file)
    return [_unreadable(Target(one.tree, one.path), one.entry).failure for one in missing]


def _fetch_or_fail(job: Job, target: Target, entry: Node) -> SourceFile:
    if target.tree:
        raise _unreadable(target, entry)
    return job.download(target.path, entry, Cause.VALUE_FILE_MISSING)


def _unreadable(target: Target, entry: Node) -> Failed:
    if target.tree and target.tree.is_folder(target.path):
        return Failed(Cause.VALUE_FILE_IS_FOLDER, f"Error: read {target.path}: is a directory", entry)
    return Failed(Cause.VALUE_FILE_MISSING, f"Error: open {target.path}: no such file or directory", entry)
