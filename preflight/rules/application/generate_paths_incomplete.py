"""A file that an Application is rendered from, and that its manifest-generate-paths leaves out."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from preflight.analysis.helm_source import key_location
from preflight.analysis.kustomize.source import kustomize_sources
from preflight.analysis.subject import Subject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.refresh_paths import GENERATE_PATHS, is_watched, refresh_paths
from preflight.argocd.releases import Feature
from preflight.helm.chart import load_chart
from preflight.model.files import SourceFile
from preflight.model.findings import Finding, Severity

_OF_A_CHART = ("Chart.yaml", "values.yaml")


def check(subject: Subject) -> Iterator[Finding]:
    application, release = subject.application, subject.environment.release
    paths = refresh_paths(application, release) if release.has(Feature.POLLING_HEEDS_REFRESH_PATHS) else []
    if not paths or application.is_hydrated or subject.failure or any(UNKNOWN in path for path in paths):
        return
    read = {path: file for file in _files(subject) if (path := subject.tree.path_of(file))}
    missed = [path for path in read if not is_watched(path, paths, release)]
    if missed:
        yield Finding(
            Severity.WARNING,
            key_location(application.node, ("metadata", "annotations", GENERATE_PATHS)),
            "These paths leave out files that the Application is rendered from. "
            "After a commit that changes only those, it says Synced and deploys nothing",
            related=(read[missed[0]].at(1, "this file is left out"),),
            fix=_fix(subject, missed),
            subject=GENERATE_PATHS,
        )


def _fix(subject: Subject, missed: list[str]) -> str:
    """It names the source's own folder by a dot, so that it also fits the template of an ApplicationSet."""
    items = subject.application.node.string_at("metadata", "annotations", GENERATE_PATHS).split(";")
    from_the_top = [f"/{item}" for item in items if item]
    if all(is_watched(path, from_the_top, subject.environment.release) for path in missed):
        return "start each path with a slash, since it otherwise counts from the source's folder"
    own = tuple(f"{source.folder}/" for source in subject.sources if source.is_local)
    folders = {"." if path.startswith(own) else f"/{posixpath.dirname(path) or path}" for path in missed}
    tops = sorted(one for one in folders if not any(one.startswith(f"{other}/") for other in folders))
    return f"add  {''.join(f';{one}' for one in tops)}  to the annotation, with no spaces"


def _files(subject: Subject) -> Iterator[SourceFile]:
    for source in subject.sources:
        yield from (one.file for one in source.directory_files if source.is_local)
        if source.helm:
            yield from (
                one.file for one in source.helm.value_files if one.passed and one.file and one.tree is subject.tree
            )
            for chart in load_chart(source.helm.chart).family() if source.is_local else ():
                if not chart.packaged:
                    yield from (chart.files[name] for name in _OF_A_CHART if name in chart.files)
                    yield from chart.templates.values()
    for kustomization in (one for kustomize in kustomize_sources(subject) for one in kustomize.own):
        yield kustomization.node.file
        yield from (listed.file for listed in kustomization.files)
