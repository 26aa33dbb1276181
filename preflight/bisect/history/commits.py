"""The commit at which a file began to fail.

Halving would land on any of the times that it broke. This goes back change by change, and so finds the last.
"""

from __future__ import annotations

import posixpath
from collections.abc import Hashable, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from preflight.bisect.history.origin import TASK, Answer, Judges, Origin, added_lines
from preflight.bisect.history.releases import ChartReleases, chart_label
from preflight.bisect.oracle import Outcome
from preflight.fetch.git.history import GitHistory, renamed_from
from preflight.fetch.git.process import git_output
from preflight.fetch.git.remote import LocalRepository
from preflight.fetch.git.store import empty_store
from preflight.fetch.git.working_copy import WorkingCopy
from preflight.model.errors import PreflightError, Unchecked
from preflight.model.files import SourceFile
from preflight.model.progress import SILENT, Progress


class _Place(NamedTuple):
    commit: str
    path: str


def find_commit(location: Path, file: SourceFile, judges: Judges, progress: Progress = SILENT) -> Origin:
    """`file` is what `location` holds now, committed or not."""
    copy = working_copy_of(location, file.path)
    if judges.quick(file) is Outcome.PASSES:
        return Origin(Answer.PASSES)
    path = location.resolve().relative_to(copy.root).as_posix()
    with empty_store() as store:
        store.borrow(copy.root)
        search = _Search(GitHistory(store), judges, progress)
        try:
            start = _committed(copy, search.history, path)
            if start is None or search.outcome(start) is Outcome.PASSES:
                before = search.file(start) if start else None
                return Origin(Answer.UNCOMMITTED, parent=copy.head, added_lines=added_lines(before, file, judges.exact))
            return search.run(start, LocalRepository(str(copy.root)).tags())
        finally:
            progress.update(TASK, 1, 1)


def search_from(
    history: GitHistory, commit: str, path: str, tags: Mapping[str, str], judges: Judges, progress: Progress
) -> Origin:
    """For a file that fails at `commit`."""
    try:
        return _Search(history, judges, progress).run(_Place(commit, path), tags)
    finally:
        progress.update(TASK, 1, 1)


def working_copy_of(location: Path, shown: str) -> WorkingCopy:
    copy = WorkingCopy.find(location)
    if copy is None:
        raise PreflightError(f"{shown} is not in a git repository, so it has no history")
    return copy


def described(history: GitHistory, commit: str, path: str, answer: Answer) -> Origin:
    facts = history.store.git.log("-1", "--no-show-signature", "--format=%s%x00%an%x00%aI", commit)
    subject, author, date = facts.split("\0")
    return Origin(answer, commit, next(iter(history.parents(commit)), None), subject, author, date, path)


def chart_folder(history: GitHistory, commit: str, path: str) -> str | None:
    folders = ("/".join(folder.parts) for folder in PurePosixPath(path).parents)
    return next((folder for folder in folders if chart_label(history, commit, folder)), None)


def _committed(copy: WorkingCopy, history: GitHistory, path: str) -> _Place | None:
    if copy.head is None:
        return None
    if history.blob(copy.head, path):
        return _Place(copy.head, path)
    staged = git_output(copy.root, "diff-index", "--cached", "-z", "-M", "--name-status", "--diff-filter=R", copy.head)
    earlier = renamed_from(staged or "", path)
    return _Place(copy.head, earlier) if earlier else None


class _Search:
    def __init__(self, history: GitHistory, judges: Judges, progress: Progress) -> None:
        self.history, self._judges, self._progress = history, judges, progress
        self._outcomes: dict[tuple[str | None, str], Hashable] = {}
        self._paths: dict[str, None] = {}

    def file(self, place: _Place) -> SourceFile:
        try:
            return SourceFile(place.path, self.history.read(*place) or b"")
        except Unchecked as error:
            raise Unchecked(
                f"{error} at {place.commit[:12]}; if it is a partial clone, clone without --filter"
            ) from error

    def outcome(self, place: _Place) -> Hashable:
        key = self.history.blob(*place), posixpath.basename(place.path)
        if key not in self._outcomes:
            self._outcomes[key] = self._judges.quick(self.file(place))
            self._progress.update(TASK, len(self._outcomes), None)
        return self._outcomes[key]

    def run(self, start: _Place, tags: Mapping[str, str]) -> Origin:
        place, culprit, skipped = start, None, list[str]()
        while True:
            place = place._replace(commit=self.history.last_change(*place))
            if self.outcome(place) is Outcome.UNDECIDED:
                skipped.append(place.commit)
            else:
                culprit, skipped = place, []
            if place.commit in self.history.shallow and self.history.parents(place.commit):
                return Origin(Answer.SHALLOW, oldest_seen=place.commit)
            earlier = self._earlier(place)
            self._paths |= dict.fromkeys(other.path for other in (place, *earlier))
            not_passing = [other for other in earlier if self.outcome(other) is not Outcome.PASSES]
            if not not_passing:
                break
            place = not_passing[0]
        if culprit is None:
            raise Unchecked(f"no committed version of {start.path} could be judged")
        origin = self._described(culprit, earlier[0] if earlier else None)._replace(skipped=tuple(skipped))
        return self._with_versions(origin, start, culprit, tags)

    def _earlier(self, place: _Place) -> list[_Place]:
        """The file in each parent that has it. One with the same content comes first: the file came from there."""
        parents = self.history.parents(place.commit)
        found = [_Place(parent, path) for parent in parents if (path := self.history.path_in(parent, *place))]
        return sorted(found, key=lambda other: self.history.blob(*other) != self.history.blob(*place))

    def _described(self, culprit: _Place, good: _Place | None) -> Origin:
        added = added_lines(self.file(good) if good else None, self.file(culprit), self._judges.exact)
        return described(self.history, *culprit, Answer.FOUND if good else Answer.ALWAYS)._replace(added_lines=added)

    def _with_versions(self, origin: Origin, start: _Place, culprit: _Place, tags: Mapping[str, str]) -> Origin:
        if (then := chart_folder(self.history, *culprit)) is not None and (
            label := chart_label(self.history, culprit.commit, then)
        ):
            origin = origin._replace(chart_version=label.version or None)
        folder = chart_folder(self.history, *start)
        if folder is None:
            return origin
        inside = posixpath.relpath(f"/{start.path}", f"/{folder}")
        failing = []
        for release in ChartReleases(self.history, tags).of(start.commit, folder):
            places = (_Place(release.commit, path) for path in (posixpath.join(release.folder, inside), *self._paths))
            place = next((place for place in places if self.history.blob(*place)), None)
            if place is None:
                break
            if self.outcome(place) is Outcome.PASSES:
                origin = origin._replace(last_good_version=release.version)
                break
            if self.outcome(place) is not Outcome.UNDECIDED:
                failing.append(release)
        shipping = (release for release in reversed(failing) if self.history.contains(release.commit, culprit.commit))
        return origin._replace(first_bad_version=next((release.version for release in shipping), None))
