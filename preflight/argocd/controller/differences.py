"""`ignoreDifferences`: the fields that the controller leaves out when it compares an object with the live one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from preflight.argocd.controller.bodies import Body
from preflight.argocd.controller.jq_paths import jq_paths
from preflight.argocd.globs.dialects import gobwas_match
from preflight.documents.nodes import KeyPath, Node
from preflight.model.keys import ObjectKey


class IgnoreRule(NamedTuple):
    group: str
    kind: str
    name: str
    namespace: str
    pointers: tuple[str, ...]
    expressions: tuple[str, ...]
    managers: tuple[str, ...]

    def selects(self, key: ObjectKey) -> bool:
        """An entry with no group selects the core group alone."""
        return (
            self.name in ("", key.name)
            and self.namespace in ("", key.namespace)
            and gobwas_match(self.kind, key.kind)
            and gobwas_match(self.group, key.group)
        )

    def covers(self, body: Body, path: KeyPath) -> bool | None:
        """None if only the live object, or a whole jq, could tell."""
        steps = tuple(map(str, path))
        if any(tokens and steps[: len(tokens)] == tokens for tokens in map(pointer_tokens, self.pointers)):
            return True
        named = [jq_paths(expression, body) for expression in self.expressions]
        if any(path[: len(one)] == one for paths in named for one in paths or ()):
            return True
        return None if self.managers or None in named else False


def ignore_rule(entry: Node) -> IgnoreRule:
    """An item of an Application's `ignoreDifferences`, or the part of one that argocd-cm holds."""
    group, kind, name, namespace = map(entry.string_at, ("group", "kind", "name", "namespace"))
    pointers, expressions, managers = (
        tuple(item.string_at() for item in entry.items_at(field))
        for field in ("jsonPointers", "jqPathExpressions", "managedFieldsManagers")
    )
    return IgnoreRule(group, kind, name, namespace, pointers, expressions, managers)


def is_ignored(rules: Iterable[IgnoreRule], key: ObjectKey, body: Body, path: KeyPath) -> bool | None:
    """Whether a difference at `path`, which need not exist in `body`, leaves the object Synced. None: cannot tell."""
    answers = {rule.covers(body, path) for rule in rules if rule.selects(key)}
    return True if True in answers else None if None in answers else False


def pointer_tokens(pointer: str) -> tuple[str, ...]:
    """Argo CD's library drops whatever stands before the first slash."""
    return tuple(token.replace("~1", "/").replace("~0", "~") for token in pointer.split("/")[1:])


def pointer_to(path: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)
