"""Keeps what the rules found, under a digest of all that they were given."""

from __future__ import annotations

import base64
import contextlib
import json
from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, TypeVar, cast

from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import Edit, Location, SourceFile
from preflight.model.findings import Finding, Severity
from preflight.model.keys import AppKey
from preflight.model.results import FileResult, Verdict
from preflight.system import cache
from preflight.system.own_code import own_code_digest

T = TypeVar("T")
_KIND = "findings"
_TYPES: dict[str, Any] = {
    kind.__name__: kind for kind in (AppKey, Edit, FileResult, Finding, Location, Severity, Verdict)
}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "frozenset": frozenset}


class _Unusable(Exception):
    pass


def remembered(
    tree: Tree, key: Iterable[str | None], compute: Callable[[], T], is_whole: Callable[[], bool] = lambda: True
) -> T:
    """A None in `key` stands for an input that is not known, and then nothing is kept."""
    parts = list(key)
    if None in parts:
        return compute()
    name = cache.key(own_code_digest(), repr((tree.root, tree.scope, tree.shown_as, tree.writable)), *map(str, parts))
    if data := cache.read_blob(_KIND, name):
        with contextlib.suppress(_Unusable):
            return cast(T, _load(json.loads(data), tree))
    value = compute()
    if is_whole():
        # The findings stand even if they cannot be kept.
        with contextlib.suppress(_Unusable, PreflightError):
            cache.write_blob(_KIND, name, json.dumps(_dump(value, tree)).encode())
    return value


def _dump(value: object, tree: Tree) -> list[Any]:
    files: dict[SourceFile, int] = {}

    def stored(value: object) -> Any:
        name = type(value).__name__
        if isinstance(value, SourceFile) and value.origin is None:
            return ["SourceFile", files.setdefault(value, len(files))]
        if isinstance(value, tuple | frozenset) and (name in _TYPES or name in _COLLECTIONS):
            return [name, *map(stored, value)]
        if isinstance(value, Enum) and name in _TYPES:
            return [name, value.value]
        if value is None or type(value) in (str, int, bool):
            return value
        raise _Unusable

    return [stored(value), [_file_record(file, tree) for file in files]]


def _file_record(file: SourceFile, tree: Tree) -> list[str | None]:
    """A file of the tree is named, and any other is copied."""
    if (path := tree.path_of(file)) is not None:
        return [file.path, path, file.digest]
    if file.local:
        raise _Unusable
    return [file.path, None, base64.b64encode(file.data).decode()]


def _load(record: list[Any], tree: Tree) -> Any:
    files = [_file(tree, *fields) for fields in record[1]]

    def loaded(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        name, *parts = value
        if name == "SourceFile":
            return files[parts[0]]
        return _COLLECTIONS[name](map(loaded, parts)) if name in _COLLECTIONS else _TYPES[name](*map(loaded, parts))

    return loaded(record[0])


def _file(tree: Tree, shown: str, path: str | None, content: str) -> SourceFile:
    if path is None:
        return SourceFile(shown, base64.b64decode(content))
    file = tree.read_if_possible(path)
    if file and file.path != shown:
        file = SourceFile(shown, file.data, local=file.local)
    if file is None or file.digest != content:
        raise _Unusable
    return file
