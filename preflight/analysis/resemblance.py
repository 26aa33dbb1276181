"""Clues to what a file that does not decode was meant to be."""

from __future__ import annotations

import re

from preflight.model.files import Location, SourceFile
from preflight.model.words import closest

_TOP_KEY = re.compile(r"""^["']?(\w{3,12})["']?[ \t]*:""", re.MULTILINE)
_TEMPLATE = re.compile(r"\{\{-?\s*(?:\.Values|\.Release|\.Chart|include\b|if\b|range\b|toYaml\b|template\b)")
_OWN_WORDS = ("kind", "bind", "find", "wind")
_HEAD = 20_000


def is_helm_template(file: SourceFile) -> bool:
    return _TEMPLATE.search(file.text) is not None


def misspelt_kind(file: SourceFile, from_line: int = 1) -> Location | None:
    """The first top-level key from that line on that is almost `kind`."""
    start = file.line_span(from_line)[0]
    for key in _TOP_KEY.finditer(file.text, start, start + _HEAD):
        if key[1] not in _OWN_WORDS and closest(key[1].lower(), ["kind"], 0.75):
            return file.span(*key.span(1))
    return None
