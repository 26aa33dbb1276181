"""Makes users' text safe to print."""

from __future__ import annotations

import re

# Controls, line separators, marks that reorder text, and surrogates, which stand for bytes that are not UTF-8.
_ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LEADING_COLONS = re.compile(r"^(\s*):(?=:)")


def inert(text: str) -> str:
    """One line that a terminal only displays, and in which GitHub's runner finds no command."""
    return _LEADING_COLONS.sub(r"\1\\:", legible(text).replace("##[", "##\\["))


def legible(text: str) -> str:
    """One line, with the characters that would hide or reorder text spelt out."""
    return _ACTIVE.sub(_visible, text)


def _visible(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code - 0xDC00:02x}" if 0xDC80 <= code <= 0xDCFF else match[0].encode("unicode_escape").decode()
