"""Spares a second run on an unchanged GitOps repository all its work. The record is trusted only while the files,
the settings, preflight itself, the tools and every remote revision are what they were."""

from __future__ import annotations

import contextlib
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from preflight.files.tree import Tree
from preflight.jobs.check.stored_results import NotStorable, load_result, store_result
from preflight.jobs.targets.opening import Target
from preflight.model.errors import PreflightError
from preflight.model.results import CheckResult
from preflight.settings.resolved import Settings
from preflight.system import cache

if TYPE_CHECKING:
    from preflight.render.answers import Answers

_KIND = "checks"
_LARGEST_HASHED = 2_000_000
_MOST_HASHED = 200_000_000


def remembered(
    target: Target, settings: Settings, inspect: Callable[[], tuple[CheckResult, Answers | None]]
) -> CheckResult:
    """`inspect` gives no answers if it rendered nothing, and then there is little to save."""
    if target.tree is None or target.named:
        return inspect()[0]
    name, started = _name(target.tree, settings), time.time_ns()
    try:
        record = json.loads(cache.read_blob(_KIND, name) or "null")
    except ValueError:
        record = None
    if record and record["state"] == _state(target, target.tree) and _still_true(record["answers"], target, settings):
        return load_result(record["result"])
    result, answers = inspect()
    if answers and answers.are_complete and not result.errors and (state := _state(target, target.tree, started)):
        # The result stands even if it cannot be kept.
        with contextlib.suppress(NotStorable, PreflightError):
            record = {"state": state, "answers": list(answers.given.items()), "result": store_result(result)}
            cache.write_blob(_KIND, name, json.dumps(record).encode())
    return result


def _name(tree: Tree, settings: Settings) -> str:
    options = settings.options._asdict() | {"progress": None, "fingerprints": None, "helm_installer": None}
    given = [file for file in (*settings.roots, settings.cluster_secrets) if file]
    stated = (tree.root, tree.scope, tree.shown_as, tree.writable, options, settings[1:], [f.local for f in given])
    return cache.key(repr(stated), *(file.data for file in given))


def _state(target: Target, tree: Tree, unchanged_since: int | None = None) -> str | None:
    """None if a file cannot be read, or may have changed while it was being checked."""
    copy = target.working_copy
    git = (copy.remote_urls, copy.branch, copy.default_branch, copy.head) if copy else ()
    try:
        return cache.key(repr(git), repr(sorted(_own_code())), *_digests(tree, unchanged_since))
    except (OSError, PreflightError):
        return None


def _digests(tree: Tree, unchanged_since: int | None) -> Iterator[str]:
    hashed = 0
    for path in tree.files:
        file = tree.root / path
        status = file.lstat()
        if unchanged_since is not None and status.st_ctime_ns >= unchanged_since:
            raise PreflightError(f"{path} has changed")
        yield path
        if file.is_symlink():
            yield f"link to {file.readlink()}"
        elif file.is_file() and status.st_size <= _LARGEST_HASHED and hashed < _MOST_HASHED:
            hashed += status.st_size
            yield cache.key(file.read_bytes())
        else:
            yield f"{status.st_size} bytes at {status.st_ctime_ns}"


def _own_code() -> Iterator[tuple[str, int]]:
    for folder, _, names in os.walk(Path(__file__).parents[1]):
        if not folder.endswith("__pycache__"):
            yield from ((name, Path(folder, name).stat().st_mtime_ns) for name in names)


def _still_true(answers: list[Any], target: Target, settings: Settings) -> bool:
    from concurrent.futures import ThreadPoolExecutor

    from preflight.render.repositories import Repositories
    from preflight.render.tools import THREADS, Tools

    assert target.tree
    repositories = Repositories(target.tree, settings.for_rendering(), target.working_copy)
    tools = Tools(repositories.settings, repositories.answers)
    methods: list[Callable[..., object]] = [tools.helm, tools.kustomize, repositories.fetched_revision]
    by_name = {method.__name__: method for method in (*methods, repositories.fetched_chart, repositories.fetched_file)}

    def ask(question: list[str]) -> None:
        with contextlib.suppress(PreflightError):
            by_name[question[0]](*question[1:])

    pool = ThreadPoolExecutor(THREADS)
    try:
        list(pool.map(ask, [question for question, _ in answers]))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return repositories.answers.given == {tuple(question): answer for question, answer in answers}
