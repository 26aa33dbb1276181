"""Which Application of one snapshot is which of another, and whether it differs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from preflight.model.keys import AppKey
from preflight.snapshot.applications import RenderedApplication
from preflight.snapshot.snapshot import Snapshot


class AppChange(NamedTuple):
    """An Application that is rendered on at least one side. A side is None where it was not met."""

    before: RenderedApplication | None
    after: RenderedApplication | None
    hidden_by: AppKey | None = None
    """Where a side is None only because the Application or ApplicationSet that makes it fails or is unchecked there."""

    @property
    def key(self) -> AppKey:
        either = self.after or self.before
        assert either
        return either.key


def compare(before: Snapshot, after: Snapshot, renames: Mapping[str, str] | None = None) -> list[AppChange]:
    """`renames` holds the new shown path of each renamed file, by its old one."""
    later = pair_keys(before, after, renames or {})
    earlier = {new: old for old, new in later.items()}
    changes = []
    for key, rendered in after.applications.items():
        if key not in earlier:
            changes.append(AppChange(None, rendered, _hider(key, earlier, before)))
        elif earlier[key] in before.applications:
            changes.append(AppChange(before.applications[earlier[key]], rendered))
    gone = (rendered for key, rendered in before.applications.items() if key not in later)
    return [*changes, *(AppChange(rendered, None, _hider(rendered.key, later, after)) for rendered in gone)]


def pair_keys(before: Snapshot, after: Snapshot, renames: Mapping[str, str]) -> dict[AppKey, AppKey]:
    """The key that each Application and ApplicationSet of `before` has in `after`, if it is still there."""
    groups: defaultdict[Hashable, tuple[list[AppKey], list[AppKey]]] = defaultdict(lambda: ([], []))
    for side, snapshot in enumerate((before, after)):
        for key in (*snapshot.declared, *snapshot.sets):
            # To a cluster, this is the object. A file or a parent only tells namesakes apart.
            groups[key.environment, key.kind, key.namespace or "argocd", key.name][side].append(key)

    def place(key: AppKey) -> Hashable:
        return renames.get(key.declared_in, key.declared_in), key.parent and (key.parent.name, place(key.parent))

    def cluster(snapshot: Snapshot, key: AppKey) -> Hashable:
        node = snapshot.declared[key].application.node if key in snapshot.declared else snapshot.sets[key].node
        return node.string_at("spec", "destination", "name"), node.string_at("spec", "destination", "server")

    likenesses: list[Callable[[Snapshot, AppKey], Hashable]] = [
        lambda snapshot, key: (place(key), cluster(snapshot, key)),
        lambda snapshot, key: place(key),
        cluster,
    ]
    pairs: dict[AppKey, AppKey] = {}
    for old, new in groups.values():
        if len(old) == len(new) == 1:
            pairs[old[0]] = new[0]
            continue
        for likeness in likenesses:
            found = _alike(((key, likeness(before, key)) for key in old), ((key, likeness(after, key)) for key in new))
            pairs |= found
            taken = set(found.values())
            old, new = [key for key in old if key not in found], [key for key in new if key not in taken]
    return pairs


def leaves_its_owner(key: AppKey, later_keys: Mapping[AppKey, AppKey]) -> bool:
    """Whether it is still there, but it, or one above it, is no longer made by the same Application or set."""
    if not key.parent or (later := later_keys.get(key)) is None:
        return False
    return (
        later.parent is None or later.parent != later_keys.get(key.parent) or leaves_its_owner(key.parent, later_keys)
    )


def _alike(old: Iterable[tuple[AppKey, Hashable]], new: Iterable[tuple[AppKey, Hashable]]) -> dict[AppKey, AppKey]:
    waiting: defaultdict[Hashable, list[AppKey]] = defaultdict(list)
    for key, likeness in new:
        waiting[likeness].append(key)
    return {key: waiting[likeness].pop(0) for key, likeness in old if waiting[likeness]}


def _hider(key: AppKey, counterparts: Mapping[AppKey, AppKey], other: Snapshot) -> AppKey | None:
    """The nearest maker that the other side has, if it gives no whole answer there."""
    maker = key.parent
    while maker and maker not in counterparts:
        maker = maker.parent
    result = maker and (other.applications.get(counterparts[maker]) or other.sets.get(counterparts[maker]))
    return result.key if result and (result.failure or result.gap) else None
