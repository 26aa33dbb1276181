"""The commit at which a render or a sync began to fail. Any file that it reads may be the one that changed."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cache
from typing import NamedTuple

from preflight.bisect.history.commits import chart_folder, described
from preflight.bisect.history.origin import TASK, AddedLine, Answer, Origin
from preflight.bisect.history.releases import ChartReleases, chart_label
from preflight.bisect.oracle import Outcome
from preflight.documents import secrets
from preflight.fetch.git import changes
from preflight.fetch.git.history import GitHistory
from preflight.model.errors import Unchecked
from preflight.model.files import SourceFile
from preflight.model.progress import Progress


class Seen(NamedTuple):
    outcome: Hashable
    inputs: Collection[str] = ()
    """The files and folders on which the outcome depends."""


TreeJudge = Callable[[str, str], Seen | None]
"""Takes a commit, and the path that the file has there. None if what is to be rendered does not exist there."""


class TreeSearch:
    """`causes` holds the text of the lines that are known to be at fault."""

    def __init__(self, history: GitHistory, judge: TreeJudge, causes: Collection[str], progress: Progress) -> None:
        self._history, self._causes, self._progress = history, causes, progress
        self._judge = cache(judge)

    def run(self, head: str | None, path: str, tags: Mapping[str, str]) -> Origin:
        try:
            seen = self._seen(head, path) if head else None
            if not head or not seen or seen.outcome is Outcome.PASSES:
                return Origin(Answer.UNCOMMITTED, parent=head)
            origin = self._last_break(head, path, seen)
            return self._with_versions(origin, head, path, tags) if origin.commit else origin
        finally:
            self._progress.update(TASK, 1, 1)

    def _seen(self, commit: str, path: str) -> Seen | None:
        self._progress.update(TASK, self._judge.cache_info().currsize, None)
        return self._judge(commit, path)

    def _last_break(self, commit: str, path: str, seen: Seen) -> Origin:
        history, culprit, skipped, inputs = self._history, None, list[str](), set[str]()
        while True:
            inputs |= {path, *seen.inputs}
            wanted = sorted(one or "." for one in inputs)
            commit = history.store.git.rev_list(commit, "--", *wanted, max_count=1) or commit
            if seen.outcome is Outcome.UNDECIDED:
                skipped.append(commit)
            else:
                culprit, skipped = (commit, path), []
            if commit in history.shallow and history.parents(commit):
                return Origin(Answer.SHALLOW, oldest_seen=commit)
            places = [(parent, history.path_in(parent, commit, path) or path) for parent in history.parents(commit)]
            earlier = [(*place, found) for place in places if (found := self._seen(*place))]
            not_passing = [one for one in earlier if one[2].outcome is not Outcome.PASSES]
            if not not_passing:
                break
            commit, path, seen = not_passing[0]
        if culprit is None:
            raise Unchecked("no commit could be rendered")
        origin = described(history, *culprit, Answer.FOUND if earlier else Answer.ALWAYS)
        return self._with_lines(origin, *culprit, wanted)._replace(skipped=tuple(skipped))

    def _with_lines(self, origin: Origin, commit: str, path: str, inputs: list[str]) -> Origin:
        """Those that the commit added to the file, or else to the first other file that may be to blame."""
        history, parent = self._history, origin.parent
        changed = (
            history.store.git.diff_tree("-r", "-z", "--name-only", parent, commit, "--", *inputs) if parent else ""
        )
        paths = list(filter(None, changed.split("\0")))
        likely = sorted(paths, key=lambda one: (one != path, one.endswith((".md", "Chart.yaml"))))
        shown = likely[0] if likely and origin.answer is Answer.FOUND else path
        before, after = (SourceFile(shown, (one and history.read(one, shown)) or b"") for one in (parent, commit))
        masked = after.with_text(secrets.masked_file(after.text))
        added = (
            AddedLine(line, masked.line_text(line), shown == path and after.line_text(line) in self._causes)
            for line in sorted(changes.added_lines(before, after))
        )
        return origin._replace(path=shown, added_lines=tuple(added), changed=tuple(paths))

    def _with_versions(self, origin: Origin, head: str, path: str, tags: Mapping[str, str]) -> Origin:
        history, culprit = self._history, str(origin.commit)
        if (folder := chart_folder(history, head, path)) is None:
            return origin
        label, inside = chart_label(history, culprit, folder), posixpath.relpath(f"/{path}", f"/{folder}")
        origin = origin._replace(chart_version=(label and label.version) or None)
        for release in ChartReleases(history, tags).of(head, folder):
            if history.contains(release.commit, culprit):
                origin = origin._replace(first_bad_version=release.version)
                continue
            seen = self._seen(release.commit, posixpath.join(release.folder, inside))
            if seen is None or seen.outcome is Outcome.PASSES:
                return origin._replace(last_good_version=seen and release.version)
        return origin
