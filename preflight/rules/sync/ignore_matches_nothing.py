"""An entry of `ignoreDifferences` that misses what it was written for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from preflight.analysis.sync_subject import SyncSubject
from preflight.argocd.application import UNKNOWN
from preflight.argocd.controller.differences import IgnoreRule, ignore_rule, pointer_to, pointer_tokens
from preflight.documents.nodes import KeyPath
from preflight.model.findings import Finding, Severity
from preflight.model.lookalikes import Lookalikes
from preflight.sync.plans import Target

_NOT_JQ = re.compile(r"\s*(?:(/)|(spec|metadata|data|stringData|status|webhooks|rules)\b(?!\s*\())")
# The server fills in each of these beside its twin.
_TWINS = ("clusterIP", "clusterIPs")
_MOST_READ = 20


class _Miss(NamedTuple):
    path: KeyPath
    why: str
    fix: str


def check(subject: SyncSubject) -> Iterator[Finding]:
    for index, entry in enumerate(subject.node.items_at("spec", "ignoreDifferences")):
        rule, place = ignore_rule(entry), ("spec", "ignoreDifferences", index)
        if UNKNOWN in repr(rule) or not subject.has_final_spec:
            continue
        for number, expression in enumerate(rule.expressions):
            if match := _NOT_JQ.match(expression):
                yield subject.at_declared(_not_jq(subject, match), (*place, "jqPathExpressions", number))
        for miss in _misses(rule, subject.plan.applied) if subject.plan.is_rendered else ():
            message = f"This ignores nothing: {miss.why}"
            about = " ".join((rule.kind, rule.name, str((entry.get(*miss.path) or entry).string_at())))
            finding = subject.finding(Severity.WARNING, message, fix=miss.fix, about=about)
            yield subject.at_declared(finding, (*place, *miss.path))


def _not_jq(subject: SyncSubject, match: re.Match[str]) -> Finding:
    reason = 'unexpected token "/"' if match[1] else f"function not defined: {match[2]}/0"
    return subject.finding(
        Severity.ERROR,
        "This is no jq path, so Argo CD cannot compare the Application, and does not sync it",
        error=f"failed to create diff normalizer: {reason}",
        fix="move it to jsonPointers" if match[1] else "start it with a dot",
        about=match.string,
        stops_sync=True,
    )


def _misses(rule: IgnoreRule, targets: list[Target]) -> Iterator[_Miss]:
    selected = [target for target in targets if rule.selects(target.key)]
    if not selected:
        yield from _selects_nothing(rule, targets)
        return
    bodies = [target.resource.body for target in selected[:_MOST_READ]] if rule.pointers else []
    for index, pointer in enumerate(rule.pointers):
        if problem := _malformed(pointer, bodies) or _off_course(pointer, bodies):
            yield _Miss(("jsonPointers", index), *problem)


def _selects_nothing(rule: IgnoreRule, targets: list[Target]) -> Iterator[_Miss]:
    """A template often gives one entry to many Applications, so only a near miss counts."""
    keys = [target.key for target in targets]
    if key := next((key for key in keys if rule._replace(group="*").selects(key)), None):
        # Another group may really have a kind of this name.
        if (
            not rule.group
            or not key.group
            or "." not in rule.group
            or "/" in rule.group
            or _is_slip(rule.group, key.group)
        ):
            has = f"is in the group {key.group}" if key.group else "is in the core group"
            why = f"{key.kind} {has}" + ", and an entry with no group means the core group" * (not rule.group)
            fix = f"write group: {key.group}" if key.group else "remove group"
            yield _Miss(("group",) if rule.group else ("kind",), why, fix)
        return
    for field in ("kind", "name", "namespace"):
        loose = rule._replace(**{field: "*" if field == "kind" else ""})  # type: ignore[arg-type]
        others = {getattr(key, field) for key in keys if loose.selects(key)}
        written = getattr(rule, field)
        if similar := Lookalikes(others).of(written):
            yield _Miss((field,), f"no object has the {field} {written}", f"write {similar}")
        elif field != "kind" and others and "*" in written:
            yield _Miss((field,), f"the {field} is compared as it stands, and is no pattern", f"leave {field} out")


def _is_slip(written: str, meant: str) -> bool:
    return Lookalikes([meant]).of(written) is not None


def _malformed(pointer: str, bodies: list[dict[str, Any]]) -> tuple[str, str] | None:
    if not pointer.startswith("/"):
        steps = pointer.split("/") if "/" in pointer else re.findall(r"[^.\[\]]+", pointer)
        if not any(_holds(body, pointer_tokens(pointer)) for body in bodies):
            return "a JSON pointer starts with a slash, and has one between its steps", f"write /{'/'.join(steps)}"
    elif "[" in pointer or "*" in pointer_tokens(pointer):
        plain = re.sub(r"/?\[(\d+)\]", r"/\1", pointer)
        if "[" in plain or "*" in plain:
            return "a JSON pointer has no wildcards or filters", "use jqPathExpressions, where [] means each item"
        return "a JSON pointer has no brackets", f"write {plain}"
    return None


def _off_course(pointer: str, bodies: list[dict[str, Any]]) -> tuple[str, str] | None:
    """A field that git lacks may be one that only the live object has, so that alone is no fault."""
    tokens = pointer_tokens(pointer)
    if any(_holds(body, tokens) for body in bodies):
        return None
    for at, token in enumerate(tokens[:-2]):
        if token in ("annotations", "labels") and at and tokens[at - 1] == "metadata":
            meant = pointer_to([*tokens[: at + 1], "/".join(tokens[at + 1 :])])
            return "a slash inside a key is written ~1", f"write {meant}"
    return next(filter(None, (_wrong_turn(tokens, body) for body in bodies)), None)


def _wrong_turn(tokens: tuple[str, ...], body: dict[str, Any]) -> tuple[str, str] | None:
    depth, value = _reach(body, tokens)
    done, rest = tokens[:depth], tokens[depth:]
    if isinstance(value, list) and rest and not re.fullmatch(r"-?[0-9]+", rest[0]):
        return f"{done[-1]} is a list, whose items have numbers", f"write {pointer_to([*done, 0, *rest])}"
    if not isinstance(value, dict) or not rest:
        return None
    if key := next((key for key in (".".join(rest), "/".join(rest)) if key in value), None):
        return f"{key} is one key", f"write {pointer_to([*done, key])}"
    if rest[0] not in _TWINS and (similar := Lookalikes(value).of(rest[0])):
        return f"the object has no field {rest[0]} there", f"write {pointer_to([*done, similar, *rest[1:]])}"
    return None


def _holds(body: dict[str, Any], tokens: tuple[str, ...]) -> bool:
    return bool(tokens) and _reach(body, tokens)[0] == len(tokens)


def _reach(value: Any, tokens: tuple[str, ...]) -> tuple[int, Any]:
    """How many of the steps exist, and the value after those."""
    for depth, token in enumerate(tokens):
        children = {str(index): item for index, item in enumerate(value)} if isinstance(value, list) else value
        if not isinstance(children, dict) or token not in children:
            return depth, value
        value = children[token]
    return len(tokens), value
