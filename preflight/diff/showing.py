"""Turns a change and its cause into what a report may show, which is nothing of a Secret."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from preflight.analysis.secret_inputs import in_error
from preflight.compare.objects import ABSENT, Change, FieldChange, Item, Path, canonical, value_at
from preflight.diff.pairs import Pair
from preflight.diff.results import Cause, FieldDiff
from preflight.diff.secrets import HIDDEN, Mask, is_harmless, marked_as_new
from preflight.diff.suspects import Piece
from preflight.model.files import Location
from preflight.model.keys import AppKey, ObjectKey
from preflight.model.results import Status
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.snapshot import Snapshot

_SETTING = re.compile(r"""\s*(?:- )?(([\w./-]+): +["']?([^\s"'#{}]+)["']?)(?:\s+#.*|\s*)""")
_MAKERS = (("argoproj.io", "Application"), ("argoproj.io", "ApplicationSet"))


class Masks:
    def __init__(self, *snapshots: Snapshot) -> None:
        self._mask = cache(self._new_mask)
        self._made: defaultdict[tuple[str, str], list[RenderedApplication | None]] = defaultdict(list)
        """By the kind and name of an Application or an ApplicationSet: itself, and all below it. None if left out."""
        for snapshot in snapshots:
            for key in (*snapshot.declared, *(key for key, it in snapshot.sets.items() if it.status is not Status.OK)):
                for maker in _and_above(key):
                    self._made[maker.kind, maker.name].append(snapshot.applications.get(key))

    def of(self, pair: Pair, key: ObjectKey | None = None) -> Mask:
        """For one object of an Application. If that is an Application too, its values may feed Secrets further down."""
        return self._mask(pair, (key.kind, key.name) if key and key[:2] in _MAKERS else None)

    def _new_mask(self, pair: Pair, maker: tuple[str, str] | None) -> Mask:
        below = self._made.get(maker, [None]) if maker else []
        own = [item for it in (pair.before, pair.after) if it for item in it.resources]
        made = [item for it in below if it for item in it.resources]
        secrets = [item.body for item in (*own, *made) if item.key[:2] == ("", "Secret")]
        others = (item.body for item in made if item.key[:2] != ("", "Secret"))
        unrendered = {value for it in (pair.before, pair.after) if it for value in in_error(it)}
        is_whole = all(it and it.status is Status.OK for it in below)
        return Mask(secrets, others, is_whole=is_whole, unrendered=unrendered)


def shown_field(change: FieldChange, old: Any, new: Any) -> FieldDiff:
    """`old` and `new` are the masked objects."""
    field = FieldDiff(_shown_path(change, old, new), change.change, change.before, change.after, change.position)
    if change.change is Change.MOVED:
        return field
    sides = ((change.before, old, change.old_at), (change.after, new, change.new_at))
    before, after = (ABSENT if raw is ABSENT else _masked_at(body, place) for raw, body, place in sides)
    if (canonical(before), canonical(after)) == (canonical(change.before), canonical(change.after)):
        return field
    if change.change is Change.CHANGED:
        after = marked_as_new(change.before, change.after, before, after)
    return field._replace(before=before, after=after, is_hidden=True)


def shown_cause(piece: Piece | None, field: FieldDiff | None = None, mask: Mask | None = None) -> Cause | None:
    if piece is None or not isinstance(piece.origin, Location):
        return None
    setting = _SETTING.fullmatch(piece.text)
    text = setting[1] if setting and _may_be_quoted(setting[2], setting[3], field, mask) else ""
    return Cause(piece.origin.path, piece.origin.line, not piece.is_new, text)


def _may_be_quoted(name: str, value: str, field: FieldDiff | None, mask: Mask | None) -> bool:
    if field is None or mask is None:
        return value in ("true", "false")
    if field.is_hidden or mask.text(value) != value:
        return False
    return is_harmless(name) or value in ("true", "false") or value in canonical(field.before) + canonical(field.after)


def _shown_path(change: FieldChange, old: Any, new: Any) -> Path:
    """An item whose very key is hidden goes by its number."""
    steps = list(change.path)
    for depth, step in enumerate(change.path):
        is_new = change.change is Change.ADDED and depth == len(steps) - 1
        body, place = (new, change.new_at) if is_new else (old, change.old_at)
        if isinstance(step, Item) and value_at(body, (*place[:depth], step)) is ABSENT:
            steps[depth] = place[depth]
    return tuple(steps)


def _masked_at(body: Any, place: Path) -> Any:
    value = value_at(body, place)
    return HIDDEN if value is ABSENT else value


def _and_above(key: AppKey | None) -> Iterator[AppKey]:
    while key:
        yield key
        key = key.parent
