"""The two sides of a change."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Protocol

from preflight.compare.applications import AppChange
from preflight.diff.causes import Causes
from preflight.diff.pairs import Pair
from preflight.diff.suspects import ChangedFiles, Piece
from preflight.diff.symptoms import whole_object
from preflight.files.touched import Touched
from preflight.files.tree import Tree
from preflight.model.files import Location
from preflight.model.keys import AppKey
from preflight.rules.comments.unused_ignore import Ignore
from preflight.snapshot.snapshot import Prober, Snapshot
from preflight.sync.instances import instances
from preflight.sync.plans import Plan, Target
from preflight.sync.removals import Removals

_MOST_NAMED = 8


class Revision(Protocol):
    """Paths are relative to the root of the trees."""

    @property
    def now(self) -> Tree: ...

    @property
    def then(self) -> Tree: ...

    @property
    def changed(self) -> Collection[str]: ...

    @property
    def old_names(self) -> Mapping[str, str]: ...

    def touched(self) -> Touched: ...

    def only_change_in(self, inputs: Collection[str]) -> Location | None: ...


class Probing(Protocol):
    @property
    def prober(self) -> Prober: ...


@dataclass(frozen=True, eq=False)
class Change:
    before: Snapshot
    after: Snapshot
    applications: list[AppChange]
    later_keys: Mapping[AppKey, AppKey]
    """The key in `after` of each Application and ApplicationSet of `before` that is still there."""
    revision: Revision
    base: Probing
    head: Probing
    comments: Sequence[Ignore]
    """The ignore comments that the change itself adds. An older one must not allow a new deletion."""
    is_excluded: Callable[[str], bool]

    @cached_property
    def removals(self) -> Removals:
        before, after = (instances(side, self.is_excluded) for side in (self.before, self.after))
        return Removals(before, after, self.later_keys)

    @cached_property
    def shrunk(self) -> list[tuple[Plan, Plan, list[Target]]]:
        """Each Application that is rendered on both sides and has lost objects, before and after, with those."""
        pairs = (one for one in self.applications if one.before and one.after)
        if not any(_keys(one, is_new=False) - _keys(one, is_new=True) for one in pairs):
            return []
        found = ((*pair, self.removals.gone(*pair)) for pair in self.removals.changed_applications())
        return [one for one in found if one[2]]

    def is_named(self, rule: str, name: str) -> bool:
        """Whether a comment, wherever it stands, names this as meant."""
        return any(fnmatchcase(name, word) for word in self._named.get(rule, ()))

    def is_covered(self, rule: str, at: Location) -> bool:
        return any(one.rule == rule and one.location.path == at.path and at.line in one.lines for one in self.comments)

    def line_that_removes(self, before: Plan, after: Plan, target: Target) -> Location:
        symptom = whole_object(target.resource.key, target.resource.body, None)
        piece = self._causes.of(Pair(before.rendered, after.rendered), symptom)
        return self._shown(piece) or self._guess([before, after])

    def line_that_removes_application(self, plan: Plan) -> Location:
        makers = (self.before.sets.get(plan.key.parent) if plan.key.parent else None, plan.rendered.parent)
        piece = self._causes.of_application(Pair(plan.rendered, None))
        inputs = [path for maker in makers if maker for path in maker.inputs]
        return self._shown(piece) or self.revision.only_change_in(inputs) or self._guess([plan])

    def _guess(self, plans: list[Plan]) -> Location:
        inputs = [path for plan in plans for path in plan.rendered.inputs]
        node = plans[-1].application.node
        return self.revision.only_change_in(inputs) or (node.get("metadata", "name") or node).location()

    def _shown(self, piece: Piece | None) -> Location | None:
        """A line that is gone is shown by what now stands in its place, unless its whole file is gone."""
        if piece is None or not isinstance(at := piece.origin, Location):
            return None
        path = self._files.path_of(at.file)
        renamed = {old: new for new, old in self.revision.old_names.items()}
        if piece.is_new or path is None:
            return at
        file = self._files.file(renamed.get(path, path))
        edit = next((one.edit for one in file.suspects if one.edit and at.line - 1 in one.edit.old), None)
        if not (file.new and edit):
            return at._replace(label="the change deletes this file")
        if edit.new:
            return file.new.at(edit.new[min(at.line - 1 - edit.old.start, len(edit.new) - 1)] + 1)
        is_last = edit.new.start >= file.new.line_count
        line = max(1, min(edit.new.start + 1, file.new.line_count))
        return file.new.at(line, f"the change removes lines {'below' if is_last else 'above'} this one")

    @cached_property
    def _named(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for comment in self.comments:
            text = comment.location.text[comment.location.column - 1 + comment.location.width :]
            found.setdefault(comment.rule, set()).update(word.rstrip(".") for word in re.findall(r"[\w.*-]+", text))
        return found

    @cached_property
    def _files(self) -> ChangedFiles:
        revision = self.revision
        return ChangedFiles(revision.then, revision.now, revision.changed, revision.old_names, revision.touched())

    @cached_property
    def _causes(self) -> Causes:
        pairs = (Pair(one.before, one.after) for one in self.applications)
        return Causes(self.before, self.after, pairs, self._files, self._prober)

    @property
    def _prober(self) -> Prober:
        """A change that removes the last Application leaves the head with nothing to render."""
        return (self.head if self.after.applications else self.base).prober


def _keys(change: AppChange, *, is_new: bool) -> set[object]:
    side = change.after if is_new else change.before
    return {resource.key for resource in side.resources} if side else set()


def how_to_allow(rule: str, names: Sequence[str]) -> str:
    named = " ".join(names) if len(names) <= _MOST_NAMED else "*"
    return f"if it is meant, have this change add the comment  # preflight: ignore[{rule}] {named}  to any file"
