"""How go-yaml turns bytes into characters: a chunk at a time, so that it may stop before it meets a bad one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

ODD_BYTE = "\0\udc00\0"
"""Ends UTF-16 text that has half a character left over."""
_REFUSED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
LINE_BREAK = re.compile("\r\n?|[\n\x85\u2028\u2029]")
BREAKS = "\r\n\x85\u2028\u2029"
MARK = "\ufeff"
TOKEN_LOOKAHEAD = 4
"""go-yaml wants to see this many characters at the start of each token."""
_PRINTABLE_ASCII = bytes([9, 10, 13, *range(32, 127)])
_CHUNK_BYTES = 512


class BadCharacter(NamedTuple):
    offset: int
    problem: str
    chunk_start: int
    """A parse that needs no text from this offset on never meets the character."""


def first_bad_character(text: str, encoding: str) -> BadCharacter | None:
    # Searching only what is not plain ASCII is many times faster.
    unusual = text.encode(errors="surrogatepass").translate(None, _PRINTABLE_ASCII).decode(errors="surrogatepass")
    match = _REFUSED.search(unusual) and _REFUSED.search(text)
    if not match:
        return None
    offset, diagnose = match.start(), _diagnose_utf8 if encoding == "utf-8" else _diagnose_utf16
    problem, width = diagnose(text[offset : offset + 4])
    if problem.startswith("incomplete"):
        return BadCharacter(offset, problem, offset)
    return BadCharacter(offset, problem, max(chunk_ends(text[:offset], encoding, width), default=0))


def chunk_ends(text: str, encoding: str, more_bytes: int = 0) -> Iterator[int]:
    """The offsets at which a chunk ends and another follows, if `more_bytes` come after `text`."""
    data, position, offset = text.encode(encoding), 0, 0
    while position + _CHUNK_BYTES < len(data) + more_bytes:
        whole_characters = data[position : position + _CHUNK_BYTES].decode(encoding, "ignore")
        position += len(whole_characters.encode(encoding))
        offset += len(whole_characters)
        yield offset


def _diagnose_utf8(text: str) -> tuple[str, int]:
    """What is wrong with the first character, and how many bytes go-yaml needs to see it."""
    if not "\ud800" <= text[0] <= "\udfff":
        return "control characters are not allowed", len(text[0].encode())
    octets = text.encode(errors="surrogateescape")
    width = 8 - (~octets[0] & 0xFF).bit_length()
    if not 2 <= width <= 4:
        return "invalid leading UTF-8 octet", 1
    if len(octets) < width:
        return "incomplete UTF-8 octet sequence", width
    if any(octet & 0xC0 != 0x80 for octet in octets[1:width]):
        return "invalid trailing UTF-8 octet", width
    is_overlong = octets[0] in b"\xc0\xc1\xe0\xf0"
    return "invalid length of a UTF-8 sequence" if is_overlong else "invalid Unicode character", width


def _diagnose_utf16(text: str) -> tuple[str, int]:
    if text == ODD_BYTE:
        return "incomplete UTF-16 character", 2
    if "\udc00" <= text[0] <= "\udfff":
        return "unexpected low surrogate area", 2
    if "\ud800" <= text[0] < "\udc00":
        return "incomplete UTF-16 surrogate pair" if text[1:] in ("", ODD_BYTE) else "expected low surrogate area", 4
    return "control characters are not allowed", 2
