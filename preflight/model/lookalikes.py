"""Finds the known name that an unknown one is a slip for, in a time that does not grow with the number known."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_LONGEST = 100


class Lookalikes:
    """Two names are alike if they differ in case, in separators, or by one letter of a word of four or more.

    So `team-a` and `team-b`, or `edge1` and `edge2`, are names of their own.
    """

    def __init__(self, known: Iterable[str]) -> None:
        self._by_form: dict[str, str] = {}
        for name in sorted(known):
            for form in _forms(name):
                self._by_form.setdefault(form, name)

    def of(self, name: str) -> str | None:
        found = (self._by_form.get(form) for form in _forms(name))
        return next((other for other in found if other and other != name), None)


def _forms(name: str) -> Iterator[str]:
    if len(name) > _LONGEST:
        return
    name = name.lower()
    shorter = (name[:at] + name[at + 1 :] for word in re.finditer("[a-z]{4,}", name) for at in range(*word.span()))
    yield from (re.sub(r"[-_. ]", "", form) for form in (name, *shorter))
