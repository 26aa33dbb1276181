"""What changed among the inputs of a render: lines of files, and fields of the Application."""

from __future__ import annotations

import io
import posixpath
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from preflight.compare.lines import Hunk
from preflight.compare.objects import ABSENT, Change, FieldChange, applied, canonical, field_changes, leaves
from preflight.diff.edits import edits, is_remark, with_edits
from preflight.diff.symptoms import Symptom, differing, symptoms
from preflight.documents.nodes import Node
from preflight.fetch.git.changes import within
from preflight.files.touched import Touched
from preflight.files.tree import Tree
from preflight.model.errors import PreflightError
from preflight.model.files import Location, SourceFile
from preflight.model.keys import ObjectKey
from preflight.snapshot.applications import RenderedApplication, RenderedSource, SourceType

_FOLLOW_CHART_YAML = ("Chart.lock", "requirements.lock", ".tgz")
_READ_BY_HELM = (
    "Chart.",
    "requirements.",
    "values.yaml",
    "templates/",
    "crds/",
    "charts/",
    ".helmignore",
    ".argocd-source",
)


class Piece(NamedTuple):
    """One line or one scalar of a suspect."""

    is_new: bool
    text: str
    origin: Location | Symptom
    """A field of an Application has a cause in its turn."""


@dataclass(frozen=True, eq=False)
class Suspect:
    """One without pieces has no line to name, such as a binary file. It is kept so that no other takes the blame."""

    signature: Hashable
    pieces: tuple[Piece, ...] = ()
    file: ChangedFile | None = None
    edit: Hunk | None = None
    field: Symptom | None = None

    @cached_property
    def words(self) -> tuple[set[str], set[str]]:
        """Those that go, and those that come."""
        return differing(*([it.text for it in self.pieces if it.is_new is side] for side in (False, True)))

    @property
    def is_remark(self) -> bool:
        return bool(self.pieces) and all(is_remark(piece.text) for piece in self.pieces)

    @property
    def can_be_undone(self) -> bool:
        return bool(self.field or (self.edit and self.file and self.file.new))


class ChangedFile:
    def __init__(self, path: str, old: SourceFile | None, new: SourceFile | None) -> None:
        self.path, self.old, self.new = path, old, new
        self._old, self._new = (io.StringIO(it.text if it else "", newline="").readlines() for it in (old, new))

    @cached_property
    def suspects(self) -> list[Suspect]:
        old, new = ([line.rstrip("\r\n") for line in lines] for lines in (self._old, self._new))
        if any("\0" in line for line in (*old, *new)):
            return [Suspect(self.path)]
        found = edits(old, new) if self.old and self.new else [Hunk(range(len(old)), range(len(new)))]
        suspects = [Suspect((self.path, edit), tuple(self._pieces(edit)), self, edit) for edit in found]
        # Line ends, a mode or a link's target may be all that differs.
        return suspects or [Suspect(self.path)]

    def without(self, undone: Collection[Suspect]) -> bytes:
        assert self.new
        kept = [suspect.edit for suspect in self.suspects if suspect.edit and suspect not in undone]
        *lines, last = with_edits(self._old, self._new, kept) or [""]
        return self.new.with_text("".join(it if it.endswith(("\n", "\r")) else f"{it}\n" for it in lines) + last).data

    def _pieces(self, edit: Hunk) -> Iterator[Piece]:
        for is_new, file, span in ((True, self.new, edit.new), (False, self.old, edit.old)):
            if file:
                yield from (Piece(is_new, file.line_text(index + 1), Location(file, index + 1)) for index in span)


class ChangedFiles:
    """`paths` differ between the two trees. `old_names` has those of renamed files, by the new one."""

    def __init__(
        self, before: Tree, after: Tree, paths: Collection[str], old_names: Mapping[str, str], touched: Touched
    ) -> None:
        self._before, self._after, self._old_names = before, after, old_names
        self.paths, self.touched = sorted(paths), touched
        self._by_shown = {after.shown(path): path for path in paths}
        self._renamed = {*old_names, *old_names.values()}
        self._files: dict[str, ChangedFile] = {}

    def among(self, inputs: Iterable[str]) -> list[str]:
        inputs = list(inputs)
        links = within(self.touched.paths.difference(self.paths), inputs)
        linked = (step for link in links for tree in (self._before, self._after) for step in tree.trail(link) if step)
        return within(self.paths, [*inputs, *linked])

    def path_of(self, file: SourceFile) -> str | None:
        return self._by_shown.get(file.path)

    def file(self, path: str) -> ChangedFile:
        if path not in self._files:
            old = _read(self._before, self._old_names.get(path, path))
            self._files[path] = ChangedFile(path, old, _read(self._after, path))
        return self._files[path]

    def suspects(self, paths: Iterable[str]) -> list[Suspect]:
        found: list[Suspect] = []
        for path in paths:
            found += [Suspect(path)] * (path in self._renamed)
            found += self.file(path).suspects if path in self._old_names or path not in self._renamed else ()
        return found

    def touches(self, at: Location, *, is_new: bool) -> bool:
        """Whether the change adds this line of the new file, or removes it from the old one."""
        path = self.path_of(at.file)
        if path and not is_new:
            path = next((new for new, old in self._old_names.items() if old == path), path)
        spans = (it.edit.new if is_new else it.edit.old for it in (self.file(path).suspects if path else ()) if it.edit)
        return any(at.line - 1 in span for span in spans)

    def read_by(self, before: RenderedApplication, after: RenderedApplication) -> list[str]:
        """Without what lies unread beside a chart, and without what only follows from its Chart.yaml."""
        paths = self.among(before.inputs | after.inputs)
        sources = [it for it in (*before.sources, *after.sources) if it.is_local and it.type is not SourceType.REF]
        if sources and all(source.helm for source in sources):
            values = {
                it.path for side in (before, after) for one in side.sources if one.helm for it in one.helm.value_files
            }
            paths = [path for path in paths if path in values or not all(_is_unread(path, it) for it in sources)]
        charts = [
            posixpath.dirname(path) for path in paths if posixpath.basename(path) in ("Chart.yaml", "requirements.yaml")
        ]
        followers = within((path for path in paths if path.endswith(_FOLLOW_CHART_YAML)), charts)
        return [path for path in paths if path not in followers]


def field_suspects(key: ObjectKey, old: Node, new: Node, parts: Collection[tuple[str, ...]]) -> list[Suspect]:
    """The changes of an Application or an ApplicationSet in or above these `parts` of it."""
    changes = field_changes(old.plain(), new.plain())
    wanted = (it for it in changes if any(it.path[: len(part)] == part[: len(it.path)] for part in parts))
    return [
        Suspect(
            (field.change.path, *(tuple(field.texts(is_new=it)) for it in (False, True))), _parts(field), field=field
        )
        for change in wanted
        for field in symptoms(key, change)
    ]


def without_fields(old: Node, new: Node, suspects: Iterable[Suspect], undone: Collection[Suspect]) -> Any:
    """The new Application, but with some of its changes undone."""
    fields = [(it.field, it in undone) for it in suspects if it.field]
    kept = []
    for change in field_changes(base := old.plain(), new.plain()):
        own = [(field, is_undone) for field, is_undone in fields if field.change[:2] == change[:2]]
        if lines := [field.lines for field, is_undone in own if field.lines and not is_undone]:
            text = "\n".join(with_edits(change.before.split("\n"), change.after.split("\n"), lines))
            kept.append(change._replace(after=text))
        elif not any(is_undone for _, is_undone in own):
            kept.append(change)
    return applied(base, kept)


def _parts(field: Symptom) -> tuple[Piece, ...]:
    return tuple(piece for is_new in (True, False) for piece in _side(field, is_new))


def _side(field: Symptom, is_new: bool) -> Iterator[Piece]:
    change = field.change
    value = change.after if is_new else change.before
    if field.lines:
        olds, news = field.lines
        for index, text in zip(news if is_new else olds, field.texts(is_new=is_new), strict=True):
            line = range(index, index + 1)
            one = Hunk(range(olds.start, olds.start), line) if is_new else Hunk(line, range(news.start, news.start))
            yield Piece(is_new, text, field if len(olds) == len(news) == 1 else field._replace(lines=one))
        return
    for path, leaf in leaves(value):
        kind, old, new = (Change.ADDED, ABSENT, leaf) if is_new else (Change.REMOVED, leaf, ABSENT)
        inner = FieldChange((*change.path, *path), kind, old, new, (*change.old_at, *path), (*change.new_at, *path))
        text = leaf if isinstance(leaf, str) else canonical(leaf)
        yield Piece(is_new, text, field._replace(change=inner) if path else field)


def _is_unread(path: str, source: RenderedSource) -> bool:
    assert source.helm
    inside, chart = path.removeprefix(f"{source.folder}/"), source.helm.chart
    if (
        not within([path], [source.folder])
        or inside.startswith(_READ_BY_HELM)
        or source.spec.get("helm", "fileParameters")
    ):
        return False
    # A template may read any file of its chart, and a link may lead to one.
    if any(
        source.tree and source.tree.links and source.tree.is_link(posixpath.join(source.folder, it))
        for it in chart.files
    ):
        return False
    return not any(b"Files" in chart.read(name).data for name in chart.files if name.startswith("templates/"))


def _read(tree: Tree, path: str) -> SourceFile | None:
    try:
        return tree.read(path) if tree.is_file(path) else None
    except PreflightError:
        return None
