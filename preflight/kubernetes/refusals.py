"""Reads why the server refuses an object, and finds the field. If it names none, it is sent smaller objects."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from preflight.documents.nodes import KeyPath
from preflight.kubernetes.bodies import (
    ABSENT,
    children,
    differing,
    get,
    mapping,
    resolve,
    selected,
    walk,
    with_value,
)
from preflight.kubernetes.client import Body, Reply
from preflight.kubernetes.questions import Cause, Effect, Fault
from preflight.kubernetes.schemas import Schema
from preflight.model import limits
from preflight.model.words import shortened

Ask = Callable[[Body], Reply]

SYNC_OPTIONS = ("metadata", "annotations", "argocd.argoproj.io/sync-options")
_MISORDERED = "doesn't match $setElementOrder list"
_NEVER_BLAMED = (("metadata", "name"), ("metadata", "ownerReferences"))
_MOST_TRIALS = 24
_MOST_UNDECODABLE = 5
_UNDECODABLE = re.compile(r"cannot be handled as a \w+: |failed to convert new object .*?: |error decoding ")
_UNTYPED = re.compile(r"failed to create typed patch object \(.*?\): (?:errors:\n)?")
_POLICY = re.compile(r"ValidatingAdmissionPolicy '(.*?)'(?: with binding '.*?')? denied request: ")
_POD_SECURITY = re.compile(r'violates PodSecurity "(\w+).*?": ')
_DUMP = re.compile(r"(?<=Invalid value: )[\w.*&\[\]]*\{.{300,}\}(?=: )")
_VALUE = re.compile(r'(?:Invalid|Unsupported|Duplicate) value: ("(?:[^"\\]|\\.)*")')
_IMMUTABLE = re.compile(r"immutable|(?:cannot|may not) (?:be )?(?:change|update|modif)|must appear in spec.versions")
_BY_REASON = {
    "FieldValueRequired": Cause.REQUIRED,
    "FieldValueNotFound": Cause.NOT_FOUND,
    "FieldValueNotSupported": Cause.NOT_SUPPORTED,
    "FieldValueDuplicate": Cause.DUPLICATE,
    "FieldValueTypeInvalid": Cause.WRONG_TYPE,
}
_SIZES = re.compile(r"Too long: .* (?:262144|1048576) bytes|[Rr]equest (?:entity|is) too large")


def is_denial(reply: Reply) -> bool:
    """Admission comes after validation, so an object that is denied is valid."""
    return bool(_POLICY.search(reply.message) or _POD_SECURITY.search(reply.message))


def is_untyped(reply: Reply) -> bool:
    """Whether server-side apply finds that the object does not fit its schema."""
    return bool(_UNTYPED.search(reply.message))


def faults_of(body: Body, reply: Reply, ask: Ask, rules: str = "") -> list[Fault]:
    """`rules` is the text of the CEL expressions that may have refused the object."""
    if is_denial(reply):
        return [_denial(body, reply, ask, rules)]
    if untyped := _UNTYPED.search(reply.message):
        lines = reply.message[untyped.end() :].splitlines()[: limits.CAUSES]
        return [_untyped(body, line.strip(), untyped[0].removesuffix("errors:\n")) for line in lines]
    if _UNDECODABLE.search(reply.message):
        return list(islice(_undecodable(body, reply, ask), _MOST_UNDECODABLE))
    causes = [cause for _, cause in children(get(reply.body, "details", "causes"))][: limits.CAUSES]
    if faults := [_invalid(body, reply, cause, rules) for cause in causes if not _is_symptom(cause, causes)]:
        return faults
    if _SIZES.search(reply.message):
        return [Fault(Effect.REFUSED, Cause.TOO_LARGE, (_largest(body),), reply.message, reply.message)]
    return [Fault(Effect.REFUSED, Cause.INVALID, ((),), reply.message, reply.message)]


def faults_of_update(before: Body, after: Body, reply: Reply, ask: Ask) -> Iterator[Fault]:
    """For an object that is fine as a new one. The changes to blame are those that are refused on their own."""
    changed = list(differing(before, after))
    for cause in [cause for _, cause in children(get(reply.body, "details", "causes"))] or [{}]:
        field, detail = cause.get("field", ""), _DUMP.sub("{...}", cause.get("message", reply.message))
        named = resolve(after, field)
        scope = named[:-1] if get(after, *named) is ABSENT else named
        suspects = [path for path in changed if path[: len(scope)] == scope] or changed
        guilty = suspects[:1] if len(suspects) < 2 else []
        for path in suspects[:_MOST_TRIALS] if not guilty else ():
            causes = get(ask(with_value(before, path, get(after, *path))).body, "details", "causes")
            if any(other.get("field") == field for _, other in children(causes)):
                guilty.append(path)
        paths = tuple(guilty or suspects[:1] or [named])
        was = get(before, *paths[0])
        hint = "" if was is ABSENT or children(was) else shortened(json.dumps(was, ensure_ascii=False), 60)
        kind = Cause.IMMUTABLE if scope == named or _IMMUTABLE.search(detail) else Cause.LEFT_OVER
        error = _one_cause(reply, field, detail) if cause else detail
        yield Fault(Effect.REFUSED, kind, paths, f"{field}: {detail}" if field else detail, error, hint)


def unpatchable(body: Body, reply: Reply, schema: Schema) -> Fault | None:
    """No patch can be ordered where an entry that changes stands between two with the same key."""
    for path, value in walk(body) if _MISORDERED in reply.message else ():
        if isinstance(index := path[-1], int) and (key := schema.at(*path[:-1]).merge_key):
            earlier = [get(item, key) for item in get(body, *path[:-1])[:index]]
            if get(value, key) in earlier and f"map[{key}:{get(value, key)}]" in reply.message:
                # The server's words hold the entries whole, and so the values of variables.
                error = f"The order in patch list {_MISORDERED}"
                return Fault(Effect.REFUSED, Cause.DUPLICATE, (path,), error, error)
    return None


def not_replaceable(body: Body, reply: Reply) -> Fault:
    """A replace would drop fields that the server filled in and that cannot change, such as a Job's selector."""
    error, path = _DUMP.sub("{...}", reply.message), ("kind",) if get(body, *SYNC_OPTIONS) is ABSENT else SYNC_OPTIONS
    return Fault(Effect.REFUSED, Cause.NOT_REPLACEABLE, (path,), error, error)


def _one_cause(reply: Reply, field: str, detail: str) -> str:
    subject, separator, _ = reply.message.partition(" is invalid: ")
    return f"{subject}{separator}{field}: {detail}" if separator else reply.message


def _is_symptom(cause: Body, causes: list[Body]) -> bool:
    """A volume that is refused is missing for its mounts, and a custom resource of a wrong shape skips its rules."""
    field, others = cause.get("field", ""), [other for other in causes if other is not cause]
    if cause.get("reason") == "FieldValueNotFound" and ".volumeMounts[" in field:
        return any(".volumes[" in other.get("field", "") for other in others)
    return bool(others) and "some validation rules were not checked" in cause.get("message", "")


def _invalid(body: Body, reply: Reply, cause: Body, rules: str) -> Fault:
    field, detail = cause.get("field", ""), _DUMP.sub("{...}", cause.get("message", ""))
    kind, path = _BY_REASON.get(cause.get("reason", ""), Cause.INVALID), _named(body, field)
    paths, wanted = [path], re.search(r"must be of type (\w+)", detail)
    if _SIZES.search(detail):
        kind, paths = Cause.TOO_LARGE, [_largest(body)]
    elif "`selector` does not match template `labels`" in detail:
        kind, paths = Cause.SELECTOR, _unselected(body, path)
    elif kind is not Cause.REQUIRED and (children(get(body, *path)) or get(body, *path) is ABSENT):
        paths = _within(body, path, detail, rules) or paths
    error = _one_cause(reply, field, detail)
    return Fault(Effect.REFUSED, kind, tuple(paths), detail, error, wanted[1] if wanted else "")


def _named(body: Body, field: str) -> KeyPath:
    """Some fields go by their names in the server's internal types."""
    if body.get("kind") == "CustomResourceDefinition":
        field = re.sub(r"^spec\.validation\.", "spec.versions[0].schema.", field)
        field = re.sub(r"\.properties\[(.*?)\]", r".properties.\1", field)
    field = re.sub(r"\b(template)\.(labels|annotations)\b", r"\1.metadata.\2", field)
    path = resolve(body, field)
    if path[:1] == ("data",) and get(body, *path) is ABSENT and "stringData" in body:
        return resolve(body, f"stringData{field.removeprefix('data')}")
    return path


def _within(body: Body, path: KeyPath, detail: str, rules: str) -> list[KeyPath]:
    """The members of a map or list that an error on the whole of it quotes or mentions."""
    scope = path[:-1] if get(body, *path) is ABSENT else path
    members, words = list(walk(get(body, *scope), scope)), re.findall(r"[\w./-]*\w", detail)
    quoted: object = ABSENT
    with contextlib.suppress(ValueError):
        quoted = json.loads(value[1]) if (value := _VALUE.match(detail)) else ABSENT
    equal = [at for at, member in members if quoted in (at[-1], member, str(member))]
    if equal or scope != path:
        return sorted(equal, key=lambda at: at[-1] not in words)[:1]
    near = [at for at, _ in members if len(at) == len(scope) + 1]
    if said := [at for at in near if at[-1] in words]:
        return sorted(said, key=lambda at: words.index(str(at[-1])))
    rule = next((line for line in rules.splitlines() if detail.rpartition(": ")[2] in line), "")
    return [at for at in near if re.search(rf"self\.{re.escape(str(at[-1]))}\b", rule)]


def _unselected(body: Body, labels: KeyPath) -> list[KeyPath]:
    selector = (*labels[:-3], "selector", "matchLabels")
    wrong = [key for key, value in mapping(body, *selector).items() if get(body, *labels, key) != value]
    paths = [(*side, key) for key in wrong[:1] for side in (labels, selector)]
    return [path for path in paths if get(body, *path) is not ABSENT] or [labels]


def _largest(body: Body) -> KeyPath:
    """The deepest field that holds most of the object."""
    half = len(json.dumps(body)) / 2
    return next((path for path, value in walk(body) if len(json.dumps(value)) > half), ())


def _untyped(body: Body, line: str, prefix: str) -> Fault:
    """One line of what server-side apply says, such as `.spec.replica: field not declared in schema`."""
    parts = re.fullmatch(r"(.*?): ((?:field not|duplicate|expected|element \d|associative).*)", line)
    field, detail = parts.groups() if parts else ("", line)
    path, kind = resolve(body, field), Cause.INVALID
    paths, wanted = [path], re.match(r"expected (\w+)", detail)
    if detail.startswith("field not declared"):
        kind = Cause.UNKNOWN_FIELD
    elif detail.startswith("duplicate") and isinstance(items := get(body, *path), list):
        kind, paths = Cause.DUPLICATE, [(*path, index) for index in reversed(selected(items, detail))] or paths
    elif element := re.match(r"element (\d+)", detail):
        paths = [(*path, int(element[1]))]
    elif wanted:
        kind = Cause.WRONG_TYPE
    return Fault(Effect.REFUSED, kind, tuple(paths), detail, prefix + line, wanted[1] if wanted else "")


def _undecodable(body: Body, reply: Reply, ask: Ask) -> Iterator[Fault]:
    """The decoder stops at its first error, so each field that is found is taken out to show the next."""
    while start := _UNDECODABLE.search(reply.message):
        detail = reply.message[start.end() :]
        path = _smallest(body, detail, ask)
        wanted = re.search(r"of type (\S+)$|expected (\w+)", detail)
        kind = Cause.WRONG_TYPE if wanted else Cause.INVALID
        if "quantit" in detail or "Quantity" in detail or "unable to parse numeric part" in detail:
            kind = Cause.QUANTITY
        elif "base64" in detail:
            kind = Cause.BASE64
        yield Fault(
            Effect.REFUSED, kind, (path,), detail, reply.message, wanted[wanted.lastindex or 0] if wanted else ""
        )
        if not path:
            return
        body = with_value(body, path, None)
        reply = ask(body)


def _smallest(body: Body, detail: str, ask: Ask) -> KeyPath:
    """Goes down into whichever part of a field fails in the same words when it is sent alone."""
    frame = {key: body[key] for key in ("apiVersion", "kind")} | {"metadata": {"name": "probe"}}

    def fails(path: KeyPath, value: Any) -> bool:
        alone = tuple(0 if isinstance(step, int) else step for step in path)
        probe = with_value(frame, alone, value)
        if isinstance(probe["metadata"], dict):
            probe["metadata"] = frame["metadata"] | probe["metadata"]
        return ask(probe).message.endswith(detail)

    path: KeyPath = ()
    while parts := children(value := get(body, *path)):
        if path and fails(path, type(value)()):
            break  # a list where a map belongs, or the reverse
        while len(parts) > 1:
            half = parts[: len(parts) // 2]
            some = dict(half) if isinstance(value, dict) else [item for _, item in half]
            parts = half if fails(path, some if path else frame | dict(half)) else parts[len(half) :]
        if not fails((*path, parts[0][0]), parts[0][1]):
            break
        path = (*path, parts[0][0])
    return path


def _denial(body: Body, reply: Reply, ask: Ask, rules: str) -> Fault:
    """Blames a field that is mentioned, and without which the verdict changes. Else, the deepest that is mentioned."""
    security = _POD_SECURITY.search(reply.message)
    start = security or _POLICY.search(reply.message)
    detail = reply.message[start.start() :] if start else reply.message
    words = set(re.findall(r"\w+", detail if security else rules)) | set(re.findall(r"[\w./-]+", rules))
    if security:
        words = (words | {"securityContext", "containers"}) - {"name", "spec", "type"}
    mentioned = [path for path, _ in walk(body) if path[-1] in words and path[:2] not in _NEVER_BLAMED]
    if not security:
        mentioned = [path for path in mentioned if all(step in words for step in path if isinstance(step, str))]

    def matters(path: KeyPath) -> bool:
        without = ask(with_value(body, path, ABSENT))
        return without.ok or (bool(security) and is_denial(without) and len(without.message) < len(reply.message))

    path = next(filter(matters, mentioned[:_MOST_TRIALS]), None)
    if path is None and security:
        path = ("spec", "containers", 0, "securityContext")
    path = path or max(mentioned, key=len, default=())
    cause = Cause.POD_SECURITY if security else Cause.POLICY
    return Fault(Effect.REFUSED, cause, (path,), detail, reply.message, start[1] if start else "")
