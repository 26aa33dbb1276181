"""Markdown in which users' text stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from preflight.model.words import shortened
from preflight.report.terminal import inert

_LINE_CHARACTERS = 300
_SENTENCE_CHARACTERS = 2000
_BLOCK_LINES = 60
_LIST_ITEMS = 50


def titled_list(title: str, items: list[str]) -> Iterator[str]:
    if len(items) > _LIST_ITEMS:
        items = [*items[:_LIST_ITEMS], f"and {len(items) - _LIST_ITEMS} more"]
    if items:
        yield "\n".join([f"### {title}", "", *(f"- {item}" for item in items)])


def block(language: str, lines: Iterable[str]) -> str:
    shown = [inert(shortened(line, _LINE_CHARACTERS)) for line in lines]
    body = "\n".join(shown[:_BLOCK_LINES] + ["…"] * (len(shown) > _BLOCK_LINES))
    fence = _fence(body, 3)
    return f"{fence}{language}\n{body}\n{fence}"


def code(text: str) -> str:
    text = inert(shortened(text, _LINE_CHARACTERS))
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall(r"`+", text))])


def prose(text: str) -> str:
    """A sentence that can start no markup, link or mention."""
    pieces = []
    # Messages set off what is to be typed by two spaces on each side.
    for index, part in enumerate(shortened(text.strip(), _SENTENCE_CHARACTERS).split("  ")):
        is_to_type = index % 2 and part.strip() and "\n" not in text
        pieces += [code(part.strip())] if is_to_type else [_word(word) for word in part.split()]
    return " ".join(pieces)


def _word(word: str) -> str:
    # GitHub finds mentions, references, emoji and addresses after it has undone escapes, but not in code.
    if re.search(r"@|#\d|:\S|www\.|GH-", word, re.IGNORECASE):
        return code(word)
    return re.sub(r"[\\`*_\[\]<>&#|~$!]|^[-+=]|(?<=\d)[.)]$", r"\\\g<0>", inert(word))
