"""Which files a `repoURL` and a revision mean: those of the checked tree, or fetched ones."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from preflight.argocd.application import UNKNOWN, Application
from preflight.argocd.releases import Release
from preflight.argocd.repo_server.source_types import out_of_bounds_link
from preflight.argocd.repo_server.value_files import glob_folder
from preflight.documents.nodes import Node
from preflight.fetch import urls
from preflight.fetch.charts.askers import Asker
from preflight.fetch.network import Network
from preflight.files.paths import joined
from preflight.files.tree import Tree
from preflight.model.errors import Unchecked
from preflight.model.files import SourceFile
from preflight.render.runtime import Identity
from preflight.snapshot.environment import THIS_REPOSITORY
from preflight.system.once import Once

if TYPE_CHECKING:
    from preflight.fetch.charts.chart import FetchedChart
    from preflight.fetch.versions import Dialect

_COMMIT = re.compile(r"[0-9a-fA-F]{7,40}")
_PINNED = re.compile(rf"{_COMMIT.pattern}|refs/tags/.*|v?\d+\..*")
_NO_COMMIT = "0" * 40


class Revision(NamedTuple):
    tree: Tree
    name: str
    """The commit, the chart's version, or the artifact's digest."""


class Repositories:
    def __init__(self, tree: Tree, identity: Identity, network: Network) -> None:
        self.tree, self.identity, self.network = tree, identity, network
        self.working_copy = identity.working_copy
        self.notices: dict[str, None] = {}
        self.likely_mirrors: dict[str, None] = {}
        """URLs that end as this repository's does, and whose paths are here."""
        self._guessed: list[str] = []
        self._maybe_own: set[str] = set()
        self._is_own: dict[str, bool] = {}
        self._once = Once()

    def without_network(self) -> Repositories:
        """The same, but with only what is in the cache."""
        other = Repositories(self.tree, self.identity, Network(True, self.network.allowed_hosts))
        other._guessed, other._is_own = self._guessed, self._is_own
        return other

    def learn_urls(self, applications: Iterable[Application], sets: Iterable[Node] = ()) -> None:
        """Where nothing says which URL the tree has, take it to be one whose paths are here."""
        paths: dict[str, set[str]] = {}
        for url, path in chain(*map(_places, applications), *map(_generator_places, sets)):
            paths.setdefault(url, set()).add(path)
        is_nameless = not self.identity.urls and all(urls.parse(url).scheme == "file" for url in self._own_urls)
        is_only_url = len(set(map(urls.normalise, paths))) == 1 and not self._guessed
        for url, wanted in paths.items():
            if self.is_own(url):
                continue
            fits = any(self.tree.is_folder(path) or self.tree.is_file(path) for path in wanted if path)
            is_namesake = any(_last_name(url) == _last_name(own) for own in self._own_urls)
            if is_nameless or fits or is_namesake:
                self._maybe_own.add(url)
            if is_nameless and (fits or (is_only_url and "" in wanted)):
                self._guessed.append(url)
                self._is_own.clear()
                self.notices[f"took {urls.redact(url)} to mean this folder, which has no git remote"] = None
            elif fits and is_namesake:
                plain = urls.redact(url).removesuffix(".git")
                self.likely_mirrors[plain] = None
                self.notices[f"if this checkout is a fork or mirror of {plain}, pass that with --repo-url"] = None

    @property
    def own_urls(self) -> tuple[str, ...]:
        return (*self._own_urls, *self._guessed)

    def is_own(self, url: str) -> bool:
        if (known := self._is_own.get(url)) is None:
            known = self._is_own[url] = any(urls.same_repository(url, own) for own in (*self.own_urls, THIS_REPOSITORY))
        return known

    def is_checked_tree(self, url: str, revision: str) -> bool:
        return self.is_own(url) and revision.removeprefix("refs/heads/") in self._branches

    def is_local(self, source: Node) -> bool:
        url, revision = source.string_at("repoURL"), source.string_at("targetRevision")
        return not source.string_at("chart") and self.is_checked_tree(url, revision)

    def git(self, url: str, revision: str, release: Release | None, tag_prefix: str = "") -> Revision:
        """Raises Refused if there is no such revision, and Unchecked if the repository cannot be asked.

        Without a `release` it is Kustomize that asks, to which a revision is only a name.
        """
        if self.is_checked_tree(url, revision):
            return Revision(self.tree, (self.working_copy and self.working_copy.head) or _NO_COMMIT)
        from preflight.argocd.repo_server.revisions import argocd_dialect
        from preflight.fetch.versions import Dialect

        dialect = argocd_dialect(release, tag_prefix) if release else Dialect(git_has_ranges=False)
        try:
            return self.network.once(("revision", url, revision, dialect), lambda: self._fetch(url, revision, dialect))
        except Unchecked as reason:
            raise type(reason)(f"{reason}{self._flag_advice(url, revision)}", reason.reason) from None

    def _flag_advice(self, url: str, revision: str) -> str:
        """The flags that would make the checked tree stand for a source that cannot be fetched."""
        branch, is_own = revision.removeprefix("refs/heads/"), self.is_own(url)
        if _PINNED.fullmatch(branch) or not (is_own or url in self._maybe_own):
            return ""
        flags = [] if is_own else [f"--repo-url {urls.redact(url)}"]
        flags += [] if branch in self._branches else [f"--branch {branch}"]
        return f"; if this folder stands for {'that branch' if is_own else 'that repository'}, pass {' '.join(flags)}"

    def fetched_chart(self, url: str, name: str, version: str, asker: Asker, release: Release) -> FetchedChart:
        from preflight.argocd.repo_server.revisions import argocd_dialect, helm_dialect
        from preflight.fetch.charts.chart import fetch_chart

        dialect = (argocd_dialect if asker in (Asker.SOURCE, Asker.ARTIFACT) else helm_dialect)(release)
        return fetch_chart(url, name, version, self.network, found_in_repository=True, asker=asker, dialect=dialect)

    def fetched_file(self, url: str) -> SourceFile:
        """Raises Refused if the server has no such file."""
        from preflight.fetch.downloads import download

        return self.network.once(("file", url), lambda: download(url, self.network))

    def chart(self, url: str, name: str, version: str, asker: Asker, release: Release) -> Revision:
        chart = self.fetched_chart(url, name, version, asker, release)
        address = urls.redact(url if "://" in url else f"oci://{url}").rstrip("/")
        shown = f"{address}/{name}@{chart.version}"
        return Revision(self.network.once(("chart", shown), lambda: Tree(chart.folder, shown_as=shown)), chart.revision)

    def out_of_bounds_link(self, tree: Tree) -> str | None:
        return self._once(tree, lambda: out_of_bounds_link(tree))

    @cached_property
    def _own_urls(self) -> tuple[str, ...]:
        return self.identity.urls + (self.working_copy.remote_urls if self.working_copy else ())

    @cached_property
    def _branches(self) -> set[str | None]:
        """The branch that is checked out, and those that it is going to be merged into."""
        copy = self.working_copy
        default = [copy.default_branch] if copy and copy.default_branch else ["main", "master"]
        return {"", "HEAD", *default, *self.identity.branches, copy.branch if copy else None}

    def _fetch(self, url: str, revision: str, dialect: Dialect) -> Revision:
        from preflight.fetch import versions
        from preflight.fetch.git.checkout import checkout

        network, fetched = self.network, None
        may_move = dialect.git_version_is_range and versions.is_partial(revision)
        if not may_move and (commit := self._local_commit(url, versions.git_name(revision, list, dialect))):
            try:
                fetched = checkout(self.tree.root, commit, network, found_in_repository=False, submodules=True)
            except Unchecked:
                # A partial clone knows commits whose files it lacks.
                fetched = None
        fetched = fetched or checkout(
            url, revision, network, found_in_repository=True, submodules=True, dialect=dialect
        )
        shown = f"{urls.redact(url)}@{revision or 'HEAD'}"
        return Revision(Tree(fetched.path, shown_as=shown), fetched.commit)

    def _local_commit(self, url: str, revision: str) -> str | None:
        """A tag or commit of this repository needs no network. Another branch may have moved, so it does."""
        if not self.working_copy or not self.is_own(url) or not re.fullmatch(r"\w[\w./+-]*", revision):
            return None
        tagged = self.working_copy.commit_of(f"refs/tags/{revision.removeprefix('refs/tags/')}")
        return tagged or (self.working_copy.commit_of(revision) if _COMMIT.fullmatch(revision) else None)


def _places(application: Application) -> Iterator[tuple[str, str]]:
    """The git URLs that an Application reads, each with a path that it expects there."""
    entries = [entry.string_at() for source in application.sources for entry in source.items_at("helm", "valueFiles")]
    for source in application.sources:
        url, prefix = source.string_at("repoURL"), f"${source.string_at('ref')}/"
        if not url or UNKNOWN in url or source.string_at("chart") or url.startswith("oci://"):
            continue
        paths = [glob_folder(entry.removeprefix(prefix)) for entry in entries if entry.startswith(prefix)]
        for path in filter(None, [source.string_at("path"), *paths]):
            yield url, joined("", path.partition(UNKNOWN)[0].rpartition("/")[0] if UNKNOWN in path else path)


def _generator_places(application_set: Node) -> Iterator[tuple[str, str]]:
    """The same for an ApplicationSet's git generators, whose template often has no path but `{{path}}`."""
    generators = (node for path, node in application_set.walk() if path[-1:] == ("git",) and "template" not in path)
    for generator in generators:
        patterns = (item.string_at("path") for name in ("directories", "files") for item in generator.items_at(name))
        if (url := generator.string_at("repoURL")) and "{{" not in url:
            yield from ((url, folder) for pattern in patterns if (folder := joined("", glob_folder(pattern))))


def _last_name(url: str) -> str:
    return urls.normalise(url).rpartition("/")[2]
