"""Finds bare words with hyphens in a `when`, which govaluate reads as subtractions of strings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from preflight.workflows.expressions import mask_tags
from preflight.workflows.placing import Change

_TAG = "\ue000"
# Either quote ends a string in govaluate, and a backslash makes the next character part of a name.
_TOKEN = re.compile(
    rf"""(?P<quoted>['"](?:\\.|[^'"\\])*+['"]?|\[[^\]]*\]?)|(?P<bare>(?:\\.|[\w.{_TAG}-])++)|[=!<>]=|[=!]~|&&|\|\||\S""",
    re.DOTALL,
)
_WORD_AT_HYPHEN = re.compile(rf"(?:^|-)[^\W\d_][\w.{_TAG}]*+(?=-)|[\w{_TAG}]-+[^\W\d_]")
_AROUND_COMPARISON = ("", "(", ")", "&&", "||")


class BareWord(NamedTuple):
    start: int
    end: int
    changes: tuple[Change, ...]
    """Quotes for both sides of its comparison. Empty where more is needed."""


def bare_words(when: str) -> Iterator[BareWord]:
    tokens = list(_TOKEN.finditer(mask_tags(when, _TAG)))
    texts = {index: token[0] for index, token in enumerate(tokens)}
    for index, token in enumerate(tokens):
        if token.lastgroup == "bare" and _WORD_AT_HYPHEN.search(re.sub(r"(?s)\\.", "_", token[0])):
            left = index - 2 if texts.get(index - 1) in ("==", "!=") else index
            is_comparison = left >= 0 and texts.get(left + 1) in ("==", "!=") and left + 2 in texts
            is_alone = all(texts.get(at, "") in _AROUND_COMPARISON for at in (left - 1, left + 3))
            sides = [tokens[left], tokens[left + 2]] if is_comparison and is_alone else []
            can_quote = all(side.lastgroup and "\\" not in side[0] for side in sides)
            bare = [side.span() for side in sides if can_quote and side.lastgroup == "bare"]
            changes = [change for start, end in bare for change in _quotes(when, start, end)]
            yield BareWord(*token.span(), tuple(changes))


def _quotes(when: str, start: int, end: int) -> list[Change]:
    if end - start == 1:
        return [Change(start, end, f"'{when[start]}'")]
    return [Change(start, start + 1, f"'{when[start]}"), Change(end - 1, end, f"{when[end - 1]}'")]
