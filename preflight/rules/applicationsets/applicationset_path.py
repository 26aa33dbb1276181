"""A path of a git generator that does not match what it seems to."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from preflight.argocd.applicationsets.observations import GitSearch
from preflight.argocd.applicationsets.repository import Repository
from preflight.argocd.globs.dialects import doublestar_match
from preflight.model.findings import Finding, Severity
from preflight.model.words import listed
from preflight.snapshot.expansions import Expansion

Remark = tuple[Severity, str, str | None]
_MOST_EXAMINED = 50  # A matrix can make thousands of patterns of one line.


def check(expansion: Expansion) -> Iterator[Finding]:
    ran_to_the_end = not expansion.failure and (expansion.applications or not expansion.gap)
    for searches in filter(None, expansion.observations.git_searches.values()):
        examined = list(searches.values())[:_MOST_EXAMINED]
        remarks = [(search, remark) for search in examined if (remark := _surprise(search, expansion))]
        if not remarks and ran_to_the_end and not any(search.matches for search in searches.values()):
            remarks = [(examined[0], _nothing(examined[0], expansion))]
        for search, (severity, message, fix) in remarks[:1]:
            path = search.item.get("path") or search.item
            subject = f"{expansion.name} {path.string_at()}"
            yield Finding(severity, path.location(), message, fix=fix, subject=subject)


def _surprise(search: GitSearch, expansion: Expansion) -> Remark | None:
    pattern, repository = search.item.string_at("path"), search.repository
    if not search.is_for_files:
        return _directory_surprise(pattern, search)
    if expansion.environment.new_git_file_globbing or not any(character in pattern for character in "*{"):
        return None
    expected = repository.files_by_doublestar(pattern.removeprefix(":(glob)"))
    if missed := sorted(set(expected) - set(search.matches)):
        reason = "git knows no braces" if "{" in pattern else "`**/` stands for at least one folder"
        return Severity.WARNING, f"{pattern} misses {listed(missed)}: {reason}", "list each pattern on its own"
    used = {node.file.path for parameters in expansion.observations.parameters for node in parameters.inputs}
    deeper = [path for path in sorted(set(search.matches) - set(expected)) if repository.tree.shown(path) in used]
    if deeper and "**" not in pattern and not search.item.is_true("exclude"):
        # With no match at the written depth, the owner must know that it reaches further.
        severity = Severity.WARNING if expected else Severity.NOTE
        fix = "exclude them, or write the path as :(glob)" + pattern
        return severity, f"{pattern} also matches {listed(deeper)}: in `files`, `*` crosses slashes", fix
    return None


def _directory_surprise(pattern: str, search: GitSearch) -> Remark | None:
    repository = search.repository
    cleaned = posixpath.normpath(pattern).lstrip("/")
    if cleaned != pattern and (found := repository.directories(cleaned)):
        return Severity.WARNING, f"{pattern} matches no folder, not even {found[0]}", f"write {cleaned}"
    missed = sorted(set(repository.directories(pattern, doublestar_match)) - set(search.matches))
    if "{" in pattern and missed:
        return Severity.WARNING, f"{pattern} misses {listed(missed)}: it knows no braces", "list each path on its own"
    if pattern.endswith("**"):
        # Folders below a match are usually its own parts, such as a chart's templates.
        groups = {path for path in search.matches if not _holds_files(path, repository)}
        missed = [path for path in missed if posixpath.dirname(path) in groups and not search.item.is_true("exclude")]
    if "**" in pattern and missed:
        message = f"{pattern} misses {listed(missed)}: in `directories`, `**` is one level, like `*`"
        return Severity.WARNING, message, "list a pattern for each depth"
    return None


def _holds_files(folder: str, repository: Repository) -> bool:
    return any(posixpath.dirname(path) == folder for path in repository.files_by_pathspec(f"{folder}/"))


def _nothing(search: GitSearch, expansion: Expansion) -> Remark:
    pattern, repository = search.item.string_at("path"), search.repository
    message = f"{pattern} matches no {'file' if search.is_for_files else 'folder'}"
    is_exclude = search.item.is_true("exclude")
    if not search.is_for_files:
        parent = posixpath.dirname(pattern)
        if is_exclude and parent in _included(expansion):
            return Severity.WARNING, f"{message}, so {parent} is not excluded", f"write {parent}"
        if is_exclude and (ends := [path for path in _included(expansion) if path.endswith(f"/{pattern}")]):
            return Severity.WARNING, f"{message}: a pattern is matched against the whole path", f"write {ends[0]}"
        if not is_exclude and any(doublestar_match(pattern, folder) for folder in repository.folders):
            return Severity.WARNING, f"{message}: the repo-server lists no folder whose name starts with a dot", None
    elif (other := _other_extension(pattern)) and repository.files_by_pathspec(other):
        return Severity.WARNING, f"{message}, but {other} does", f"write {other}"
    is_idle = not is_exclude and not expansion.observations.parameters
    return (
        (Severity.WARNING, f"{message}, so no Application is generated", None)
        if is_idle
        else (Severity.NOTE, message, None)
    )


def _included(expansion: Expansion) -> list[str]:
    searches = [search for group in expansion.observations.git_searches.values() for search in group.values()]
    excluded = {path for search in searches if search.item.is_true("exclude") for path in search.matches}
    return [path for search in searches for path in search.matches if path not in excluded]


def _other_extension(pattern: str) -> str | None:
    stem, extension = posixpath.splitext(pattern)
    return {".yaml": f"{stem}.yml", ".yml": f"{stem}.yaml"}.get(extension)
