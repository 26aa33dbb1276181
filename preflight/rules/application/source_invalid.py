"""A source that the repo-server cannot open or prepare."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from preflight.analysis.diagnosis import Diagnosis, diagnose, failed
from preflight.analysis.helm_source import source_location
from preflight.analysis.subject import Subject
from preflight.argocd.failures import Cause, Stage
from preflight.argocd.repo_server.source_types import joined
from preflight.files.paths import folders_above
from preflight.files.tree import Tree
from preflight.model.findings import Finding
from preflight.model.words import closest
from preflight.snapshot.applications import RenderedSource

# Comparing each missing path with every folder would take quadratic time.
_MOST_COMPARED = 300


def check(rendered: Subject) -> Iterator[Finding]:
    for source, failure in rendered.failing_at(Stage.SOURCE):
        diagnosis = _missing_path(source) if failure.cause is Cause.PATH_MISSING else diagnose(failure)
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
