"""A source that the repo-server cannot open or prepare."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from preflight.analysis.diagnosis import Diagnosis, diagnose, failed
from preflight.analysis.failures import Fault, failing_sources
from preflight.analysis.helm_source import source_location
from preflight.argocd.repo_server.source_types import joined
from preflight.model.findings import Finding
from preflight.model.words import closest
from preflight.snapshot.applications import RenderedApplication, RenderedSource

_DIAGNOSES = {
    "out-of-bounds symlinks": Diagnosis(
        "This link is absolute or leaves the repository, which fails every Application of the repository",
        "delete the link, or point it at a file of the repository by a relative path",
    ),
    "app path is absolute": Diagnosis(
        "The path starts with a slash", "write it from the top of the repository, with none"
    ),
    "app path outside root": Diagnosis("The path leaves the repository", "write it from the top of the repository"),
    "app path is not a directory": Diagnosis(
        "The path names a file, and must name a folder", "name the folder, and the file in directory.include"
    ),
    "multiple application sources defined": Diagnosis(
        "This source has options for two tools", "keep one of the helm, kustomize, directory and plugin blocks"
    ),
    "error reading helm chart": Diagnosis(
        "The helm block makes this a Helm source, and the folder has no Chart.yaml",
        "point path at the chart, or remove the helm block",
    ),
    "exceeded max combined": Diagnosis(
        "The files of this directory source pass Argo CD's limit of 10 MB",
        "exclude the large ones, or split the source",
    ),
    "parsing source parameters": Diagnosis("Argo CD cannot apply this override file"),
    "lock file .* out of sync": Diagnosis(
        "The chart's lock file does not match its dependencies", "run  helm dependency update  and commit the lock file"
    ),
    "cannot reference (a different|multiple) revision": Diagnosis(
        "Sources that share a repository through $ref must use one revision of it", "give them the same targetRevision"
    ),
    "not supported for 'ref'": Diagnosis("A chart cannot be the target of a $ref", "put ref on a git source"),
    "version '.*' is not supported": Diagnosis("helm.version names Helm's major version", "remove it, or write v3"),
    "could not parse kubernetes version": Diagnosis("This is no Kubernetes version", "write it like 1.30.0"),
    r"valid version for|dependency .* invalid|directory .* not found|no repository definition": Diagnosis(
        "Helm cannot get this dependency of the chart", "correct its repository or version"
    ),
}


def check(rendered: RenderedApplication) -> Iterator[Finding]:
    for source, failure in failing_sources(rendered, Fault.SOURCE):
        if "app path does not exist" in failure.error:
            diagnosis = _missing_path(source)
        elif failure.node and failure.node is source.spec.get("targetRevision"):
            diagnosis = diagnose(failure, _DIAGNOSES) or Diagnosis("Argo CD cannot find this revision")
        else:
            diagnosis = diagnose(failure, _DIAGNOSES) or Diagnosis("Argo CD cannot read this source")
        if failure.location.path != source_location(source).path:
            diagnosis = diagnosis._replace(related=(source_location(source, "the source that fails"),))
        yield failed(rendered, failure, diagnosis)


def _missing_path(source: RenderedSource) -> Diagnosis:
    path, tree = joined("", source.spec.string_at("path")), source.tree
    message = f"The repository has no folder {path}"
    if not tree:
        return Diagnosis(message)
    if tree.is_hidden(path):
        return Diagnosis(f"git ignores {path}, so Argo CD will not find it", "commit the folder")
    folders = sorted({file[:at] for file in tree.files for at, character in enumerate(file) if character == "/"})
    parent, name = posixpath.split(path.lower())
    moved = [folder for folder in folders if f"/{folder.lower()}".endswith(f"/{name}")]
    siblings = {posixpath.basename(f): f for f in folders if posixpath.dirname(f.lower()) == parent}
    similar = siblings.get(closest(name, siblings, 0.8) or "") or closest(path, moved, 0.75)
    return Diagnosis(
        message, f"write {similar}, if that is meant" if similar else "correct the path, or add the folder"
    )
