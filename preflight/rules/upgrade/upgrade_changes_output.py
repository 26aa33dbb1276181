"""An Application that renders on both releases, but not the same objects."""

from __future__ import annotations

from collections.abc import Iterator

from preflight.argocd.controller.bodies import text_at
from preflight.compare.objects import Change, path_text
from preflight.diff.pairs import Pair
from preflight.diff.symptoms import whole_object
from preflight.documents.nodes import Node
from preflight.model.findings import Finding, Severity
from preflight.model.results import Status
from preflight.model.words import listed
from preflight.rules.upgrade.subject import Upgrade
from preflight.snapshot.applications import RenderedApplication

_VERBS = {Change.ADDED: "appears", Change.REMOVED: "goes", Change.CHANGED: "changes", Change.MOVED: "moves"}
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
                fix=_fix(old, new),
                subject="output",
            )


def _fix(old: RenderedApplication, new: RenderedApplication) -> str:
    before, after = (
        [one.path for source in side.sources if source.helm for one in source.helm.value_files if one.passed]
        for side in (old, new)
    )
    if repeated := [path for path in after if before.count(path) > after.count(path)]:
        return f"list {listed(repeated)} once in valueFiles, at its last position"
    return "compare `preflight render` on the two releases"


def _differences(old: RenderedApplication, new: RenderedApplication) -> Differences:
    pair, found = Pair(old, new), {}
    for item in pair.objects:
        before, after = pair.old.get(item.key), pair.new.get(item.key)
        name = "/".join(
            filter(None, (item.key.kind, text_at(item.new or item.old, "metadata", "namespace"), item.key.name))
        )
        for change in item.changes or [whole_object(item.key, item.old, item.new).change]:
            is_gone = change.change is Change.REMOVED
            rendered, resource, place = (old, before, change.old_at) if is_gone else (new, after, change.new_at)
            assert resource
            node = rendered.node_of(resource)
            found[f"{name} {path_text(change.path)}".rstrip()] = _VERBS[change.change], node.get(*place) or node
    return found
