"""The characters that go-yaml's reader refuses, and how far ahead it reads."""

from __future__ import annotations

import re
from typing import NamedTuple

_REFUSED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_PRINTABLE_ASCII = bytes([9, 10, 13, *range(32, 127)])
_CHUNK_BYTES = 512
_SCANNER_LOOKAHEAD = 4


class BadCharacter(NamedTuple):
    offset: int
    problem: str
    seen_from: int
    """The reader decodes a chunk at a time, so a parse that ends before this offset never meets the character."""


def first_bad_character(text: str, encoding: str) -> BadCharacter | None:
    if text.isascii() and not text.encode().translate(None, _PRINTABLE_ASCII):
        return None
    match = _REFUSED.search(text)
    if not match:
        return None
    before = text[: match.start()].encode(encoding)
    earlier_chunks = before[: len(before) - len(before) % _CHUNK_BYTES].decode(encoding, "ignore")
    problem = _problem(text[match.start() : match.start() + 4], encoding)
    return BadCharacter(match.start(), problem, len(earlier_chunks) - _SCANNER_LOOKAHEAD + 1)


def _problem(text: str, encoding: str) -> str:
    if not "\ud800" <= text[0] <= "\udfff":
        return "control characters are not allowed"
    if encoding != "utf-8":
        return "incomplete UTF-16 character"
    octets = text.encode(errors="surrogateescape")
    width = 8 - (~octets[0] & 0xFF).bit_length()
    if not 2 <= width <= 4:
        return "invalid leading UTF-8 octet"
    if len(octets) < width:
        return "incomplete UTF-8 octet sequence"
    if any(octet & 0xC0 != 0x80 for octet in octets[1:width]):
        return "invalid trailing UTF-8 octet"
    return "invalid length of a UTF-8 sequence" if octets[0] in b"\xc0\xc1\xe0\xf0" else "invalid Unicode character"
