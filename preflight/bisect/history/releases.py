"""The releases of a chart that is kept in git."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from preflight.documents.nodes import Scalar
from preflight.documents.stream import readable_documents
from preflight.fetch import versions
from preflight.model.errors import Unchecked
from preflight.model.files import SourceFile

if TYPE_CHECKING:
    from preflight.fetch.git.history import GitHistory

CHART_FILE = "Chart.yaml"
_VERSION_TAG = re.compile(r"(?:(.*?)[-_/@])??v?(\d+\.\d+.*)")
_UNNAMED = ("", "chart", "helm", "helm-chart", "release")


class Label(NamedTuple):
    name: str
    version: str


class ChartRelease(NamedTuple):
    version: str
    commit: str
    folder: str


def read_label(data: bytes) -> Label:
    """What a Chart.yaml says, as it is typed: `version: 1.10` is not 1.1."""
    documents = readable_documents(SourceFile(CHART_FILE, data))
    nodes = [documents[0].get(field) if documents else None for field in Label._fields]
    return Label(*(node.text if isinstance(node, Scalar) else "" for node in nodes))


def chart_label(history: GitHistory, commit: str, folder: str) -> Label | None:
    data = history.read(commit, posixpath.join(folder, CHART_FILE))
    return None if data is None else read_label(data)


def _prefixes(name: str) -> tuple[str, ...]:
    """What may stand before the version in a chart's tags."""
    return name, f"{name}-chart", f"{name}-helm-chart", *_UNNAMED


class ChartReleases:
    """A version is released at its tag. With no tag, it is released by the commit that put it in Chart.yaml."""

    def __init__(self, history: GitHistory, tags: Mapping[str, str]) -> None:
        self._history = history
        self._tags: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for tag, target in sorted(tags.items()):
            if match := _VERSION_TAG.fullmatch(tag):
                self._tags[posixpath.basename(match[1] or ""), match[2]].append(target)

    def of(self, commit: str, folder: str) -> Iterator[ChartRelease]:
        """Those of the chart that is in `folder` at `commit`, newest first."""
        changes = self._history.mainline_changes(commit, posixpath.join(folder, CHART_FILE))
        places = ((change, posixpath.dirname(path)) for change, path in changes)
        seen = set()
        for label, stretch in groupby(places, lambda place: chart_label(self._history, *place)):
            if label and label.version and label.version not in seen:
                seen.add(label.version)
                first_to_last = list(stretch)[::-1]
                tagged = self._tagged(label, [folder for _, folder in first_to_last])
                yield tagged or ChartRelease(label.version, *first_to_last[0])

    def before(self, label: Label, commit: str, folder: str) -> Iterator[ChartRelease]:
        """Those that precede `label`, the chart's at `commit`, with the ones that are tagged on other branches."""
        prefixes = _prefixes(label.name)
        tagged = {version for prefix, version in self._tags if prefix in prefixes}
        waiting = versions.matching(f"<{label.version.partition('-')[0]}", sorted(tagged))
        seen, folders = {label.version.removeprefix("v")}, [folder]

        def on_branches(candidates: list[str]) -> Iterator[ChartRelease]:
            for version in candidates:
                labels = (Label(label.name, spelling) for spelling in (version, f"v{version}") if version not in seen)
                if found := next(filter(None, (self._tagged(each, folders) for each in labels)), None):
                    seen.add(version)
                    yield found

        for release in self.of(commit, folder):
            if (version := release.version.removeprefix("v")) not in seen:
                folders.append(release.folder)
                newer = set(versions.matching(f">{version}", waiting))
                yield from on_branches([each for each in waiting if each in newer])
                waiting = [each for each in waiting if each not in newer]
                seen.add(version)
                yield release
        yield from on_branches(waiting)

    def _tagged(self, label: Label, folders: list[str]) -> ChartRelease | None:
        for prefix in _prefixes(label.name):
            for target in self._tags.get((prefix, label.version.removeprefix("v")), ()):
                commit = self._history.store.peel(target)
                for folder in dict.fromkeys(folders):
                    if commit and self._label_at(commit, folder) == label:
                        return ChartRelease(label.version, commit, folder)
        return None

    def _label_at(self, commit: str, folder: str) -> Label | None:
        try:
            return chart_label(self._history, commit, folder)
        except Unchecked:
            return None
