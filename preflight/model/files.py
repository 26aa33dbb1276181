"""A file's bytes, its text and its lines, and places in them."""

from __future__ import annotations

import codecs
import hashlib
import io
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

# The marks by which both Helm and Argo CD choose an encoding.
_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class SourceFile:
    """Bytes under the path that reports show.

    `local` is set where `--fix` may write. `origin` is set for generated text, such as Helm's output or an inline
    block of values: it maps a line of this text to the place in the user's files that it came from.
    """

    def __init__(
        self, path: str, data: bytes, *, local: Path | None = None, origin: Callable[[int], Location] | None = None
    ) -> None:
        self.path = path
        self.data = data
        self.local = local
        self.origin = origin
        self.bom = next((mark for mark in _BYTE_ORDER_MARKS if data.startswith(mark)), b"")
        self.encoding = _BYTE_ORDER_MARKS.get(self.bom, "utf-8")

    def __repr__(self) -> str:
        return f"SourceFile({self.path!r})"

    @cached_property
    def text(self) -> str:
        """The content after the BOM. Every offset counts characters of this text."""
        return self.data[len(self.bom) :].decode(self.encoding, self._error_handler)

    @cached_property
    def digest(self) -> str:
        """Of the path and the content."""
        return hashlib.sha256(self.path.encode(errors="surrogatepass") + b"\0" + self.data).hexdigest()

    @property
    def _error_handler(self) -> str:
        return "surrogateescape" if self.encoding == "utf-8" else "replace"

    @cached_property
    def line_starts(self) -> list[int]:
        lines = io.StringIO(self.text, newline="").readlines()
        starts = [0, *accumulate(map(len, lines))]
        return starts if not lines or lines[-1].endswith(("\n", "\r")) else starts[:-1]

    @property
    def line_count(self) -> int:
        return len(self.line_starts) - (self.line_starts[-1] == len(self.text))

    def line_of(self, offset: int) -> int:
        return max(1, min(bisect_right(self.line_starts, offset), self.line_count))

    def line_span(self, line: int) -> tuple[int, int]:
        """Where a line starts and where the next one does. Lines count from 1."""
        starts, size = self.line_starts, len(self.text)
        return (starts[line - 1] if line <= len(starts) else size), (starts[line] if line < len(starts) else size)

    def line_text(self, line: int) -> str:
        start, end = self.line_span(line)
        return self.text[start:end].rstrip("\r\n")

    def at(self, line: int, label: str = "") -> Location:
        if self.origin:
            return self.origin(line)._replace(label=label)
        return Location(self, line, label)

    def span(self, start: int, end: int, label: str = "") -> Location:
        """The place of some text, cut to its first line."""
        line = self.line_of(start)
        if self.origin:
            return self.at(line, label)
        column = start - self.line_starts[line - 1]
        return Location(self, line, label, column + 1, max(0, min(end - start, len(self.line_text(line)) - column)))

    def with_text(self, text: str) -> SourceFile:
        """The same file, in the same encoding, with other content."""
        return SourceFile(self.path, self.bom + text.encode(self.encoding, self._error_handler), local=self.local)

    def edited(self, edits: Iterable[Edit]) -> SourceFile:
        """The file after edits that do not overlap."""
        pieces, position = [], 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            pieces += [self.text[position : edit.start], edit.replacement]
            position = edit.end
        return self.with_text("".join(pieces) + self.text[position:])


class Location(NamedTuple):
    """A line, and optionally the characters on it. Lines and columns count from 1; column 0 is the whole line."""

    file: SourceFile
    line: int
    label: str = ""
    column: int = 0
    width: int = 0

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def text(self) -> str:
        return self.file.line_text(self.line)


class Edit(NamedTuple):
    """Replace `file.text[start:end]`."""

    file: SourceFile
    start: int
    end: int
    replacement: str
