"""JSON as Go's stream decoder reads it: with its error messages, and with positions."""

from __future__ import annotations

import json
import re

from preflight.documents.builder import MAX_DEPTH, allow_recursion
from preflight.documents.errors import DecodeError
from preflight.documents.nodes import Entry, Mapping, Node, Scalar, Sequence
from preflight.model.files import SourceFile

_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_BODY = re.compile(r'"(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+')
_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)?")
_HEX = re.compile(r"[0-9a-fA-F]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LITERALS = {"t": ("true", True), "f": ("false", False), "n": ("null", None)}
_GO_ESCAPES = {"'": "\\'", "\\": "\\\\", "\a": "\\a", "\b": "\\b", "\f": "\\f", "\v": "\\v"}


class JsonSyntaxError(DecodeError):
    offset = 0
    """Go's count of the bytes read so far."""


def with_offset(error: DecodeError) -> DecodeError:
    """As YAMLOrJSONDecoder words it."""
    return error.within(f"json: offset {error.offset}") if isinstance(error, JsonSyntaxError) else error


class JsonReader:
    def __init__(self, file: SourceFile, text: str) -> None:
        self.file, self.text = file, text
        self.position = 0

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        self.position = self._match(_SPACE, self.position)
        return self.text[self.position : self.position + 1]

    def read(self, depth: int = 1) -> Node:
        first = self.peek()
        if first == '"':
            return self._string()
        if first in _LITERALS:
            return self._literal(first)
        if first and first in "-0123456789":
            return self._number()
        if first not in ("{", "["):
            raise self._unexpected("looking for beginning of value")
        if depth > MAX_DEPTH:
            raise self._unexpected("exceeded max depth")
        if depth > 100:
            allow_recursion(depth)
        return self._object(depth) if first == "{" else self._array(depth)

    def _object(self, depth: int) -> Mapping:
        node = Mapping(self.file, self.position, self.position, {}, flow=True)
        self.position += 1
        more = not self._take("}")
        while more:
            if self.peek() != '"':
                raise self._unexpected("looking for beginning of object key string")
            key = self._string()
            if not self._take(":"):
                raise self._unexpected("after object key")
            node.entries[key.text] = entry = Entry(key, self.read(depth + 1))
            node.written.append(entry)
            more = self._continues("}", "after object key:value pair")
        node.end = self.position
        return node

    def _array(self, depth: int) -> Sequence:
        node = Sequence(self.file, self.position, self.position, [], flow=True)
        self.position += 1
        more = not self._take("]")
        while more:
            node.items.append(self.read(depth + 1))
            more = self._continues("]", "after array element")
        node.end = self.position
        return node

    def _string(self) -> Scalar:
        start = self.position
        self.position = self._match(_STRING_BODY, start)
        if self.text.startswith("\\u", self.position):
            self.position = self._match(_HEX, self.position + 2)
            raise self._unexpected("in \\u hexadecimal character escape")
        if self.text.startswith("\\", self.position):
            self.position += 1
            raise self._unexpected("in string escape code")
        if not self.text.startswith('"', self.position):
            raise self._unexpected("in string literal")
        self.position += 1
        value = _SURROGATE.sub("\ufffd", json.loads(self.text[start : self.position]))
        return Scalar(self.file, start, self.position, value, value, '"')

    def _literal(self, first: str) -> Scalar:
        start, (word, value) = self.position, _LITERALS[first]
        for letter in word:
            if not self.text.startswith(letter, self.position):
                raise self._unexpected(f"in literal {word} (expecting '{letter}')")
            self.position += 1
        return Scalar(self.file, start, self.position, value, word)

    def _number(self) -> Scalar:
        start = self.position
        self.position = self._match(_NUMBER, start)
        text, after = self.text[start : self.position], self.text[self.position : self.position + 2]
        is_integer = text.removeprefix("-").isdigit()
        if text == "-":
            raise self._unexpected("in numeric literal")
        if is_integer and after.startswith("."):
            self.position += 1
            raise self._unexpected("after decimal point in numeric literal")
        if "e" not in text.lower() and after.lower().startswith("e"):
            self.position += 1 + after.endswith(("+", "-"))
            raise self._unexpected("in exponent of numeric literal")
        return Scalar(
            self.file, start, self.position, int(text) if is_integer and len(text) < 21 else float(text), text
        )

    def _continues(self, closer: str, context: str) -> bool:
        if self._take(","):
            return True
        if self._take(closer):
            return False
        raise self._unexpected(context)

    def _take(self, character: str) -> bool:
        found = self.peek() == character
        self.position += found
        return found

    def _match(self, pattern: re.Pattern[str], start: int) -> int:
        match = pattern.match(self.text, start)
        return match.end() if match else start

    def _unexpected(self, context: str) -> DecodeError:
        location = self.file.span(self.position, self.position + 1)
        if self.position >= len(self.text):
            return DecodeError("unexpected EOF", location)
        octet = chr(self.text[self.position].encode(errors="surrogateescape")[0])
        shown = _GO_ESCAPES.get(octet) or repr(octet)[1:-1]
        error = JsonSyntaxError(f"invalid character '{shown}' {context}", location)
        error.offset = len(self.text[: self.position].encode(errors="surrogateescape")) + 1
        return error
