"""The files of one revision of a git repository, fetched shallowly and kept in the cache."""

from __future__ import annotations

import posixpath
import shutil
from pathlib import Path
from typing import NamedTuple

from preflight.fetch.git.remote import Repository, open_repository
from preflight.fetch.git.store import SUBMODULE_MODE, GitFailed, Store, empty_store
from preflight.fetch.network import Network
from preflight.fetch.versions import NEWEST, Dialect
from preflight.files.tree import Tree
from preflight.model.errors import GapReason, Refused, Unchecked
from preflight.system import cache


class Fetched(NamedTuple):
    path: Path
    """A folder in the cache, with no `.git`. Other runs share it, so never write there."""
    commit: str


def checkout(
    url: str | Path,
    ref: str | None,
    network: Network,
    *,
    found_in_repository: bool,
    submodules: bool = False,
    dialect: Dialect = NEWEST,
) -> Fetched:
    """`ref` is a branch, a tag, a range of version tags or a commit; nothing means HEAD.

    Raises Refused if the repository has no such revision, and Unchecked if it cannot be asked.
    """
    repository = open_repository(url, network, found_in_repository=found_in_repository)
    revision = ref or "HEAD"
    if not revision.isprintable():
        raise Refused(f"unable to resolve {revision!r} to a commit SHA")
    commit = network.once(
        ("commit", url, revision, dialect, found_in_repository), lambda: repository.resolve(revision, dialect)
    )

    def fill(folder: Path) -> None:
        with empty_store() as store:
            repository.supply(store, commit)
            try:
                store.export(commit, folder)
            except GitFailed as error:
                message = f"cannot check out {repository.shown} at {commit[:12]}: {error}"
                raise Unchecked(message, error.reason) from error
            if submodules:
                _add_submodules(repository, store, commit, folder, network)

    name = cache.key(repository.identity, commit, str(submodules))
    return Fetched(
        network.once(("checkout", name, found_in_repository), lambda: cache.folder("git", name, fill)), commit
    )


def _add_submodules(parent: Repository, store: Store, commit: str, folder: Path, network: Network) -> None:
    if not (folder / ".gitmodules").is_file():
        return
    rows = store.git.config("--null", "--list", "--no-includes", blob=f"{commit}:.gitmodules").split("\0")
    settings = dict(row.partition("\n")[::2] for row in rows)
    addresses = {path: settings.get(f"{name[:-5]}.url") for name, path in settings.items() if name.endswith(".path")}
    for path, entry in store.entries(commit).items():
        if entry.mode == SUBMODULE_MODE and (url := addresses.get(path)):
            if not Tree(folder).resolve(path):
                message = f"the submodule {path} of {parent.shown} leads outside the repository"
                raise Unchecked(message, GapReason.NOT_FOLLOWED)
            fetched = checkout(_absolute(url, parent), entry.id, network, found_in_repository=True, submodules=True)
            with cache.writing():
                shutil.copytree(fetched.path, folder / path, symlinks=True, dirs_exist_ok=True)


def _absolute(url: str, parent: Repository) -> str:
    if not url.startswith(("./", "../")):
        return url
    scheme, separator, rest = parent.identity.partition("://" if "://" in parent.identity else ":")
    return scheme + separator + posixpath.normpath(posixpath.join(rest, url))
