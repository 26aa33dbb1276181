"""An Application that renders on both releases, but not the same objects."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.documents.nodes import KeyPath, Node, Scalar, dotted
from preflight.model.findings import Finding, Severity
from preflight.model.results import Status
from preflight.model.words import listed
from preflight.rules.upgrade.subject import Upgrade
from preflight.snapshot.applications import RenderedApplication

Differences = dict[str, tuple[str, Node]]
"""By the name of an object or a field: what happens to it, and where it comes from."""


def check(upgrade: Upgrade) -> Iterator[Finding]:
    for finding in upgrade.now_read:
        yield finding._replace(
            message="Helm 4 applies the later documents of this file, which Helm 3 ignores",
            fix="remove what should stay without effect, and join the rest into one document",
            notes=(),
        )
    for old, new in upgrade.pairs:
        differences = _differences(old, new) if old.status is new.status is Status.OK else {}
        if differences and upgrade.prober:
            again = upgrade.prober.render(old, fresh=True)
            random = _differences(old, again) if again.status is Status.OK else {}
            differences = {name: change for name, change in differences.items() if name not in random}
        if differences:
            changes = [f"{name} {what}" for name, (what, _) in differences.items()]
            yield Finding(
                Severity.WARNING,
                next(iter(differences.values()))[1].location(),
                f"Argo CD {new.environment.release} renders this Application differently: {listed(changes)}",
                related=(new.application.node.location(f'Application "{new.application.name}"'),),
                app=new.key,
                fix="compare `preflight render` on the two releases",
                subject="output",
            )


def _differences(old: RenderedApplication, new: RenderedApplication) -> Differences:
    before, after = ({_name(item): item for item in rendered.objects} for rendered in (old, new))
    return {
        f"{name} {dotted(path)}".rstrip(): change
        for name in before | after
        for path, change in _changes(before.get(name), after.get(name), ())
    }


def _changes(old: Node | None, new: Node | None, path: KeyPath) -> Iterator[tuple[KeyPath, tuple[str, Node]]]:
    if old is None or new is None:
        yield from ((path, (what, node)) for what, node in (("goes", old), ("appears", new)) if node)
    elif type(old) is type(new) and not isinstance(old, Scalar):
        before, after = dict(old.children()), dict(new.children())
        for step in before | after:
            yield from _changes(before.get(step), after.get(step), (*path, step))
    elif not (isinstance(old, Scalar) and isinstance(new, Scalar) and repr(old.value) == repr(new.value)):
        yield path, ("changes", new)


def _name(item: Node) -> str:
    parts = (item.string_at("kind"), item.string_at("metadata", "namespace"), item.string_at("metadata", "name"))
    return "/".join(filter(None, parts))
