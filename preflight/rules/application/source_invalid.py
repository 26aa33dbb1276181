"""A source that the repo-server cannot open or prepare."""

from __future__ import annotations

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from preflight.analysis.diagnosis import Diagnosis, diagnose, failed
from preflight.analysis.helm_source import source_location
from preflight.analysis.helmignore import ignore_cause
from preflight.analysis.subject import Subject
from preflight.analysis.trials import proved
from preflight.argocd.controller.spec import field
from preflight.argocd.failures import Cause, Failure, Stage
from preflight.argocd.repo_server.source_types import is_outside
from preflight.fetch.versions import parse_version
from preflight.files.paths import folders_above, joined
from preflight.files.tree import Tree
from preflight.model.files import Edit
from preflight.model.findings import Finding
from preflight.model.words import closest
from preflight.snapshot.applications import RenderedSource

# Comparing each missing path with every folder would take quadratic time.
_MOST_COMPARED = 300


def check(rendered: Subject) -> Iterator[Finding]:
    for source, failure in rendered.failing_at(Stage.SOURCE):
        diagnosis = _diagnose(rendered, source, failure)
        if failure.location.path != source_location(source).path:
            diagnosis = diagnosis._replace(related=(source_location(source, "the source that fails"),))
        yield failed(rendered, failure, diagnosis)


def _diagnose(rendered: Subject, source: RenderedSource, failure: Failure) -> Diagnosis:
    match failure.cause:
        case Cause.PATH_MISSING:
            return _missing_path(source)
        case Cause.DEPENDENCY_IGNORED:
            return ignore_cause(rendered, failure)
        case Cause.CHART_IN_GIT:
            return _chart_in_git(rendered, source, diagnose(failure))
    return diagnose(failure)


def _chart_in_git(rendered: Subject, source: RenderedSource, general: Diagnosis) -> Diagnosis:
    name, tree, key = source.spec.string_at("chart"), rendered.tree, source.written.key_at("chart")
    revision = source.spec.string_at("targetRevision")
    branch = "" if parse_version(revision) is None else "; targetRevision must then be a branch or a tag, as in HEAD"
    if source.spec.string_at("path"):
        return general._replace(fix=f"remove  chart  since path names the folder{branch}")
    named = [joined("", name), *_folders(tree)[0].get(name.lower(), [])[:_MOST_COMPARED]]
    folders = {one for one in named if not is_outside(one) and tree.is_file(joined(one, "Chart.yaml"))}
    if len(folders) != 1 or not key:
        return general
    folder, value = folders.pop() or ".", field(source.written, "chart")
    edits = [Edit(key.file, key.start, key.end, key.file.text[key.start : key.end].replace("chart", "path"))]
    edits += [Edit(value.file, value.start, value.end, json.dumps(folder))] * (folder != name)
    return general._replace(fix=f"write  path: {folder}  in place of chart{branch}", edits=proved(rendered, edits))


def _missing_path(source: RenderedSource) -> Diagnosis:
    path, tree = joined("", source.spec.string_at("path")), source.tree
    message = f"The repository has no folder {path}"
    if not tree:
        return Diagnosis(message)
    if tree.is_hidden(path):
        return Diagnosis(f"git ignores {path}, so Argo CD will not find it", "commit the folder")
    parent, name = posixpath.split(path.lower())
    by_name, by_parent = _folders(tree)
    siblings = by_parent.get(parent, {})
    near = closest(name, siblings, 0.8, same_words=True) if len(siblings) <= _MOST_COMPARED else None
    similar = siblings.get(near or "") or _namesake(path, by_name.get(name, [])[:_MOST_COMPARED])
    return Diagnosis(
        message, f"write {similar}, if that is meant" if similar else "correct the path, or add the folder"
    )


def _namesake(path: str, folders: list[str]) -> str | None:
    """One that has moved, or has a slip in a folder above it. `apps/db/prod` is not meant by `apps/web/prod`."""
    steps = path.split("/")

    def is_akin(others: list[str]) -> bool:
        if len(others) == len(steps):
            return all(closest(a, [b], 0.75, same_words=True) for a, b in zip(steps, others, strict=True))
        # Where many folders have this name, those above it say which one is meant.
        return set(steps) <= set(others) or (len(folders) == 1 and set(others) <= set(steps))

    return closest(path, [folder for folder in folders if is_akin(folder.split("/"))], 0.75)


@lru_cache(maxsize=4)
def _folders(tree: Tree) -> tuple[dict[str, list[str]], dict[str, dict[str, str]]]:
    """The folders by their name, and by their parent, both in lower case."""
    by_name, by_parent = defaultdict[str, list[str]](list), defaultdict[str, dict[str, str]](dict)
    for folder in sorted({folder for file in tree.files for folder in folders_above(file)} - {""}):
        parent, name = posixpath.split(folder)
        by_name[name.lower()].append(folder)
        by_parent[parent.lower()][name] = folder
    return by_name, by_parent
