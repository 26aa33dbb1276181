"""A repository on a server or on disk: which commit a revision means, and how to get its objects."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from preflight.fetch import urls, versions
from preflight.fetch.git.process import complaint, git_output, run_git
from preflight.fetch.git.store import GitFailed, Store, empty_store
from preflight.fetch.network import Network
from preflight.model.errors import GapReason, PreflightError, Refused, Unchecked
from preflight.system import cache
from preflight.system.processes import Overran

_COMMIT = re.compile(r"[0-9a-fA-F]{40}")
_SHORT_COMMIT = re.compile(r"[0-9a-fA-F]{7,39}")
_NOT_ADVERTISED = re.compile(r"not our ref|unadvertised object|couldn't find remote ref|does not support shallow")


class LocalRepository:
    """Read in place. Besides what Argo CD takes, a revision may be anything that git does, such as `HEAD~2`."""

    def __init__(self, path: str) -> None:
        self.path = Path(os.path.realpath(path))
        self.shown = path
        self.identity = str(self.path)

    def resolve(self, revision: str, dialect: versions.Dialect = versions.NEWEST) -> str:
        self._require_repository()
        revision = versions.git_name(revision, self.tags, dialect)
        for name in (revision, f"refs/remotes/origin/{revision.removeprefix('refs/heads/')}"):
            if commit := git_output(self.path, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}"):
                return commit
        raise _unknown(revision, self.shown)

    def tags(self) -> dict[str, str]:
        """The id behind each tag. It may be that of a tag object."""
        listing = git_output(self.path, "for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/tags") or ""
        return dict(row.split(" ") for row in listing.split("\n") if row)

    def supply(self, store: Store, commit: str, *, history: bool = False) -> None:
        store.borrow(self.path)

    def supply_tags(self, store: Store) -> None:
        store.borrow(self.path)

    def _require_repository(self) -> None:
        if not self.path.is_dir():
            raise Unchecked(f"cannot read the git repository {self.shown}: no such folder", GapReason.UNREACHABLE)
        found = run_git(["rev-parse", "--git-dir"], self.path, env={"GIT_CEILING_DIRECTORIES": str(self.path.parent)})
        if found.code:
            message = f"cannot read the git repository {self.shown}: {complaint(found.stderr)}"
            raise Unchecked(message, GapReason.UNREACHABLE)


class RemoteRepository:
    def __init__(self, url: str, network: Network, found_in_repository: bool) -> None:
        self.url = urls.for_git(url)
        self.shown = self.identity = urls.redact(url.strip())
        self.network = network
        self.found_in_repository = found_in_repository

    def resolve(self, revision: str, dialect: versions.Dialect = versions.NEWEST) -> str:
        """As Argo CD's `lsRemote`: a full commit id, then a range of tags, then a name, then a short id."""
        if _COMMIT.fullmatch(revision):
            return revision.lower()
        refs = self._refs()
        revision = versions.git_name(revision, self.tags, dialect)
        for name in (revision, f"refs/heads/{revision}", f"refs/tags/{revision}", f"refs/{revision}"):
            if name in refs:
                return refs[name]
        if _SHORT_COMMIT.fullmatch(revision):
            return self._lengthen(revision)
        if revision.startswith(("refs/", "pull/", "merge-requests/")):
            name = revision if revision.startswith("refs/") else f"refs/{revision}"
            if commit := self._list(name).get(name):
                return commit
        if self.network.offline:
            message = f"{self.shown} had no revision {revision!r} when it was cached; run without --offline"
            raise Unchecked(message, GapReason.OFFLINE)
        raise _unknown(revision, self.shown)

    def tags(self) -> dict[str, str]:
        refs = self._refs()
        return {ref.removeprefix("refs/tags/"): refs[ref] for ref in refs if ref.startswith("refs/tags/")}

    def supply(self, store: Store, commit: str, *, history: bool = False) -> None:
        self._announce(f"at {commit[:12]}")
        try:
            self._talk(store, "fetch", ["--quiet", "--no-tags", *([] if history else ["--depth=1"])], [commit])
        except Unchecked as error:
            if not _NOT_ADVERTISED.search(str(error)):
                raise
            self._fetch_everything(store)
        if not store.commit_of(commit):
            raise _unknown(commit, self.shown)

    def supply_tags(self, store: Store) -> None:
        """With their history, on whichever branch they are."""
        self._announce("(its tags)")
        self._talk(store, "fetch", ["--quiet", "--no-tags"], ["+refs/tags/*:refs/tags/*"])

    def _refs(self) -> dict[str, str]:
        return self.network.once(("refs", self.url, self.found_in_repository), self._read_refs)

    def _read_refs(self) -> dict[str, str]:
        name = cache.key(self.identity)
        if self.network.offline and (kept := cache.read_blob("git-refs", name)):
            return dict(json.loads(kept))
        refs = self._list("HEAD", "refs/heads/*", "refs/tags/*")
        cache.write_blob("git-refs", name, json.dumps(refs).encode())
        return refs

    def _list(self, *patterns: str) -> dict[str, str]:
        self._announce("(its branches and tags)")
        with empty_store() as store:
            rows = [line.partition("\t") for line in self._talk(store, "ls_remote", [], list(patterns)).split("\n")]
        # The commit behind an annotated tag follows the tag, and replaces it here.
        return {ref.removesuffix("^{}"): commit for commit, _, ref in rows if _COMMIT.fullmatch(commit)}

    def _lengthen(self, short: str) -> str:
        """Servers do not look up short ids, so this takes the whole history, once."""
        name = cache.key(self.identity, short)
        if kept := cache.read_blob("git-commits", name):
            return kept.decode()
        self._announce(f"(its history, to find {short})")
        with empty_store() as store:
            self._fetch_everything(store)
            commit = store.commit_of(short)
        if not commit:
            raise _unknown(short, self.shown)
        cache.write_blob("git-commits", name, commit.encode())
        return commit

    def _fetch_everything(self, store: Store) -> None:
        self._talk(store, "fetch", ["--quiet"], ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])

    def _announce(self, what: str) -> None:
        self.network.permit(self.url, found_in_repository=self.found_in_repository)
        self.network.announce(f"{self.shown} {what}")

    def _talk(self, store: Store, command: str, options: list[str], names: list[str]) -> str:
        network = self.network
        # The user's own `insteadOf` may swap the protocol. Remote helpers, such as ext::, have no scheme here.
        scheme = urls.parse(str(store.git.ls_remote("--get-url", "--", self.url))).scheme
        env = {
            "GIT_ALLOW_PROTOCOL": f"https:{scheme if scheme in ('http', 'ssh', 'git', 'file') else 'https'}",
            "GIT_HTTP_LOW_SPEED_LIMIT": "1",
            "GIT_HTTP_LOW_SPEED_TIME": str(max(1, round(network.seconds))),
        }
        # Git cannot be told which hosts a redirect may lead to.
        narrowed = self.found_in_repository and network.allowed_hosts
        git = store.git(c="http.followRedirects=false") if narrowed else store.git
        seconds = network.transfer_seconds if command == "fetch" else 2 * network.seconds
        try:
            return str(getattr(git, command)(*options, "--", self.url, *names, env=env, kill_after_timeout=seconds))
        except (GitFailed, Overran) as error:
            is_known = error.reason in (GapReason.MACHINE, GapReason.CREDENTIALS)
            reason = error.reason if is_known else GapReason.UNREACHABLE
            raise Unchecked(f"cannot fetch {self.shown}: {error}", reason) from error


Repository = LocalRepository | RemoteRepository


def open_repository(url: str | Path, network: Network, *, found_in_repository: bool) -> Repository:
    """A `Path` is always a repository on disk that the user named."""
    if isinstance(url, Path):
        return LocalRepository(str(url))
    network.permit_cached(url, found_in_repository=found_in_repository)
    address = urls.parse(url)
    if address.scheme == "file":
        return LocalRepository(address.path)
    if address.scheme == "oci":
        raise Unchecked(f"{urls.redact(url)} is a registry, not a git repository", GapReason.NOT_FOLLOWED)
    return RemoteRepository(url, network, found_in_repository)


def _unknown(revision: str, shown: str) -> PreflightError:
    return Refused(f"unable to resolve '{revision}' to a commit SHA: {shown} has no such branch, tag or commit")
