"""The git generator."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from preflight.argocd.application import UNKNOWN
from preflight.argocd.applicationsets.errors import GenerationError, wrapped
from preflight.argocd.applicationsets.lists import maps_in
from preflight.argocd.applicationsets.observations import GitSearch
from preflight.argocd.applicationsets.parameters import Parameters, Segments, Values, flattened, normalized
from preflight.argocd.applicationsets.repository import Repository, literal_start
from preflight.argocd.applicationsets.scope import Scope
from preflight.argocd.globs.dialects import doublestar_match
from preflight.argocd.releases import Feature
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Mapping, Node, is_null
from preflight.model.errors import GapReason, PreflightError, Refused, Unchecked


def generate_from_git(generator: Node, scope: Scope) -> list[Parameters]:
    directories, files = generator.items_at("directories"), generator.items_at("files")
    if not directories and not files:
        raise GenerationError("ApplicationSet is empty", generator)
    if directories and files:
        scope.observations.ignore(generator.key_at("files"), "a git generator with `directories` reads no `files`")
    url, revision = generator.string_at("repoURL"), generator.string_at("revision")
    with wrapped("error generating params from git"):
        try:
            if UNKNOWN in "".join([url, revision, *(item.string_at("path") for item in directories or files)]):
                raise Unchecked("its git generator depends on a parameter that is not known", GapReason.PARAMETERS)
            sets = (_directories if directories else _files)(generator, scope.repository(url, revision), scope)
        except Refused as error:
            raise GenerationError(str(error), generator.get("revision") or generator) from None
        except PreflightError as error:
            names = frozenset({generator.string_at("pathParamPrefix") or "path"}) if directories else None
            sets = [Parameters({}, generator, str(error), names)]
        return scope.with_values(generator, sets)


def _directories(generator: Node, repository: Repository, scope: Scope) -> list[Parameters]:
    found = _select(generator.items_at("directories"), repository, scope, is_for_files=False)
    return [Parameters(_path_values(path, "", generator, scope), item) for path, item in found]


def _files(generator: Node, repository: Repository, scope: Scope) -> list[Parameters]:
    sets = []
    for path, item in _select(generator.items_at("files"), repository, scope, is_for_files=True):
        if repository.tree.resolve(path) is None:
            message = f"{repository.tree.shown(path)} is a link out of the repository, so it is not read"
            raise Unchecked(message, GapReason.NOT_FOLLOWED)
        if not repository.tree.is_file(path):
            raise GenerationError(f"unable to read files: {path} is a link that leads to no file", item)
        try:
            root = repository.document(path)
            entries = _entries(root, scope)
        except DecodeError as error:
            message = f"unable to process file '{path}': unable to parse file: {error}"
            raise GenerationError(message, error.location, item) from None
        folder, name = posixpath.split(path)
        for entry in entries:
            content = (entry and entry.plain()) or {}
            values = content if scope.templating.is_go else flattened(content)
            values |= _path_values(folder or ".", name, generator, scope)
            sets.append(Parameters(values, entry or item, inputs=(entry,) if entry else ()))
    return sets


def _entries(root: Node | None, scope: Scope) -> Sequence[Node | None]:
    """A file holds one set of parameters or a list of them. None stands for a set that has only the path."""
    if entries := [root] if isinstance(root, Mapping) else maps_in(root):
        return entries
    is_dropped = not is_null(root) and scope.release.has(Feature.EMPTY_GIT_LIST_GENERATES_NOTHING)
    return [None] if scope.release.has(Feature.EMPTY_GIT_FILE_GENERATES) and not is_dropped else []


def _select(items: list[Node], repository: Repository, scope: Scope, *, is_for_files: bool) -> list[tuple[str, Node]]:
    """Each path that an item includes and none excludes, with that item."""
    included: dict[str, Node] = {}
    excluded: set[str] = set()
    for item in items:
        pattern = item.string_at("path")
        searches = scope.observations.git_searches.setdefault(item.start, {})
        if pattern not in searches or searches[pattern].repository is not repository:
            matches = _list_files(item, repository, scope) if is_for_files else repository.directories(pattern)
            searches[pattern] = GitSearch(item, repository, is_for_files, matches)
        scope.observations.inputs.add(posixpath.dirname(literal_start(posixpath.normpath(pattern))))
        if item.is_true("exclude"):
            excluded.update(searches[pattern].matches)
        else:
            included |= dict.fromkeys(searches[pattern].matches, item)
    return [(path, included[path]) for path in sorted(included.keys() - excluded)]


def _list_files(item: Node, repository: Repository, scope: Scope) -> list[str]:
    pattern = item.string_at("path")
    if scope.new_globbing:
        found = repository.files_by_doublestar(pattern)
        if folders := repository.directories(posixpath.normpath(pattern), doublestar_match):
            raise GenerationError(f"unable to read files: read {folders[0]}: is a directory", item)
        return [path for path in found if repository.tree.resolve(path)]
    if pattern.startswith(":") and not pattern.startswith(":(glob)"):
        raise Unchecked(f"preflight does not read the git pathspec {pattern}", GapReason.NOT_FOLLOWED)
    if pattern.startswith("/") or posixpath.normpath(pattern).partition("/")[0] == "..":
        raise GenerationError(f"unable to list files: '{pattern}' is outside repository", item)
    return repository.files_by_pathspec(pattern)


def _path_values(folder: str, filename: str, generator: Node, scope: Scope) -> Values:
    prefix = generator.string_at("pathParamPrefix")
    names = {"basename": posixpath.basename(folder)} | ({"filename": filename} if filename else {})
    names |= {f"{name}Normalized": normalized(text) for name, text in names.items()}
    if scope.templating.is_go:
        values = {"path": {"path": folder, "segments": Segments(folder.split("/")), **names}}
        return {prefix: values} if prefix else values
    base = f"{prefix}.path" if prefix else "path"
    segments = {f"{base}[{index}]": segment for index, segment in enumerate(folder.split("/"))}
    return {base: folder} | {f"{base}.{name}": text for name, text in names.items()} | segments
