"""A number that a template prints otherwise than it was typed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from preflight.analysis.values_file import ValuesFile, named
from preflight.documents.nodes import KeyPath, Scalar
from preflight.documents.scalars import go_number
from preflight.documents.secrets import is_password_key, values_in_objects
from preflight.model.findings import Finding, Severity
from preflight.model.results import Status

if TYPE_CHECKING:
    from preflight.snapshot.resources import Resource

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_NAMES_SOMETHING = frozenset(
    [
        "tag",
        "version",
        "revision",
        "commit",
        "sha",
        "hash",
        "ref",
        "branch",
        "id",
        "account",
        "password",
        "phone",
        "zip",
    ]
)
_LIKE_A_COMMIT = re.compile(r"(?=.{7})\d{2,}e\d+|0\d*e\d+")
_EXACT_IN_FLOAT = 2**53


def check(values: ValuesFile) -> Iterator[Finding]:
    for path, scalar, number in _numbers(values):
        text = scalar.text
        if (printed := go_number(number)) == text or _is_printed_as_typed(values, text, printed):
            continue
        is_secret = is_password(path)
        is_likely_bug = is_meant_as_text(path, number, text)
        yield Finding(
            Severity.WARNING if is_likely_bug else Severity.NOTE,
            scalar.location(),
            f"Helm reads {named(path)} as a number, which templates print "
            + ("otherwise than it is typed" if is_secret else f"as {printed}"),
            fix="put it in quotes" if is_likely_bug else "put it in quotes if it is meant as text",
            subject=named(path),
        )


def is_meant_as_text(path: KeyPath, number: float, text: str) -> bool:
    """Whether the key or the digits show it, whatever the chart does."""
    loses_digits = isinstance(number, int) and abs(number) > _EXACT_IN_FLOAT and int(float(number)) != number
    return _is_a_name(path, number, text) or bool(_LIKE_A_COMMIT.fullmatch(text)) or loses_digits


def is_password(path: KeyPath) -> bool:
    return "password" in _words(path) or any(is_password_key(str(key)) for key in path[-1:])


def _is_printed_as_typed(values: ValuesFile, text: str, printed: str) -> bool:
    """A template may convert the number, as with `int64`. Each Application that is given it must have rendered."""
    users = values.use.given_to_helm

    def is_in_output(form: str) -> bool:
        pattern = re.compile(rf"(?<![\d.]){re.escape(form)}(?!\d|\.\d)")
        resources = (resource for rendered in users for resource in rendered.resources)
        return any(pattern.search(_readable(resource)) for resource in resources)

    return all(one.status is Status.OK for one in users) and is_in_output(text) and not is_in_output(printed)


def _readable(resource: Resource) -> str:
    decoded = values_in_objects([resource.body]) if resource.key.kind == "Secret" else ()
    return "\n".join([resource.json, *decoded])


def _numbers(values: ValuesFile) -> Iterator[tuple[KeyPath, Scalar, float]]:
    seen: set[int] = set()
    for path, collection in values.collections:
        for step, node in collection.children():
            if type(node) is Scalar and (type(node.value) is int or type(node.value) is float):
                if not node.tag and id(node) not in seen:
                    yield (*path, step), node, node.value
                seen.add(id(node))


def _is_a_name(path: KeyPath, number: float, text: str) -> bool:
    """Whether the key says that the digits name something. The id of a user or a group is a true number."""
    words = _words(path)
    is_true_number = text == str(number) and isinstance(number, int) and not {"user", "group"}.isdisjoint(words)
    return bool(words) and words[-1] in _NAMES_SOMETHING and not is_true_number


def _words(path: KeyPath) -> list[str]:
    key = next((step for step in reversed(path) if isinstance(step, str)), "")
    return [word.lower().removesuffix("s") for word in _WORD.findall(key)]
